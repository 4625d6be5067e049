"""/plangate status and App Home with 100,000 ended tasks, against 100.

The two servers run side by side, and an approver who may see every task takes turns between them.
The command is timed from sending it until its ack, which holds the list. App Home is timed from
sending the event until its ack, which follows views.publish. Figures are medians.
"""

import json
from functools import partial
from urllib.parse import urlencode

from benchmarks.rig import calls, ledgers
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import connect, in_turn, medians, milliseconds, timed
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.signing import FORM, signed, signed_event
from benchmarks.rig.slack import stand_in
from tests.support.stack import ANA, CHANNEL

_COMMAND = {"command": "/plangate", "text": "status", "user_id": ANA, "channel_id": CHANNEL}
_HOME_OPENED = {"type": "app_home_opened", "user": ANA, "channel": "D0ANA", "tab": "home"}


async def measure(bench: Bench) -> list[Figure]:
    many = bench.size(100_000, quick=2_000)
    async with (
        stand_in(bench) as slack,
        plangate(bench, slack, await ledgers.shared(bench, slack, ended=many)) as big,
        plangate(bench, slack, await ledgers.shared(bench, slack, ended=100)) as small,
        big.profiled(),
    ):
        sides = (partial(_look, server) for server in (big, small))
        samples = await in_turn(bench.size(100, quick=10), *sides)
    names = ("/plangate status", "App Home")
    return [
        ratio(f"{name}, {many:,} ended tasks vs 100", on_big, on_small, "ms", at_most=2)
        for name, on_big, on_small in zip(names, *map(medians, samples), strict=True)
    ]


async def _look(server: Server) -> tuple[float, float]:
    command, opened = signed(urlencode(_COMMAND), FORM), signed_event(json.dumps(_HOME_OPENED))
    before = await server.slack.counts()
    async with connect(server.port) as connection:
        listed, listing = await timed(connection.send(command))
        opening = await milliseconds(connection.send(opened))
    require(str(calls.ASK["title"]) in listed.decode(), f"The command listed no task: {listed!r}")
    require((await server.slack.counts() - before)["views.publish"], "App Home was not drawn.")
    return listing, opening
