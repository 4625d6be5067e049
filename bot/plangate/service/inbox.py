"""Where a transport hands in what people did. Each method returns only after the commit."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from plangate.core import notices
from plangate.core.clock import Clock
from plangate.core.errors import PlangateError
from plangate.core.questions import ChannelRef, Question
from plangate.core.replies import Reply
from plangate.core.tasks import Retry
from plangate.core.transport import NormalizedAnswer, Refused, Transport, TransportError
from plangate.ledger.ledger import Ledger
from plangate.ledger.transaction import Transaction
from plangate.service import lifecycle
from plangate.service.attempts import Attempt, Origin
from plangate.service.catch_up import CatchUp, Unread
from plangate.service.responder import approves
from plangate.service.rights import Rights
from plangate.service.typed import CardUnrecorded, take_reply

_T = TypeVar("_T")

_INSTANT = timedelta(microseconds=1)
_CATCH_UP_SECONDS = 2
_WAITS_FOR_A_CARD = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)
_CARD_DELETED = "Its card was deleted before anyone decided. Ask again, and leave the card there."


class Inbox:
    def __init__(
        self, transport: Transport, ledger: Ledger, catch_up: CatchUp, clock: Clock
    ) -> None:
        self.clock = clock
        self._transport = transport
        self._ledger = ledger
        self._catch_up = catch_up
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def deaf(self) -> None:
        """Replies go unheard from now on."""
        self._catch_up.lost(self._transport.name)

    def listening(self) -> None:
        """Replies are heard from now on, and earlier ones may have been missed."""
        self._catch_up.regained(self._transport.name)

    async def answer(self, answer: NormalizedAnswer, origin: Origin) -> None:
        """A press or a form, which decides only the question whose id it carries.

        If this raises, it must not be acknowledged.
        """
        question_id = answer.question_id or ""

        caught_up = await self._read_before_press(question_id)

        async def work(attempt: Attempt) -> bool:
            found = await attempt.find(question_id)
            if found is None:
                return True
            # Only an approval could do harm by overtaking what was typed earlier.
            if caught_up or not approves(found[0], answer.answer):
                await attempt.answer(*found, answer.answer)
            elif await attempt.admit(*found):
                attempt.refuse(found[0], "thread_unread", notices.thread_unread())
                return False
            return True

        if not await self._attempt(origin, work):
            raise TransportError(f"A press on {question_id} came before its thread could be read.")

    async def admit(self, question_id: str, origin: Origin) -> Question | None:
        """The question, if this person may open a form for it. If not, they are told why."""

        async def work(attempt: Attempt) -> Question | None:
            found = await attempt.find(question_id)
            return found[0] if found and await attempt.admit(*found) else None

        return await self._attempt(origin, work)

    async def abandon_task(self, question_id: str, origin: Origin) -> None:
        async def work(attempt: Attempt) -> None:
            if found := await attempt.find(question_id):
                await attempt.abandon_task(*found)

        await self._attempt(origin, work)

    async def retry(self, thread_id: str, report: int, how: Retry, origin: Origin) -> None:
        await self._attempt(origin, lambda attempt: attempt.retry(thread_id, report, how))

    async def reply(self, reply: Reply) -> None:
        """A message in a thread. If this raises, it must not be acknowledged."""
        if reply.from_bot:
            return
        try:
            async with self._turns.setdefault(reply.thread, asyncio.Lock()):
                with suppress(Refused):
                    await self._read_first(reply.thread)
                await self._take(reply)
        except PlangateError:
            # It is sent again, but perhaps only in minutes. The thread has it now.
            since = ChannelRef(reply.channel, reply.ref, reply.thread, reply.at - _INSTANT)
            self._catch_up.owe(Unread(self._transport.name, since))
            raise

    async def own_card(self, question_id: str, *, edited: bool) -> Question | None:
        """The place shows this question's buttons, though perhaps by a call that landed late."""
        question = await self._ledger.read(lambda reader: reader.question(question_id))
        if edited and question and not question.is_open:
            await self._ledger.apply(lambda tx: lifecycle.redraw(tx, question))
        return question

    async def deleted(self, thread: str, ref: str, *, thread_remains: bool) -> None:
        """One of the bot's own messages is gone. A card that nobody can see must not proceed."""

        async def work(tx: Transaction) -> None:
            for task in await tx.tasks_in(thread):
                if task.root and task.root.ref == ref and not thread_remains:
                    task.root = task.root_question_id = None
                    tx.save_task(task)
                for question in await tx.open_questions(task.thread_id):
                    if question.card and question.card.ref == ref:
                        await lifecycle.end_undelivered(tx, question, task, _CARD_DELETED)

        await self._ledger.write(work)

    async def _attempt(
        self, origin: Origin, work: Callable[[Attempt], Coroutine[Any, Any, _T]]
    ) -> _T:
        rights = Rights(self._transport, origin.person)
        return await rights.write(self._ledger, lambda tx: work(Attempt(tx, rights, origin)))

    async def _read_before_press(self, question_id: str) -> bool:
        """False if the thread may hold earlier replies, and can't be read just now."""
        if not self._catch_up.is_behind(self._transport.name):
            return True
        question = await self._ledger.read(lambda reader: reader.question(question_id))
        try:
            async with asyncio.timeout(_CATCH_UP_SECONDS):
                if question and question.card:
                    await self._read_first(question.card.thread)
        except (TransportError, TimeoutError) as error:
            return isinstance(error, Refused)  # Waiting would not help.
        return True

    async def _read_first(self, thread: str) -> None:
        """What was typed earlier is judged earlier."""
        if self._catch_up.is_behind(self._transport.name, thread):
            for one in await self._catch_up.open_threads(thread):
                await self._catch_up.read_thread(one)

    async def _take(self, reply: Reply) -> None:
        for seconds in _WAITS_FOR_A_CARD:
            with suppress(CardUnrecorded):
                return await take_reply(self._ledger, self._transport, reply)
            await asyncio.sleep(seconds)
        return await take_reply(self._ledger, self._transport, reply)
