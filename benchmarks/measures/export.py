"""Memory while `plangate audit` exports a million events, against a tenth of them.

The command writes JSON lines to a pipe, where they are counted. Its resident size and the server's
are read every 20 milliseconds, and the highest counts. "Constant" is taken to mean within a tenth.
The shorter export comes first, from the same server.
"""

import asyncio
from contextlib import suppress
from time import perf_counter

import psutil

from benchmarks.rig import ledgers
from benchmarks.rig.bench import Bench, require
from benchmarks.rig.figures import Figure, ratio
from benchmarks.rig.processes import environment
from benchmarks.rig.server import COMMAND, Server, plangate
from benchmarks.rig.slack import stand_in


async def measure(bench: Bench) -> list[Figure]:
    many = bench.size(1_000_000, quick=25_000)
    async with stand_in(bench) as slack:
        ledger, _, _ = await ledgers.biggest(bench, slack)
        [(last,)] = ledgers.execute(ledger, "SELECT max(id) FROM events")
        async with plangate(bench, slack, ledger) as server:
            await server.idle()
            await _export(server, last, 1)  # Its first start may compile bytecode.
            short, long = [await _export(server, last, count) for count in (many // 10, many)]
    name = f"exporting {many:,} events vs {many // 10:,}"
    return [
        ratio(f"{name}, the command's memory", long[0], short[0], "MB", at_most=1.1),
        ratio(f"{name}, the server's memory", long[1], short[1], "MB", at_most=1.1),
        Figure("events exported", many / long[2], "/s"),
    ]


async def _export(server: Server, last: int, count: int) -> tuple[float, float, float]:
    """The peak megabytes of the command and of the server, and the seconds."""
    async with server.profiled():
        started = perf_counter()
        child = await asyncio.create_subprocess_exec(
            *(COMMAND, "audit", "--after", str(last - count)),
            env=environment(**server.client_variables),
            stdout=asyncio.subprocess.PIPE,
        )
        assert child.stdout
        lines, readings = asyncio.create_task(_count_lines(child.stdout)), []
        with suppress(psutil.NoSuchProcess):
            command = psutil.Process(child.pid)
            while not lines.done():
                readings.append((command.memory_info().rss / 1e6, server.megabytes()))
                await asyncio.sleep(0.02)
        require(await lines == count, f"It printed {lines.result()} of {count} events.")
        require(await child.wait() == 0, "plangate audit failed.")
        seconds = perf_counter() - started
    command_peak, server_peak = map(max, zip(*readings, strict=True))
    return command_peak, server_peak, seconds


async def _count_lines(stream: asyncio.StreamReader) -> int:
    lines = 0
    while chunk := await stream.read(1 << 20):
        lines += chunk.count(b"\n")
    return lines
