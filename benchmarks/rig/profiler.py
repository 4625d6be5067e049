"""py-spy on the server. Unlike cProfile it sees the database's threads, and slows little."""

import asyncio
import re
import signal
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.rig.bench import require
from benchmarks.rig.processes import installed

_OPTIONS = ("--format", "raw", "--rate", "250", "--nonblocking", "--function")
_ROWS = 25


@asynccontextmanager
async def recording(pid: int, target: Path) -> AsyncIterator[None]:
    """Add the process's stacks, sampled while the block runs, to `target`."""
    part = target.with_suffix(f".{pid}")
    command = (await installed("py-spy", "py-spy==0.4.3"), "record", "--pid", str(pid))
    spy = await asyncio.create_subprocess_exec(
        *command, *_OPTIONS, "--output", part, stdout=asyncio.subprocess.PIPE
    )
    assert spy.stdout
    require(
        b"Sampling" in await spy.stdout.readline(), "py-spy could not attach. It says why above."
    )
    try:
        yield
    finally:
        spy.send_signal(signal.SIGINT)
        await spy.communicate()
    with target.open("a") as stacks:
        stacks.write(part.read_text())
    part.unlink()


def summary(target: Path) -> str:
    """The functions that took most: by themselves, then Plangate's with what they call."""
    own: Counter[str] = Counter()
    within: Counter[str] = Counter()
    for line in target.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        frames = stack.split(";")
        own[frames[-1]] += int(count)
        for frame in {frame for frame in frames if re.search(r"\(plangate(_blocks)?/", frame)}:
            within[frame] += int(count)
    lines = [f"{own.total():,} samples, as folded stacks, in {target}"]
    for title, counts in (("By itself", own), ("With what it calls", within)):
        lines += ["", title]
        lines += [f"{n / own.total():6.1%}  {frame}" for frame, n in counts.most_common(_ROWS)]
    return "\n".join(lines)
