"""Reading threads for the replies that were typed while nobody listened."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import NamedTuple, NoReturn

from plangate.core.clock import Clock
from plangate.core.errors import PlangateError
from plangate.core.questions import ChannelRef, Question
from plangate.core.transport import RateLimited, Refused, Transport
from plangate.ledger.ledger import Ledger
from plangate.ledger.reader import Reader
from plangate.service.loops import back_off, forever, log_failure
from plangate.service.typed import take_reply

_PAGE = 500
_READS_AT_ONCE = 4


class Unread(NamedTuple):
    """A thread, to be read from its earliest open card on."""

    transport: str
    card: ChannelRef


def unread(questions: Iterable[Question]) -> list[Unread]:
    return _earliest(Unread(q.transport, q.card) for q in questions if q.card)


def _earliest(threads: Iterable[Unread]) -> list[Unread]:
    found: dict[str, Unread] = {}
    for one in threads:
        known = found.setdefault(one.card.thread, one)
        if one.card.at < known.card.at:
            found[one.card.thread] = one
    return list(found.values())


class CatchUp:
    def __init__(self, ledger: Ledger, transports: Mapping[str, Transport], clock: Clock) -> None:
        self._ledger = ledger
        self._transports = transports
        self._clock = clock
        self._deaf = set(transports)
        self._unlisted: dict[str, object] = {}
        self._owed: dict[str, Unread] = {}
        self._failures = 0
        self._wake = asyncio.Event()
        self._reads = asyncio.Semaphore(_READS_AT_ONCE)

    def lost(self, transport: str) -> None:
        """From now on, replies may go unheard."""
        self._deaf.add(transport)

    def regained(self, transport: str) -> None:
        """Replies are heard again, and every open question's thread must be read."""
        self._deaf.discard(transport)
        self._unlisted[transport] = object()
        self._wake.set()

    def owe(self, thread: Unread) -> None:
        """This one thread may hold a reply that was not judged."""
        known = self._owed.get(thread.card.thread, thread)
        # Always a new object, so that a read which began earlier does not clear it.
        self._owed[thread.card.thread] = Unread(*_earliest([known, thread])[0])
        self._wake.set()

    def is_behind(self, transport: str, thread: str | None = None) -> bool:
        """Whether a reply in `thread`, or in any, may have been missed."""
        if transport in self._deaf or transport in self._unlisted:
            return True
        return thread in self._owed if thread else bool(self._owed)

    async def open_threads(self, thread: str) -> list[Unread]:
        """`thread`, if a card in it is open."""

        async def work(reader: Reader) -> list[Question]:
            tasks = await reader.tasks_in(thread)
            return [q for task in tasks for q in await reader.open_questions(task.thread_id)]

        return unread(await self._ledger.read(work))

    async def read_thread(self, thread: Unread) -> None:
        """Judge all that the thread holds, oldest first. Raises if that could not be done."""
        transport, owed = self._transports[thread.transport], self._owed.get(thread.card.thread)
        since = _earliest([owed or thread, thread])[0].card
        try:
            for reply in await transport.read_replies(since):
                await take_reply(self._ledger, transport, reply)
        except Refused:
            self._clear(owed)  # Trying again would only use up reads.
            raise
        self._clear(owed)

    def _clear(self, owed: Unread | None) -> None:
        if owed and self._owed.get(owed.card.thread) is owed:
            del self._owed[owed.card.thread]

    async def read(self, threads: Iterable[Unread]) -> AsyncIterator[set[str]]:
        """Yield threads as they become known to hold nothing unjudged. The others failed."""
        by_channel: defaultdict[tuple[str, str], list[Unread]] = defaultdict(list)
        for thread in threads:
            by_channel[thread.transport, thread.card.channel].append(thread)
        for (transport, _), together in by_channel.items():
            silent = await self._silent(self._transports[transport], together)
            if silent:
                yield silent
            for thread in together:
                if thread.card.thread in silent:
                    continue
                try:
                    async with self._reads:
                        await self.read_thread(thread)
                except RateLimited:
                    break
                except PlangateError as error:
                    log_failure(error, doing=f"read {thread.card.thread}")
                else:
                    yield {thread.card.thread}

    async def _silent(self, transport: Transport, threads: list[Unread]) -> set[str]:
        if len(threads) < 2:
            return set()  # Asking would cost as much as reading.
        owed = {one.card.thread: self._owed.get(one.card.thread) for one in threads}
        cards = [_earliest([owed[one.card.thread] or one, one])[0].card for one in threads]
        try:
            async with self._reads:
                silent = await transport.silent(cards)
        except PlangateError as error:
            log_failure(error)
            return set()
        for thread in silent:
            self._clear(owed[thread])
        return silent

    async def run(self) -> NoReturn:
        await forever(self._step)

    async def _step(self) -> None:
        for transport, gap in list(self._unlisted.items()):
            await self._list(transport)
            if self._unlisted[transport] is gap:
                del self._unlisted[transport]
        owed = list(self._owed.values())
        for start in range(0, len(owed), _PAGE):
            still = [one for one in owed[start : start + _PAGE] if one.card.thread in self._owed]
            async for _ in self.read(still):
                pass
        self._failures = self._failures + 1 if self._owed else 0
        again = self._clock.now() + back_off(self._failures, first=0.5, longest=10)
        await self._clock.wait(self._wake, again if self._owed else None)

    async def _list(self, transport: str) -> None:
        """Owe the thread of every open card, nearest deadline first."""
        found: list[tuple[int, datetime, ChannelRef]] = []
        while page := await self._ledger.read(
            partial(
                Reader.open_cards,
                transport=transport,
                after=found[-1][0] if found else 0,
                limit=_PAGE,
            )
        ):
            found += page
        for index, (_, _, card) in enumerate(sorted(found, key=lambda row: row[1])):
            self.owe(Unread(transport, card))
            if index % _PAGE == _PAGE - 1:
                await asyncio.sleep(0)
