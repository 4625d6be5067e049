"""Presses acknowledged per second, beside the floor.

Cards are posted and their presses signed beforehand. Then 1 or 32 clients send them, each waiting
for its ack; the floor gets the same bytes. The outbox edits cards all the while. "Acked" stops the
clock at the last ack, with some edits still queued; "cards edited" stops it when the outbox is
empty, and has no goal, since the floor edits none. The stand-in does not echo the edits back as
events, as it does in `cycles`.

Afterwards each question must be approved by its button, and each card edited.
"""

from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import drive, medians, milliseconds
from benchmarks.rig.processes import Listener
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import floor, stand_in


async def measure(bench: Bench) -> list[Figure]:
    figures = []
    async with (
        stand_in(bench) as slack,
        plangate(bench, slack) as server,
        floor(bench, slack) as bolt,
    ):
        await _rates(server, bolt, 32, bench.size(200, quick=10))  # To warm both up.
        for clients, count in bench.size({1: 500, 32: 2_000}, quick={1: 20, 32: 100}).items():
            repeats = range(bench.size(3, quick=1))
            rounds = [await _rates(server, bolt, clients, count) for _ in repeats]
            acked, edited, bare = medians(rounds)
            goal = {"at_least": 0.5} if clients == 32 else {}
            name = f"presses/s vs the floor's, {clients} at once"
            figures.append(ratio(f"{name}, acked", acked, bare, "/s", **goal))
            figures.append(ratio(f"{name}, cards edited too", edited, bare, "/s"))
    return figures


async def _rates(server: Server, bolt: Listener, clients: int, count: int) -> list[float]:
    cards = await server.posted(count)
    presses = list(map(server.slack.press, cards))
    before = await server.slack.counts()
    async with server.profiled():
        acked = await drive(server.port, clients, presses)
        edited = acked + await milliseconds(server.drained()) / 1000
    bare = await drive(bolt.port, clients, presses)
    await server.require_approved(cards)
    edits = (await server.slack.counts() - before)["chat.update"]
    require(edits == count, f"{count} presses led to {edits} edits.")
    return [count / seconds for seconds in (acked, edited, bare)]
