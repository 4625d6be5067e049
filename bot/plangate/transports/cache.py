"""Lookups that are remembered for a while, by the injected clock."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from plangate.core.clock import Clock

_Value = TypeVar("_Value")
_LARGEST = 10_000


class Cache(Generic[_Value]):
    """Callers share one lookup, which goes on if they give up. A failure is never remembered."""

    def __init__(self, look_up: Callable[[str], Coroutine[Any, Any, _Value]], clock: Clock) -> None:
        self._look_up = look_up
        self._clock = clock
        self._entries: dict[str, tuple[datetime, asyncio.Task[_Value]]] = {}

    async def get(self, key: str, max_age: timedelta) -> _Value:
        now, entry = self._clock.now(), self._entries.get(key)
        if entry is None or now - entry[0] >= max_age or _failed(entry[1]):
            self._entries.pop(key, None)
            if len(self._entries) >= _LARGEST:
                del self._entries[next(iter(self._entries))]
            entry = self._entries[key] = now, asyncio.create_task(self._look_up(key))
            entry[1].add_done_callback(_failed)  # Marks a failure as seen, even if nobody waits.
        return await asyncio.shield(entry[1])


def _failed(lookup: asyncio.Task[Any]) -> bool:
    return lookup.done() and (lookup.cancelled() or lookup.exception() is not None)
