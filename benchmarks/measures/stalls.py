"""The longest that one input keeps the server's event loop from others.

While each of the inputs below is taken in and drawn, another client asks for /healthz every two
milliseconds. A stall is its slowest reply, so waits for the interpreter's lock count too. Each plan
is sent twice in one task, the second time changed, to make a diff. An input's figure is the median
of its repeats, and the worst input's is reported. This is a sample of hard inputs, not a proof.
"""

import asyncio
import secrets
from collections.abc import Iterator
from statistics import median

from benchmarks.rig import calls
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure
from benchmarks.rig.load import connect, json_request, milliseconds, request
from benchmarks.rig.plans import two_revisions
from benchmarks.rig.server import Server, plangate
from benchmarks.rig.slack import stand_in

_LONGEST = 200_000
_REPEATED = {
    "one word": "a",
    "short lines": "a\nb\n",
    "brackets": "[",
    "emphasis": "*a _",
    "nested quotes": "> ",
    "table rows": "| a | b |\n|-|-|\n",
    "invisible characters": "a\u200b\u202e",
    "token shapes": "xoxb-1234567890-abcdefghijklmnop https://a:b@c.example ",
}
_HEALTH = request("GET", "/healthz")


async def measure(bench: Bench) -> list[Figure]:
    stalls: dict[str, list[float]] = {}
    async with stand_in(bench) as slack, plangate(bench, slack) as server:
        await server.posted(1)
        for repeat in range(bench.size(3, quick=1)):
            for name, requests, status in list(_inputs(repeat)):
                stalls.setdefault(name, []).append(await _stall(server, requests, status))
    worst = max(stalls, key=lambda name: median(stalls[name]))
    name = f"longest stall of the event loop, over {len(stalls)} hard inputs"
    return [Figure(name, median(stalls[worst]), "ms", worst, at_most=100)]


def _inputs(seed: int) -> Iterator[tuple[str, list[bytes], int]]:
    """Each input's name, its requests, and the status that they must get."""
    yield "a long plan", _revised(*two_revisions(_LONGEST, seed)), 201
    for name, piece in _REPEATED.items():
        plan = (piece * _LONGEST)[: _LONGEST - 10]
        yield f"a plan of {name}", _revised(f"{plan}{seed}", f"{seed}{plan[::-1]}"), 201
    context = {f"key {number}": "value " * 1_666 for number in range(20)}
    yield "the most context", [calls.ask(context=context)], 201
    prompt = {"text": "Which? " * 280, "choices": [f"{n} {'choice ' * 65}" for n in range(100)]}
    yield "the most choices", [calls.ask(plan=None, questions=[prompt] * 20)], 201
    yield "a page of long plans", [calls.listing("limit=1000")], 200
    yield "a batch of unknown ids", [calls.approve_all(f"q_{n}" for n in range(20_000))], 422
    fields = {f"field{number}": 0 for number in range(50_000)}
    yield "unknown fields", [json_request("POST", "/v1/questions", calls.AGENT, fields)], 422


def _revised(*plans: str) -> list[bytes]:
    thread_id = secrets.token_hex(8)
    return [calls.ask(plan=plan, thread_id=thread_id) for plan in plans]


async def _stall(server: Server, requests: list[bytes], expected: int) -> float:
    async def take_in() -> None:
        async with connect(server.port) as connection:
            for sent in requests:
                status, body = await connection.exchange(sent)
                require(status == expected, f"A hard input got {status}: {body[:300]!r}")
                await server.drained()

    slowest = 0.0
    async with connect(server.port) as probe, server.profiled():
        work = asyncio.create_task(take_in())
        while not work.done():
            slowest = max(slowest, await milliseconds(probe.send(_HEALTH)))
            await asyncio.sleep(0.002)
    await work
    return slowest
