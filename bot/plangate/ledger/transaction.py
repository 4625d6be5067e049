"""Every statement that writes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from pydantic_core import to_json

from plangate.core.audiences import Audience
from plangate.core.errors import AlreadySettled
from plangate.core.jobs import Job
from plangate.core.questions import Question
from plangate.core.stance import STANCE_ORDER
from plangate.core.tasks import Task
from plangate.ledger.changes import Changes
from plangate.ledger.database import Connection, Row
from plangate.ledger.reader import Reader
from plangate.ledger.rows import (
    JOB,
    QUESTION,
    TASK,
    USED_KEY,
    Columns,
    UsedKey,
    audience_key,
    to_micros,
    write_names,
)

_OUTCOME = Columns(
    Question,
    (
        *("status", "proceed", "decision", "notes", "answers", "approvals"),
        *("answered_by", "answered_via", "settled_at", "problem"),
    ),
)
_PROGRESS = Columns(
    Question,
    ("card", "parts_posted", "delivered_at", "reminded_at", "escalated_at", "approvals", "doubted"),
)
_TASK_STATE = TASK.but("thread_id", "agent", "route", "transport", "created_at")
_TASK_DERIVED = ("thread", "audience", "stance_rank")
_NEW_JOB = JOB.but("id")

_ADD_QUESTION = QUESTION.insert("questions", "due_at", "audience", "size")
_SETTLE = (
    f"UPDATE questions SET {_OUTCOME.assignments()} "
    "WHERE question_id = ? AND status = 'open' AND deadline > ?"
)
_SAVE_PROGRESS = (
    f"UPDATE questions SET {_PROGRESS.assignments('due_at', 'audience')} WHERE question_id = ?"
)
_ADD_TASK = TASK.insert("tasks", *_TASK_DERIVED)
_SAVE_TASK = f"UPDATE tasks SET {_TASK_STATE.assignments(*_TASK_DERIVED)} WHERE thread_id = ?"
_ADD_JOB = _NEW_JOB.insert("outbox")
_ADD_KEY = USED_KEY.insert("used_keys")
_ADD_EVENT = (
    "INSERT INTO events (at, type, thread_id, question_id, actor, agent, data) "
    "VALUES (?, ?, ?, ?, ?, ?, ?)"
)
_TALLY = (
    "INSERT INTO audiences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (audience) DO UPDATE SET "
    "tasks = audiences.tasks + excluded.tasks, "
    "questions = audiences.questions + excluded.questions, "
    "open_questions = audiences.open_questions + excluded.open_questions"
)


def _derived(task: Task) -> tuple[str | None, str, int]:
    stance = task.stance
    rank = STANCE_ORDER.index(stance.kind) if stance else len(STANCE_ORDER)
    thread = task.root.thread if task.root else None
    return thread, audience_key(Audience.of_task(task)), rank


class Transaction(Reader):
    """One unit of work: all of it is committed, or none.

    Methods that are not awaited queue their rows. Rows of one statement are sent together, before
    the next read and at the end, which spares PostgreSQL a round trip for each.
    """

    def __init__(self, connection: Connection, now: datetime) -> None:
        super().__init__(connection)
        self._connection = connection
        self.now = now
        self.changes = Changes()
        self._queued: defaultdict[str, list[Row]] = defaultdict(list)

    async def flush(self) -> None:
        while self._queued:
            sql = next(iter(self._queued))
            await self._connection.execute_many(sql, self._queued.pop(sql))

    async def _fetch(self, sql: str, *values: object, by_key: bool = False) -> Sequence[Row]:
        await self.flush()
        return await super()._fetch(sql, *values, by_key=by_key)

    async def _execute(self, sql: str, *values: object) -> int:
        await self.flush()
        return await self._connection.execute(sql, *values)

    def _queue(self, sql: str, *values: object) -> None:
        self._queued[sql].append(values)

    def _tally(self, audience: Audience, *, tasks: int = 0, asked: int = 0, open: int = 0) -> None:
        agent, transport, channel, approvers, barred = audience
        who = (audience_key(audience), agent, transport, channel, write_names(approvers), barred)
        self._queue(_TALLY, *who, tasks, asked, open)

    # Questions

    async def add_question(self, question: Question) -> None:
        audience, row = Audience.of_question(question), QUESTION.row(question)
        size = sum(len(value) for value in row if isinstance(value, str))
        derived = (to_micros(question.due_at), audience_key(audience), size)
        await self._connection.execute(_ADD_QUESTION, *row, *derived, by_key=True)
        self._tally(audience, asked=1, open=1)
        self.changes.due(question.due_at)

    async def settle(self, question: Question) -> None:
        """The compare-and-set: the row must still be open and, for an answer, not yet overdue."""
        assert question.settled_at
        # An abandon ends the whole task, and so takes its overdue questions along.
        timed = question.status == "answered" and question.decision != "abandon"
        before = to_micros(question.settled_at) if timed else 0
        outcome = _OUTCOME.row(question)
        if not await self._connection.execute(
            _SETTLE, *outcome, question.question_id, before, by_key=True
        ):
            raise AlreadySettled(f"{question.question_id} has ended. plangate show says how.")
        self._tally(Audience.of_question(question), open=-1)
        self.changes.settled[question.question_id] = question

    def save_progress(self, question: Question) -> None:
        """Store what changes on the way to an ending: delivery, reminders and approvals."""
        derived = (to_micros(question.due_at), audience_key(Audience.of_question(question)))
        self._queue(_SAVE_PROGRESS, *_PROGRESS.row(question), *derived, question.question_id)
        if question.is_open:
            self.changes.due(question.due_at)

    def escalate(self, question: Question) -> None:
        self._tally(Audience.of_question(question), asked=-1, open=-1)
        question.escalated_at = self.now
        self._tally(Audience.of_question(question), asked=1, open=1)
        self.save_progress(question)

    async def hold(self, question_ids: Collection[str], until: datetime) -> None:
        """Keep overdue questions out of the sweep while their threads are read."""
        sql = "UPDATE questions SET due_at = ? WHERE question_id = ANY(?)"
        await self._execute(sql, to_micros(until), list(question_ids))

    async def release_holds(self, latest: datetime) -> None:
        await self._execute(
            "UPDATE questions SET due_at = deadline "
            "WHERE settled_at IS NULL AND due_at <= ? AND due_at > deadline",
            to_micros(latest),
        )

    def use_key(self, used: UsedKey) -> None:
        self._queue(_ADD_KEY, *USED_KEY.row(used))

    def free_key(self, question: Question) -> None:
        sql = "DELETE FROM used_keys WHERE thread_id = ? AND question_id = ?"
        self._queue(sql, question.thread_id, question.question_id)

    def add_verdict(self, thread: str, ref: str, task: Task, verdict: str) -> None:
        self._queue(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?)", thread, ref, task.thread_id, verdict
        )

    # Tasks

    def add_task(self, task: Task) -> None:
        self._queue(_ADD_TASK, *TASK.row(task), *_derived(task))
        self._tally(Audience.of_task(task), tasks=1)

    def save_task(self, task: Task) -> None:
        self._queue(_SAVE_TASK, *_TASK_STATE.row(task), *_derived(task), task.thread_id)

    def readdress(self, task: Task, channel: str, approvers: tuple[str, ...]) -> None:
        """Change where a task lives and who may steer it. It still has to be saved."""
        if (channel, approvers) != (task.channel, task.approvers):
            self._tally(Audience.of_task(task), tasks=-1)
            task.channel, task.approvers = channel, approvers
            self._tally(Audience.of_task(task), tasks=1)

    def add_viewer(self, transport: str, person: str) -> None:
        self._queue(
            "INSERT INTO viewers VALUES (?, ?, ?) "
            "ON CONFLICT (transport, person) DO UPDATE SET seen_at = excluded.seen_at",
            *(transport, person, to_micros(self.now)),
        )

    # Events

    def add_event(
        self,
        type: str,
        about: Question | Task | None,
        actor: str | None,
        data: Mapping[str, object],
    ) -> None:
        thread_id, agent = (about.thread_id, about.agent) if about else (None, None)
        question_id = about.question_id if isinstance(about, Question) else None
        row = (to_micros(self.now), type, thread_id, question_id, actor, agent)
        self._queue(_ADD_EVENT, *row, to_json(data).decode())
        self.changes.threads.add(thread_id)

    def start_cursor(self, name: str) -> None:
        """Let a new follower start from now. One that is known stays where it is."""
        self._queue(
            "INSERT INTO cursors VALUES (?, (SELECT coalesce(max(id), 0) FROM events)) "
            "ON CONFLICT (name) DO NOTHING",
            name,
        )

    def move_cursor(self, name: str, event_id: int) -> None:
        self._queue("UPDATE cursors SET event_id = ? WHERE name = ?", event_id, name)

    def probe(self) -> None:
        """Write something, since only that shows that a full disk has room again."""
        self.start_cursor("probe")
        self.move_cursor("probe", to_micros(self.now))

    # The outbox

    def add_job(self, job: Job) -> None:
        self._queue(_ADD_JOB, *_NEW_JOB.row(job))
        self.changes.jobs = True

    def mark_attempt(self, job: Job, at: datetime | None) -> None:
        self._queue("UPDATE outbox SET attempted_at = ? WHERE id = ?", at and to_micros(at), job.id)

    def finish(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._queue("DELETE FROM outbox WHERE id = ?", job.id)

    # Retention

    async def delete_history(self, tasks: Sequence[Task]) -> None:
        """Delete all of these tasks but the row of an abandoned one, which keeps refusing asks."""
        thread_ids = [task.thread_id for task in tasks]
        sql = "SELECT count(*), audience FROM questions WHERE thread_id = ANY(?) GROUP BY audience"
        for row in await self._fetch(sql, thread_ids):
            self._queue("UPDATE audiences SET questions = questions - ? WHERE audience = ?", *row)
        for table in ("questions", "events", "used_keys", "verdicts"):
            await self._execute(f"DELETE FROM {table} WHERE thread_id = ANY(?)", thread_ids)
        for task in tasks:
            if task.state != "failed":
                self._queue("DELETE FROM tasks WHERE thread_id = ?", task.thread_id)
                self._tally(Audience.of_task(task), tasks=-1)

    async def delete_leftovers(self, before: datetime) -> None:
        """Delete what is old and belongs to no task."""
        cutoff = to_micros(before)
        await self._execute("DELETE FROM used_keys WHERE thread_id IS NULL AND used_at < ?", cutoff)
        await self._execute("DELETE FROM viewers WHERE seen_at < ?", cutoff)
        await self._execute("DELETE FROM audiences WHERE tasks = 0 AND questions = 0")
