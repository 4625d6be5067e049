"""A person's attempt to decide: whether it may count, and what they are told if it does not."""

from dataclasses import dataclass
from datetime import datetime

from plangate.core import notices
from plangate.core.answers import checked_answers
from plangate.core.notices import Notice, Seat
from plangate.core.questions import Question
from plangate.core.tasks import Retry, Task
from plangate.ledger.transaction import Transaction
from plangate.service import lifecycle, responder
from plangate.service.responder import Raw, Writer
from plangate.service.rights import Rights


@dataclass(frozen=True, slots=True)
class Origin:
    """Who sent an answer, when, and in which message."""

    person: str
    via: str
    at: datetime
    seat: Seat | None = None
    """Left out by a form, which has no place of its own."""
    confirmed: bool = False
    """Whether it came from a button with a confirm dialog."""
    saw_everything: bool = False
    """Whether it came from a card that left nothing to the thread."""


class Attempt:
    """One press, form or typed reply, inside its transaction."""

    def __init__(self, tx: Transaction, rights: Rights, origin: Origin) -> None:
        self._tx = tx
        self._rights = rights
        self._origin = origin
        self._writer = Writer(origin.person, origin.via, origin.at, origin.confirmed)

    async def find(self, question_id: str) -> tuple[Question, Task] | None:
        question = await self._tx.question(question_id)
        if question is None or question.transport != self._rights.transport.name:
            self.tell(notices.unknown_question())
            return None
        return question, await self._tx.task_of(question)

    async def admit(self, question: Question, task: Task, *, kept: bool = False) -> bool:
        """Whether this person may answer this question now. If not, they are told why."""
        if not self._may_decide(question, question.approvers(self._origin.at)):
            return False
        if question.takes_answers_at(self._origin.at):
            return True
        newer = await self._tx.turn(task.thread_id, task.last_turns[question.kind])
        if newer and (newer.turn == question.turn or not newer.is_open):
            newer = None
        self.refuse(question, "too_late", notices.too_late(question, newer, kept=kept))
        return False

    async def answer(self, question: Question, task: Task, raw: Raw) -> bool:
        """Whether the answer settled the question. If not, the person is told why."""
        text = _text_of(question, raw)
        if not await self.admit(question, task, kept=bool(text)):
            if text:
                self.comment(question, text)
            return False
        if responder.approves(question, raw) and not self._may_approve(question):
            return False
        again = self._origin.person in question.approvals
        await responder.respond(self._tx, question, task, raw, self._writer)
        if question.is_open and again:
            self.refuse(question, "already_counted", notices.approval_counted(question, again=True))
        elif question.is_open:
            self.tell(notices.approval_counted(question, again=False), question)
        return not question.is_open

    async def abandon_task(self, question: Question, task: Task) -> None:
        """The offer after a typed "cancel". That reply has ended its question, but not the task."""
        if self._may_decide(question, task.approvers):
            self.tell(notices.task_abandoned(already=task.state == "failed"), question)
            await responder.abandon(self._tx, task, self._writer)

    async def retry(self, thread_id: str, report: int, how: Retry) -> None:
        """Continue or Start over. Only the first press on a report reaches the agent."""
        task = await self._tx.task(thread_id)
        if task is None:
            self.tell(notices.unknown_question())
        elif not self._may_decide(task, task.approvers):
            return
        elif task.reports != report or not task.offers_retry:
            self.refuse(task, "too_late", notices.retry_is_gone())
        else:
            task.retried = (self._origin.person, how)
            self._tx.add_event(f"task.{how}", task, self._origin.person, {"report": report})
            lifecycle.touch(self._tx, task)

    def comment(self, about: Question | Task, text: str) -> None:
        data = {"text": text, "via": self._origin.via}
        self._tx.add_event("task.comment", about, self._origin.person, data)

    def refuse(self, about: Question | Task, reason: str, notice: Notice) -> None:
        what = "question" if isinstance(about, Question) else "task"
        data = {"reason": reason, "via": self._origin.via}
        self._tx.add_event(f"{what}.refused", about, self._origin.person, data)
        self.tell(notice, about if isinstance(about, Question) else None)

    def refuse_outsider(self, about: Question | Task, approvers: tuple[str, ...]) -> None:
        if self._rights.among(approvers, about.channel) is None:
            self.refuse(about, "rights_unreadable", notices.rights_unreadable())
            if isinstance(about, Question):
                self.doubt(about)
        else:
            self.refuse(about, "not_an_approver", notices.not_an_approver(approvers))

    def doubt(self, question: Question) -> None:
        """This may have been an approver's objection, so a `warn` must not proceed."""
        question.doubted = True
        self._tx.save_progress(question)

    def tell(self, notice: Notice, question: Question | None = None) -> None:
        seat = self._origin.seat
        if seat is None and question and question.card:
            seat = Seat(self._origin.person, question.card.channel, None)
        if seat:
            lifecycle.tell(self._tx, self._rights.transport.name, seat, notice)

    def _may_decide(self, about: Question | Task, approvers: tuple[str, ...]) -> bool:
        if self._rights.among(approvers, about.channel):
            return True
        self.refuse_outsider(about, approvers)
        return False

    def _may_approve(self, question: Question) -> bool:
        is_requester = bool(question.barred) and self._rights.among(
            [question.barred or ""], question.channel
        )
        if is_requester is None:
            self.refuse(question, "rights_unreadable", notices.rights_unreadable())
        elif is_requester:
            self.refuse(question, "own_request", notices.own_request())
        elif not self._could_read_it_all(question):
            self.refuse(question, "not_all_posted", notices.not_all_posted())
        else:
            return True
        return False

    def _could_read_it_all(self, question: Question) -> bool:
        if question.card is None:
            # The press proves that the card is there, though its post is not recorded yet.
            return self._origin.saw_everything
        if not question.card.parts:
            return True
        return question.delivered_at is not None and question.delivered_at <= self._origin.at


def _text_of(question: Question, raw: Raw) -> str:
    """What the person wrote, which is kept even if it can't be the answer."""
    if isinstance(raw, str):
        return raw
    if raw.get("answers") is None:
        return raw.get("notes") or ""
    answers = checked_answers(raw["answers"], question.prompts)
    return "\n".join(one if isinstance(one, str) else ", ".join(one) for one in answers)
