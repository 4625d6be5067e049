"""Every query that reads."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeVar, get_args

from plangate.core.audiences import Audience
from plangate.core.jobs import Job
from plangate.core.questions import ChannelRef, Question, Status
from plangate.core.tasks import Event, Task
from plangate.ledger.database import Row, Source
from plangate.ledger.rows import (
    EVENT,
    JOB,
    QUESTION,
    TASK,
    USED_KEY,
    Columns,
    UsedKey,
    as_json,
    audience_key,
    from_micros,
    read_names,
    to_micros,
)

_Record = TypeVar("_Record")

_QUESTIONS = f"SELECT {QUESTION.listed} FROM questions"
_TASKS = f"SELECT {TASK.listed} FROM tasks"
_PAGE_CHARACTERS = 4_000_000
_, _read_card = as_json(ChannelRef)


class Tally(NamedTuple):
    audience: Audience
    tasks: int
    open_questions: int


def _where(filters: Mapping[str, object]) -> tuple[str, list[object]]:
    """The conditions whose value is given, each with AND before it."""
    given = {column: value for column, value in filters.items() if value is not None}
    return "".join(f" AND {column} = ?" for column in given), list(given.values())


class Reader:
    def __init__(self, source: Source) -> None:
        self._source = source

    async def _fetch(self, sql: str, *values: object, by_key: bool = False) -> Sequence[Row]:
        return await self._source.fetch(sql, *values, by_key=by_key)

    async def _all(self, columns: Columns[_Record], sql: str, *values: object) -> list[_Record]:
        return [columns.record(row) for row in await self._fetch(sql, *values)]

    async def _one(self, columns: Columns[_Record], sql: str, *values: object) -> _Record | None:
        rows = await self._fetch(sql, *values, by_key=True)
        return columns.record(rows[0]) if rows else None

    async def _number(self, sql: str, *values: object) -> int:
        rows = await self._fetch(sql, *values, by_key=True)
        return int(rows[0][0] or 0) if rows else 0

    # Questions

    async def question(self, question_id: str | None) -> Question | None:
        if question_id is None:
            return None
        return await self._one(QUESTION, f"{_QUESTIONS} WHERE question_id = ?", question_id)

    async def questions(self, question_ids: Collection[str]) -> list[Question]:
        return await self._all(
            QUESTION, f"{_QUESTIONS} WHERE question_id = ANY(?)", list(question_ids)
        )

    async def turn(self, thread_id: str, turn: int | None) -> Question | None:
        if not turn:
            return None
        sql = f"{_QUESTIONS} WHERE thread_id = ? AND turn = ?"
        return await self._one(QUESTION, sql, thread_id, turn)

    async def open_questions(self, thread_id: str) -> list[Question]:
        sql = f"{_QUESTIONS} WHERE thread_id = ? AND settled_at IS NULL"
        return await self._all(QUESTION, sql, thread_id)

    async def ended_since(self, thread_id: str, since: datetime) -> list[Question]:
        sql = f"{_QUESTIONS} WHERE thread_id = ? AND settled_at > ?"
        return await self._all(QUESTION, sql, thread_id, to_micros(since))

    async def open_at(self, thread_id: str, at: datetime) -> list[Question]:
        candidates = await self.open_questions(thread_id) + await self.ended_since(thread_id, at)
        return [question for question in candidates if question.was_open_at(at)]

    async def settled_among(self, question_ids: Collection[str]) -> list[Question]:
        sql = f"{_QUESTIONS} WHERE question_id = ANY(?) AND settled_at IS NOT NULL"
        return await self._all(QUESTION, sql, list(question_ids))

    async def any_open(self, question_ids: Collection[str]) -> bool:
        sql = "SELECT settled_at FROM questions WHERE question_id = ANY(?)"
        return any(row[0] is None for row in await self._fetch(sql, list(question_ids)))

    async def question_page(
        self,
        *,
        agent: str | None,
        status: str | None,
        thread_id: str | None,
        after: int,
        limit: int,
    ) -> tuple[list[Question], int | None]:
        """A page, cut short where its plans are long, and the cursor of the next."""
        found: list[Row] = []
        # An agent's index leads with the status, so each status is a range of its own.
        for one in get_args(Status) if agent and not (status or thread_id) else [status]:
            # Within one task, `|| ''` keeps the planner from taking a far wider index.
            narrow = " || ''" if thread_id else ""
            where, values = _where(
                {"thread_id": thread_id, f"agent{narrow}": agent, f"status{narrow}": one}
            )
            order = "turn" if thread_id else "seq"
            sql = f"SELECT seq, size FROM questions WHERE seq > ?{where} ORDER BY {order} LIMIT ?"
            found += await self._fetch(sql, after, *values, limit + 1)
        found.sort(key=lambda row: row[0])
        sizes = accumulate(size for _, size in found[:limit])
        count = max(1, len(list(takewhile(lambda total: total <= _PAGE_CHARACTERS, sizes))))
        page = [seq for seq, _ in found[:count]]
        questions = await self._all(QUESTION, f"{_QUESTIONS} WHERE seq = ANY(?) ORDER BY seq", page)
        return questions, page[-1] if len(found) > count else None

    async def due(self, now: datetime, limit: int) -> list[Question]:
        sql = f"{_QUESTIONS} WHERE settled_at IS NULL AND due_at <= ? ORDER BY due_at LIMIT ?"
        return await self._all(QUESTION, sql, to_micros(now), limit)

    async def next_due(self) -> datetime | None:
        sql = "SELECT due_at FROM questions WHERE settled_at IS NULL ORDER BY due_at LIMIT 1"
        return from_micros(micros) if (micros := await self._number(sql)) else None

    async def open_cards(
        self, transport: str, after: int, limit: int
    ) -> list[tuple[int, datetime, ChannelRef]]:
        """The cursor, deadline and card of the open questions that have one."""
        rows = await self._fetch(
            "SELECT seq, deadline, card FROM questions WHERE status = 'open' AND seq > ? "
            "AND transport = ? AND card IS NOT NULL ORDER BY seq LIMIT ?",
            *(after, transport, limit),
        )
        return [(seq, from_micros(deadline), _read_card(card)) for seq, deadline, card in rows]

    async def used_key(self, agent: str, key: str) -> UsedKey | None:
        sql = f"SELECT {USED_KEY.listed} FROM used_keys WHERE agent = ? AND key = ?"
        return await self._one(USED_KEY, sql, agent, key)

    async def was_judged(self, thread: str, ref: str) -> bool:
        sql = "SELECT 1 FROM verdicts WHERE thread = ? AND ref = ?"
        return bool(await self._number(sql, thread, ref))

    # Tasks

    async def task(self, thread_id: str) -> Task | None:
        return await self._one(TASK, f"{_TASKS} WHERE thread_id = ?", thread_id)

    async def task_of(self, question: Question) -> Task:
        task = await self.task(question.thread_id)
        assert task, "a task outlives its questions"
        return task

    async def tasks_of(self, questions: Collection[Question]) -> dict[str, Task]:
        thread_ids = list({question.thread_id for question in questions})
        tasks = await self._all(TASK, f"{_TASKS} WHERE thread_id = ANY(?)", thread_ids)
        return {task.thread_id: task for task in tasks}

    async def tasks_in(self, thread: str) -> list[Task]:
        """The tasks whose replies arrive in `thread`, oldest first. In Slack there is one."""
        tasks = await self._all(TASK, f"{_TASKS} WHERE thread = ?", thread)
        return sorted(tasks, key=lambda task: task.created_at)

    async def task_page(
        self, *, agent: str | None, after: int, limit: int
    ) -> tuple[list[Task], int | None]:
        where, values = _where({"agent": agent})
        sql = f"SELECT seq, {TASK.listed} FROM tasks WHERE seq > ?{where} ORDER BY seq LIMIT ?"
        rows = await self._fetch(sql, after, *values, limit + 1)
        tasks = [TASK.record(tuple(row)[1:]) for row in rows[:limit]]
        return tasks, rows[limit - 1][0] if len(rows) > limit else None

    # Audiences

    async def open_count(self, agent: str | None = None) -> int:
        where, values = _where({"agent": agent})
        sql = f"SELECT sum(open_questions) FROM audiences WHERE TRUE{where}"
        return await self._number(sql, *values)

    async def question_count(self) -> int:
        return await self._number("SELECT sum(questions) FROM audiences")

    async def tallies(self, transport: str) -> list[Tally]:
        rows = await self._fetch(
            "SELECT agent, channel, approvers, barred, tasks, open_questions FROM audiences "
            "WHERE transport = ? AND tasks + open_questions > 0",
            transport,
        )
        return [
            Tally(Audience(agent, transport, channel, read_names(approvers), barred), *counts)
            for agent, channel, approvers, barred, *counts in rows
        ]

    async def under_quorum(self, transport: str) -> list[Question]:
        """The open questions that somebody has approved."""
        sql = f"{_QUESTIONS} WHERE transport = ? AND settled_at IS NULL AND approvals <> '[]'"
        return await self._all(QUESTION, sql, transport)

    async def nearest_deadlines(
        self, audiences: Collection[Audience], limit: int
    ) -> list[Question]:
        sql = (
            "SELECT seq, deadline FROM questions WHERE audience = ? AND settled_at IS NULL "
            "ORDER BY deadline LIMIT ?"
        )
        first = await self._first_of_each(sql, audiences, limit)
        sql = f"{_QUESTIONS} WHERE seq = ANY(?) ORDER BY deadline, seq"
        return await self._all(QUESTION, sql, first)

    async def tasks_by_stance(self, audiences: Collection[Audience], limit: int) -> list[Task]:
        order = "ORDER BY stance_rank, updated_at DESC"
        sql = f"SELECT seq, stance_rank, -updated_at FROM tasks WHERE audience = ? {order} LIMIT ?"
        first = await self._first_of_each(sql, audiences, limit)
        return await self._all(TASK, f"{_TASKS} WHERE seq = ANY(?) {order}", first)

    async def _first_of_each(
        self, sql: str, audiences: Collection[Audience], limit: int
    ) -> list[int]:
        """Merge a short index range of each audience. `sql` gives a key, then its sort values."""
        rows: list[Row] = []
        for audience in audiences:
            rows += await self._fetch(sql, audience_key(audience), limit)
        return [row[0] for row in sorted(rows, key=lambda row: tuple(row)[1:])[:limit]]

    async def viewers(self, transport: str, since: datetime) -> list[str]:
        sql = "SELECT person FROM viewers WHERE transport = ? AND seen_at > ? ORDER BY seen_at DESC"
        return [person for (person,) in await self._fetch(sql, transport, to_micros(since))]

    # Events

    async def events(
        self, *, after: int, limit: int, agent: str | None = None, thread_id: str | None = None
    ) -> list[Event]:
        where, values = _where(
            {"thread_id": thread_id, "agent || ''" if thread_id else "agent": agent}
        )
        sql = f"SELECT {EVENT.listed} FROM events WHERE id > ?{where} ORDER BY id LIMIT ?"
        return await self._all(EVENT, sql, after, *values, limit)

    async def cursor(self, name: str) -> int:
        return await self._number("SELECT event_id FROM cursors WHERE name = ?", name)

    # The outbox

    async def jobs(self, after: int, limit: int) -> list[Job]:
        sql = f"SELECT {JOB.listed} FROM outbox WHERE id > ? ORDER BY id LIMIT ?"
        return [JOB.record(row) for row in await self._fetch(sql, after, limit, by_key=True)]

    async def job(self, job_id: int) -> Job | None:
        return await self._one(JOB, f"SELECT {JOB.listed} FROM outbox WHERE id = ?", job_id)

    async def is_posting(self, thread_id: str | None = None) -> bool:
        """Whether a message, of this task or of any, may be out there unrecorded."""
        where, values = _where({"thread_id": thread_id})
        sql = (
            f"SELECT 1 FROM outbox WHERE attempted_at IS NOT NULL AND kind = 'post'{where} LIMIT 1"
        )
        return bool(await self._fetch(sql, *values))

    async def oldest_job(self) -> datetime | None:
        micros = await self._number("SELECT created_at FROM outbox ORDER BY id LIMIT 1")
        return from_micros(micros) if micros else None

    # Retention

    async def prunable(
        self, tasks: Collection[Task], before: datetime, last_event: int
    ) -> list[tuple[Task, int]]:
        """Those of `tasks` with nothing open, owed or new, each with its count of events."""
        rows = await self._fetch(
            "SELECT thread_id, count(*) FROM events WHERE thread_id = ANY(?) "
            "AND thread_id NOT IN (SELECT thread_id FROM outbox) "
            "GROUP BY thread_id HAVING max(at) < ? AND max(id) <= ?",
            *([task.thread_id for task in tasks], to_micros(before), last_event),
        )
        events = {row[0]: row[1] for row in rows}
        return [
            (task, events[task.thread_id])
            for task in tasks
            if task.thread_id in events and not task.open_kinds
        ]
