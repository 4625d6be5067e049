"""`plangate show ID --json` against `python -c "import slack_bolt.async_app"`.

Each is a whole process, from its start to its exit, with its bytecode already compiled. The command
fetches a question from a running server, and must print it.
"""

import json
import sys
from statistics import median

from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import in_turn, milliseconds, timed
from benchmarks.rig.processes import run
from benchmarks.rig.server import COMMAND, plangate
from benchmarks.rig.slack import stand_in


async def measure(bench: Bench) -> list[Figure]:
    async with stand_in(bench) as slack, plangate(bench, slack) as server:
        [card] = await server.posted(1)

        async def show() -> float:
            command = (COMMAND, "show", card.question_id, "--json")
            output, taken = await timed(run(*command, **server.client_variables))
            require(json.loads(output)["channel_ref"] == card.ts, f"It printed {output!r}.")
            return taken

        async def import_bolt() -> float:
            return await milliseconds(run(sys.executable, "-c", "import slack_bolt.async_app"))

        await in_turn(1, show, import_bolt)
        samples = await in_turn(bench.size(9, quick=1), show, import_bolt)
    return [ratio("plangate show --json vs importing Bolt", *map(median, samples), "ms", at_most=1)]
