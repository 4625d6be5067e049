"""Whole cycles per second, beside the floor's acks.

In a cycle an agent asks and starts its long poll, the card reaches the stand-in, an approver's
press is signed, sent and acked, and the poll returns the approval. 1 or 32 clients do that for a
few seconds. As Slack does, the stand-in sends each post and each edit back as an event. The clock
stops when the last card is edited and the last event acked. The floor only acks a press.
"""

import asyncio
from functools import partial
from statistics import median
from time import perf_counter

from benchmarks.rig.bench import Bench
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import connect, drive, in_turn, lasting, until
from benchmarks.rig.processes import Listener
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import Cards, floor, stand_in


async def measure(bench: Bench) -> list[Figure]:
    seconds, repeats, figures = bench.size(2, quick=0.3), bench.size(3, quick=1), []
    async with (
        stand_in(bench) as slack,
        plangate(bench, slack) as server,
        floor(bench, slack) as bolt,
    ):
        await slack.echo_to(server.port)
        [card] = await server.posted(1)
        press = slack.press(card)
        await drive(bolt.port, 1, [press] * 50)
        for clients in (1, 32):
            samples = await in_turn(
                repeats,
                partial(_cycles, server, clients, seconds),
                partial(_acks, bolt, press, clients, bench.size(2_000, quick=100)),
            )
            name = f"whole cycles/s vs the floor's acks/s, {clients} at once"
            figures.append(ratio(name, *map(median, samples), "/s"))
    return figures


async def _acks(bolt: Listener, press: bytes, clients: int, count: int) -> float:
    return count / await drive(bolt.port, clients, [press] * count)


async def _cycles(server: Server, clients: int, seconds: float) -> float:
    async def all_echoed() -> bool:
        counts = await server.slack.counts()
        return counts["echo"] == counts["chat.postMessage"] + counts["chat.update"]

    async with server.slack.cards() as cards, server.profiled():
        started = perf_counter()
        done = await asyncio.gather(*(_client(server, cards, seconds) for _ in range(clients)))
        await server.drained()
        await until(all_echoed, "every event to be acked", 60)
        return sum(done) / (perf_counter() - started)


async def _client(server: Server, cards: Cards, seconds: float) -> int:
    done = 0
    async with connect(server.port) as agent, connect(server.port) as presser:
        for _ in lasting(seconds):
            await server.cycle(cards, agent, presser)
            done += 1
    return done
