"""A lean HTTP client and closed loops of it, which leave the cores to what is measured."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from statistics import median
from time import perf_counter
from typing import Any, TypeVar

from benchmarks.rig.bench import Failed

HOST = "127.0.0.1"

_LENGTH = re.compile(rb"(?i)\r\ncontent-length: *(\d+)")
_Job = TypeVar("_Job")
_T = TypeVar("_T")


def request(method: str, path: str, body: bytes = b"", headers: Mapping[str, str] = {}) -> bytes:
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    head = f"{method} {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n{lines}\r\n"
    return head.encode() + body


def json_request(method: str, path: str, token: str, body: object = None, key: str = "") -> bytes:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    content = b"" if body is None else json.dumps(body, ensure_ascii=False).encode()
    return request(method, path, content, headers | ({"Idempotency-Key": key} if key else {}))


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    """The head and the body of a request or a reply. Nothing here sends chunks."""
    head = await reader.readuntil(b"\r\n\r\n")
    length = _LENGTH.search(head)
    return head, await reader.readexactly(int(length[1])) if length else b""


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def exchange(self, sent: bytes) -> tuple[int, bytes]:
        self.writer.write(sent)
        head, body = await read_message(self.reader)
        return int(head[9:12]), body

    async def send(self, sent: bytes) -> bytes:
        """The body of the reply, which must be a success."""
        status, body = await self.exchange(sent)
        if status >= 300:
            raise Failed(f"{sent.splitlines()[0].decode()} got {status}: {body[:300]!r}")
        return body

    async def json(self, sent: bytes) -> Any:
        return json.loads(await self.send(sent))


@asynccontextmanager
async def connect(port: int) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection(HOST, port)
    try:
        yield Connection(reader, writer)
    finally:
        writer.close()


async def drive(
    port: int,
    clients: int,
    jobs: Iterable[_Job],
    step: Callable[[Connection, _Job], Awaitable[object]] = Connection.send,
) -> float:
    """The seconds that `clients` take over `jobs`, each starting one when its last is done."""
    left = iter(jobs)

    async def client(connection: Connection) -> None:
        for job in left:
            await step(connection, job)

    async with AsyncExitStack() as stack:
        connections = [await stack.enter_async_context(connect(port)) for _ in range(clients)]
        started = perf_counter()
        async with asyncio.TaskGroup() as group:
            for connection in connections:
                group.create_task(client(connection))
        return perf_counter() - started


def lasting(seconds: float) -> Iterator[None]:
    """Jobs for `drive`, until `seconds` after the first."""
    end = perf_counter() + seconds
    while perf_counter() < end:
        yield


async def timed(work: Awaitable[_T]) -> tuple[_T, float]:
    """The result, and the milliseconds that it took."""
    started = perf_counter()
    return await work, (perf_counter() - started) * 1000


async def milliseconds(work: Awaitable[object]) -> float:
    return (await timed(work))[1]


async def in_turn(repeats: int, *sides: Callable[[], Awaitable[_T]]) -> list[list[_T]]:
    """Each side's samples. The sides take turns, so that a noisy moment costs them alike."""
    samples: list[list[_T]] = [[] for _ in sides]
    for _ in range(repeats):
        for side, taken in zip(sides, samples, strict=True):
            taken.append(await side())
    return samples


def medians(samples: Iterable[Iterable[float]]) -> list[float]:
    """The median of each column."""
    return [median(column) for column in zip(*samples, strict=True)]


async def until(check: Callable[[], Awaitable[object]], what: str, seconds: float = 900) -> None:
    """Look less often as time passes, so that looking adds little load and little error."""
    started = perf_counter()
    while not await check():
        waited = perf_counter() - started
        if waited > seconds:
            raise Failed(f"Waited {seconds} s in vain for {what}.")
        await asyncio.sleep(min(0.01 + waited / 50, 0.25))
