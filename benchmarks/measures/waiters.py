"""What waiting agents cost the server. Each has its own question, connection and long poll.

Memory is the growth of the resident size from before the questions were asked to its highest
reading, so it includes whatever they cost besides their polls; the kernel's buffers are not in it.
CPU is the process's user and system time, read twice: while every poll hangs, and then while each
is renewed every 25 seconds, spread evenly, as happens in a real wait.

At the end one batch approves them all, and every agent must wake with its approval.
"""

import asyncio
from contextlib import AsyncExitStack
from time import perf_counter

from benchmarks.rig import calls
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure
from benchmarks.rig.load import Connection, connect
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import stand_in

_POLL_SECONDS = 25
_OPENED_AT_ONCE = 500


async def measure(bench: Bench) -> list[Figure]:
    count, seconds = bench.size((10_000, 6), quick=(500, 1))
    async with stand_in(bench) as slack, plangate(bench, slack) as server:
        await server.posted(32)  # What is loaded on first use is no waiter's cost.
        before = server.megabytes()
        ids = [card.question_id for card in await server.posted(count)]
        hanging, first_peak = await _hanging(server, ids, seconds)
        await server.idle()
        # Over one whole poll, each is renewed once, however unevenly they have come to be spread.
        period = bench.size(_POLL_SECONDS, quick=1)
        renewing, second_peak, renewals = await _renewing(server, ids, period)
    grown = max(first_peak, second_peak) - before
    name = f"{count:,} waiting agents"
    return [
        Figure(f"{name}, memory of each", grown * 1000 / count, "kB", at_most=25),
        Figure(f"{name}, share of a core while polls hang", hanging, "%", at_most=1),
        Figure(
            f"{name}, share of a core with polls renewed",
            *(renewing, "%", f"{renewals:.0f} renewals/s"),
            at_most=1,
        ),
    ]


async def _share_of_a_core(server: Server, seconds: float) -> float:
    started, used = perf_counter(), server.cpu_seconds()
    await asyncio.sleep(seconds)
    return 100 * (server.cpu_seconds() - used) / (perf_counter() - started)


async def _connections(server: Server, stack: AsyncExitStack, count: int) -> list[Connection]:
    opened: list[Connection] = []
    while left := min(count - len(opened), _OPENED_AT_ONCE):
        opening = (stack.enter_async_context(connect(server.port)) for _ in range(left))
        opened += await asyncio.gather(*opening)
    return opened


async def _hanging(server: Server, ids: list[str], seconds: float) -> tuple[float, float]:
    async with AsyncExitStack() as stack:
        agents = await _connections(server, stack, len(ids))
        started = perf_counter()
        for agent, question_id in zip(agents, ids, strict=True):
            agent.writer.write(calls.wait(question_id))
        await server.idle()
        share = await _share_of_a_core(server, seconds)
        in_time = perf_counter() - started < _POLL_SECONDS
        require(in_time, "The first polls ended before the reading did. Use a quieter machine.")
        return share, server.megabytes()


async def _renewing(server: Server, ids: list[str], seconds: float) -> tuple[float, float, float]:
    renewals = 0

    async def wait(agent: Connection, question_id: str, moment: float) -> None:
        nonlocal renewals
        poll = calls.wait(question_id, (moment - perf_counter()) % _POLL_SECONDS)
        while (question := await agent.json(poll))["status"] == "open":
            poll = calls.wait(question_id)
            renewals += 1
        require(question["proceed"], f"An agent woke to {question}.")

    async with AsyncExitStack() as stack, asyncio.TaskGroup() as group:
        agents = await _connections(server, stack, len(ids))
        for index, (agent, question_id) in enumerate(zip(agents, ids, strict=True)):
            group.create_task(wait(agent, question_id, _POLL_SECONDS * index / len(ids)))
        await asyncio.sleep(1)
        await server.call(calls.get(ids[0]))  # It queues behind the polls, so they are all in.
        await asyncio.sleep(seconds)
        async with server.profiled():
            renewals = 0
            share = await _share_of_a_core(server, seconds)
            reading = share, server.megabytes(), renewals / seconds
        steady = abs(reading[2] * _POLL_SECONDS / len(ids) - 1) < 0.25
        require(steady, f"Renewals were uneven, at {reading[2]:.0f}/s. Use a quieter machine.")
        await server.call(calls.approve_all(ids))
    return reading
