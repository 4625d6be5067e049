"""Lets one generator serve both the blocking and the async form of an adapter.

It is written as `result = yield client.ask(...)`. With a blocking client, what it yields is
already the result; with an async one, it is awaited first.
"""

import asyncio
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

T = TypeVar("T")
Steps = Generator[Any, Any, T]

# The event loop holds its tasks only weakly.
_winding_up: set[asyncio.Task[Any]] = set()


def block(steps: Steps[T]) -> T:
    result = None
    try:
        while True:
            result = steps.send(result)
    except StopIteration as finished:
        return cast(T, finished.value)


async def drive(steps: Steps[T], cancelled: asyncio.CancelledError | None = None) -> T:
    advance: Callable[[Any], Any] = steps.send if cancelled is None else steps.throw
    outcome: object = cancelled
    while True:
        try:
            pending = advance(outcome)
        except StopIteration as finished:
            return cast(T, finished.value)
        try:
            advance, outcome = steps.send, await pending
        except asyncio.CancelledError as cancellation:
            # In a task of its own, because anyio cancels every later `await` of this one.
            task = asyncio.create_task(drive(steps, cancellation))
            _winding_up.add(task)
            task.add_done_callback(_winding_up.discard)
            await asyncio.wait([task])
            raise
        except Exception as error:
            advance, outcome = steps.throw, error
