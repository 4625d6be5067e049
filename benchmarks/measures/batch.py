"""A batch of 5,000 approvals against one of 500.

Each approves open questions with posted cards, on an idle server. "Applied" is from sending the
document until its report is read; "cards edited" goes on until the outbox is empty.
"""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice

from benchmarks.rig import calls, ledgers
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import connect, in_turn, medians, milliseconds, timed
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import stand_in


async def measure(bench: Bench) -> list[Figure]:
    large, repeats = bench.size((5_000, 3), quick=(500, 1))
    sizes = (large, large // 10)
    total = sum(sizes) * repeats
    async with stand_in(bench) as slack:
        ledger = await ledgers.own(bench, slack, open=total)
        ids = (row[0] for row in ledgers.execute(ledger, "SELECT question_id FROM questions"))
        async with plangate(bench, slack, ledger) as server:
            await server.idle()
            samples = await in_turn(repeats, *(partial(_apply, server, ids, n) for n in sizes))
            require(not await server.gauge("open_questions"), "Some questions are still open.")
        require((await slack.counts())["chat.update"] >= total, "Not every card was edited.")
    ends = ("applied", "cards edited too")
    return [
        ratio(f"a batch of {large:,} vs one of {large // 10}, {end}", big, small, "ms", at_most=12)
        for end, big, small in zip(ends, *map(medians, samples), strict=True)
    ]


async def _apply(server: Server, ids: Iterator[str], size: int) -> tuple[float, float]:
    document = calls.approve_all(islice(ids, size))
    async with connect(server.port) as connection, server.profiled():
        report, applying = await timed(connection.send(document))
        editing = await milliseconds(server.drained())
    states = [row["state"] for row in json.loads(report)["accepted"]]
    require(states == ["applied"] * size, "Not every decision was applied.")
    return applying, applying + editing
