"""The slash command and App Home: what waits on a person, and the tasks that they may see."""

import asyncio
from datetime import timedelta
from functools import partial

import plangate_blocks as blocks
from plangate.core.errors import PlangateError
from plangate.core.transport import RateLimited, Refused
from plangate.ledger.changes import Changes
from plangate.ledger.ledger import Ledger
from plangate.service.loops import forever, log_failure
from plangate.service.overview import Overview
from plangate.transports import views
from plangate.transports.slack.messages import as_typed
from plangate.transports.slack.web import SlackWeb

# Opening the tab draws it anew, so only a tab that may still be on screen is kept current.
_KEPT_CURRENT = timedelta(days=1)
_BETWEEN_ROUNDS = timedelta(seconds=1)
_AFTER_A_FAILURE = timedelta(seconds=10)


class Lists:
    def __init__(self, web: SlackWeb, overview: Overview, ledger: Ledger) -> None:
        self._web = web
        self._overview = overview
        self._ledger = ledger
        self._changed = asyncio.Event()

    async def command(self, person: str, text: str) -> blocks.Message:
        word, _, thread_id = as_typed(text).partition(" ")
        if not word:
            return blocks.waiting_list(*await self._waiting(person))
        if word.lower() != "status":
            return blocks.help_message()
        if not thread_id:
            return blocks.task_list(*await self._tasks(person))
        if task := await self._overview.task(person, thread_id.strip()):
            return blocks.task_detail(views.task_view(task))
        missing = "You can see no task with that id. /plangate status lists those that you can."
        return blocks.notice(blocks.NoticeView((missing,)))

    async def open_home(self, person: str) -> None:
        await self._overview.add_viewer(person)
        await self._web.call("views.publish", user_id=person, view=await self._home(person))

    async def keep_homes_current(self) -> None:
        shown: dict[str, int] = {}
        self._changed.set()
        with self._ledger.listening(self._hear):
            await forever(partial(self._refresh, shown))

    def _hear(self, changes: Changes) -> None:
        if changes.threads or changes.jobs or changes.unknown:
            self._changed.set()

    async def _refresh(self, shown: dict[str, int]) -> None:
        clock = self._web.clock
        await self._changed.wait()
        self._changed.clear()
        try:
            for person in await self._overview.viewers(clock.now() - _KEPT_CURRENT):
                await self._refresh_one(person, shown)
        except PlangateError as error:
            log_failure(error, doing="refresh App Home")
            self._changed.set()
            await clock.sleep(_AFTER_A_FAILURE)
        await clock.sleep(_BETWEEN_ROUNDS)

    async def _refresh_one(self, person: str, shown: dict[str, int]) -> None:
        clock = self._web.clock
        while True:
            home = await self._home(person)
            if shown.get(person) == (drawing := hash(str(home))):
                return
            try:
                await self._web.call("views.publish", user_id=person, view=home)
            except RateLimited as limit:
                await clock.sleep(limit.until - clock.now())
                continue
            except Refused as refusal:
                log_failure(refusal)
            shown[person] = drawing

    async def _home(self, person: str) -> blocks.Block:
        waiting, tasks = await asyncio.gather(self._waiting(person), self._tasks(person))
        return blocks.home(*waiting, *tasks)

    async def _waiting(self, person: str) -> tuple[list[blocks.WaitingView], int]:
        questions, total = await self._overview.waiting(person)
        return list(map(views.waiting_view, questions)), total

    async def _tasks(self, person: str) -> tuple[list[blocks.TaskView], int]:
        tasks, total = await self._overview.tasks(person)
        return list(map(views.task_view, tasks)), total
