"""100,000 deadlines that fall together, against 10,000.

A running, idle server has that many open cards, with the fallback stop. Their deadlines are set to
now in its ledger, and an ask makes it look. The clock runs from that ask until none is open
("expired"), and on until the outbox is empty ("cards edited"). All the while an approver presses
other cards five times a second, and the slowest of those acks is reported.

The large run is long, so it is made once, between two small ones.
"""

import asyncio
import time
from itertools import cycle

from benchmarks.rig import calls, ledgers
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import ACK_MILLISECONDS, Figure, ratio
from benchmarks.rig.load import connect, medians, milliseconds, until
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import Card, Slack, stand_in

_BETWEEN_PRESSES = 0.2
_FALL = "UPDATE questions SET deadline = ?1, due_at = ?1 WHERE agent = 'fleet'"
_EXPIRED = "SELECT count(*) FROM questions WHERE status = 'expired' AND NOT proceed"


async def measure(bench: Bench) -> list[Figure]:
    large = bench.size(100_000, quick=2_000)
    async with stand_in(bench) as slack:
        first, (expired, edited, slowest), last = [
            await _fall(bench, slack, count) for count in (large // 10, large, large // 10)
        ]
    small_expired, small_edited, _ = medians([first, last])
    name = f"{large:,} deadlines vs {large // 10:,}"
    return [
        ratio(f"{name}, expired", expired, small_expired, "s", at_most=12),
        ratio(f"{name}, cards edited too", edited, small_edited, "s", at_most=12),
        Figure(f"slowest ack while {large:,} expire", slowest, "ms", at_most=ACK_MILLISECONDS),
    ]


async def _fall(bench: Bench, slack: Slack, count: int) -> tuple[float, float, float]:
    ledger = await ledgers.own(bench, slack, open=count)
    async with plangate(bench, slack, ledger) as server:
        await server.idle()
        cards = await server.posted(max(count // 100, 20))
        ledgers.execute(ledger, _FALL, time.time_ns() // 1000)
        ledgers.execute(ledger, "PRAGMA wal_checkpoint(TRUNCATE)")
        before = await slack.counts()
        async with server.profiled():
            expiring = asyncio.create_task(_expire(server))
            acks = await _press_during(expiring, server, cards)
        expired, edited = await expiring
        await server.require_approved(cards[: len(acks)])
    require(ledgers.execute(ledger, _EXPIRED) == [(count,)], "Not every question expired.")
    require((await slack.counts() - before)["chat.update"] >= count, "Not every card was edited.")
    return expired, edited, max(acks)


async def _expire(server: Server) -> tuple[float, float]:
    async def none_open() -> bool:
        return not (await server.call(calls.listing("status=open&limit=1", calls.FLEET)))["items"]

    started = time.perf_counter()
    await server.call(calls.ask(timeout_seconds=3600))  # The earliest deadline that it knows of.
    await until(none_open, "every question to expire")
    expired = time.perf_counter() - started
    await server.drained()
    return expired, time.perf_counter() - started


async def _press_during(
    work: asyncio.Task[object], server: Server, cards: list[Card]
) -> list[float]:
    """The milliseconds of each ack. A card's second press is refused, which is a commit too."""
    acks, turns = [], cycle(cards)
    async with connect(server.port) as presser:
        while not work.done():
            acks.append(await milliseconds(presser.send(server.slack.press(next(turns)))))
            await asyncio.wait([work], timeout=_BETWEEN_PRESSES)
    return acks
