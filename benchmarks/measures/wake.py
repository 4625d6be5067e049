"""From a press to the waiting agent's wake, at the median.

One agent is in its long poll on an otherwise idle server. The clock runs from sending the press
until the agent has read the approval. The floor's figure is from sending the same press, after the
same short pause, until its ack. The peer's is from sending its "complete" call until its poll
returns; it looks once a second, so the calls are spread evenly over that second.
"""

import asyncio
from statistics import median

from benchmarks.rig import peer
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.load import connect, milliseconds
from benchmarks.rig.processes import Listener
from benchmarks.rig.server import PAUSE, plangate, time_wake
from benchmarks.rig.slack import floor, stand_in


async def measure(bench: Bench) -> list[Figure]:
    rounds, each = bench.size((9, 25), quick=(1, 15))
    wakes, acks, peer_wakes = [], [], []
    async with (
        stand_in(bench) as slack,
        plangate(bench, slack) as server,
        floor(bench, slack) as bolt,
        peer.serving(bench) as other,
    ):
        for number in range(rounds):
            cards = await server.posted(each)
            async with server.profiled():
                for card in cards:
                    wakes.append(await time_wake(card, server, server))
                    await server.drained()
                    acks.append(await _ack(bolt, slack.press(card)))
            peer_wakes.append(await _peer_wake(other, after=(number + 0.5) / rounds))
    ours = median(wakes)
    return [
        ratio("press to wake vs the floor's ack", ours, median(acks), "ms", at_most=3),
        ratio("press to wake vs the peer's wake", ours, median(peer_wakes), "ms", at_most=1 / 50),
    ]


async def _ack(bolt: Listener, press: bytes) -> float:
    async with connect(bolt.port) as presser:
        await asyncio.sleep(PAUSE)
        return await milliseconds(presser.send(press))


async def _peer_wake(other: Listener, after: float) -> float:
    async with connect(other.port) as agent, connect(other.port) as person:
        task_id = (await agent.json(peer.create()))["id"]
        woken = asyncio.create_task(agent.json(peer.poll(task_id)))
        await asyncio.sleep(after)
        completed = asyncio.create_task(person.send(peer.complete(task_id)))
        taken = await milliseconds(woken)
        await completed
    require(woken.result()["status"] == "completed", f"The peer's poll gave {woken.result()}.")
    return taken
