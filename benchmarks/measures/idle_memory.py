"""Resident memory of an idle server, beside the floor's.

Both are started afresh each time, behind signed HTTP. "Just started" is read before any press.
The second reading follows the same presses to both, which for Plangate also means the asks, the
cards, their edits and scrapes of /metrics.
"""

from benchmarks.rig.bench import Bench
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import drive, medians
from benchmarks.rig.server import plangate
from benchmarks.rig.slack import Slack, floor, stand_in


async def measure(bench: Bench) -> list[Figure]:
    repeats, count = bench.size((3, 500), quick=(1, 50))
    async with stand_in(bench) as slack:
        await _megabytes(bench, slack, 1)  # A first start may compile bytecode.
        samples = [await _megabytes(bench, slack, count) for _ in range(repeats)]
    fresh, bare_fresh, used, bare_used = medians(samples)
    name = "idle memory vs the floor's"
    return [
        ratio(f"{name}, just started", fresh, bare_fresh, "MB", at_most=1.5),
        ratio(f"{name}, after {count} approvals", used, bare_used, "MB", at_most=1.5),
        Figure(f"idle memory, after {count} approvals", used, "MB", at_most=100),
    ]


async def _megabytes(bench: Bench, slack: Slack, count: int) -> list[float]:
    async with plangate(bench, slack) as server, floor(bench, slack) as bolt:
        await server.idle()
        fresh = [server.megabytes(), bolt.megabytes()]
        cards = await server.posted(count)
        for port in (server.port, bolt.port):
            await drive(port, 8, map(slack.press, cards))
        await server.require_approved(cards)
        await server.drained()
        await server.idle()
        return [*fresh, server.megabytes(), bolt.megabytes()]
