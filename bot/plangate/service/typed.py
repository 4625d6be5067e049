"""A typed reply: find its question, judge it once, and act on the verdict."""

from plangate.core import notices
from plangate.core.notices import Seat
from plangate.core.questions import Question
from plangate.core.replies import Reply, Verdict, is_abandon_word, is_decision_word, judge
from plangate.core.tasks import Task
from plangate.core.transport import Transport, TransportError
from plangate.ledger.ledger import Ledger
from plangate.ledger.transaction import Transaction
from plangate.service.attempts import Attempt, Origin
from plangate.service.rights import Rights


class CardUnrecorded(TransportError):
    """The reply may answer a card whose post is not in the ledger yet, so it can't be judged."""

    def __init__(self) -> None:
        super().__init__("A reply came before its card was recorded. It will be read again.")


async def take_reply(ledger: Ledger, transport: Transport, reply: Reply) -> None:
    """Return once the reply's verdict is stored, by this call or an earlier one."""
    if not reply.from_bot:
        rights = Rights(transport, reply.person)
        await rights.write(ledger, lambda tx: _take(tx, rights, reply))


async def _take(tx: Transaction, rights: Rights, reply: Reply) -> None:
    tasks = {task.thread_id: task for task in await tx.tasks_in(reply.thread)}
    if not tasks:
        if reply.under_own_message and await tx.is_posting():
            raise CardUnrecorded
        return
    if await tx.was_judged(reply.thread, reply.ref):
        return
    open_then = await _open_then(tx, reply, tasks)
    task, question = await _subject(tx, reply, tasks, open_then)
    approvers = task.approvers if not open_then else _approvers(open_then, reply)
    may_decide = rights.among(approvers, task.channel)
    if may_decide is None:
        rights.wait_out_outage()
    beside = await _ended_beside(tx, open_then[0], tasks) if len(open_then) == 1 else []
    verdict = judge(reply, may_decide=bool(may_decide), open_then=open_then, ended_beside=beside)
    if verdict is Verdict.WHICH_CARD and await _may_be_posted(tx, open_then):
        raise CardUnrecorded
    tx.add_verdict(reply.thread, reply.ref, task, verdict)

    seat = Seat(reply.person, reply.channel, reply.thread)
    attempt = Attempt(tx, rights, Origin(reply.person, reply.via, reply.at, seat))
    for one in open_then:
        if may_decide is None or (may_decide and _may_object(tx, reply, verdict, one)):
            attempt.doubt(one)
    if verdict is Verdict.NOT_AN_APPROVER:
        attempt.comment(question or task, reply.text)
        if may_decide is None or is_decision_word(reply.text):
            attempt.refuse_outsider(question or task, approvers)
    elif may_decide:
        await _act(attempt, verdict, reply, task, question, any_open=bool(open_then))


async def _open_then(tx: Transaction, reply: Reply, tasks: dict[str, Task]) -> list[Question]:
    return [
        question
        for thread_id in tasks
        for question in await tx.open_at(thread_id, reply.at)
        if reply.question_id in (None, question.question_id)
    ]


async def _subject(
    tx: Transaction, reply: Reply, tasks: dict[str, Task], open_then: list[Question]
) -> tuple[Task, Question | None]:
    """What the reply is about: an open question, the one it names, or the thread's last."""
    if open_then:
        return tasks[open_then[0].thread_id], open_then[0]
    task = list(tasks.values())[-1]
    if reply.question_id is None:
        return task, await tx.turn(task.thread_id, task.turns)
    named = await tx.question(reply.question_id)
    return (tasks[named.thread_id], named) if named and named.thread_id in tasks else (task, None)


def _approvers(questions: list[Question], reply: Reply) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for q in questions for name in q.approvers(reply.at)))


async def _may_be_posted(tx: Transaction, open_then: list[Question]) -> bool:
    question = open_then[0]
    return len(open_then) == 1 and not question.card and await tx.is_posting(question.thread_id)


def _may_object(tx: Transaction, reply: Reply, verdict: Verdict, question: Question) -> bool:
    """Whether a reply that does not count must still keep a `warn` from proceeding."""
    if verdict is Verdict.WHICH_CARD:
        too_late_for_a_button = tx.now >= question.deadline
        return too_late_for_a_button or is_abandon_word(reply.text)
    return verdict is Verdict.EDITED


async def _ended_beside(
    tx: Transaction, question: Question, tasks: dict[str, Task]
) -> list[Question]:
    """What ended in the thread while `question` was open, and what other tasks there withdrew."""
    ended = []
    for task in tasks.values():
        if task.updated_at > question.created_at or task.thread_id == question.thread_id:
            ended += await tx.ended_since(task.thread_id, question.created_at)
        if task.last_outcome == "Withdrawn" and task.thread_id != question.thread_id:
            ended += filter(None, [await tx.turn(task.thread_id, task.turns)])
    return [one for one in ended if one.question_id != question.question_id and not one.is_open]


async def _act(
    attempt: Attempt,
    verdict: Verdict,
    reply: Reply,
    task: Task,
    question: Question | None,
    *,
    any_open: bool,
) -> None:
    """Act on the verdict for someone who may decide."""
    if verdict in (Verdict.ASIDE, Verdict.NOTHING_OPEN, Verdict.WHICH_CARD):
        attempt.comment(question or task, reply.text)
    if question is None:
        if verdict is Verdict.NOTHING_OPEN and (reply.question_id or is_decision_word(reply.text)):
            attempt.tell(notices.nothing_open())
        return
    match verdict:
        case Verdict.EDITED if any_open:
            attempt.refuse(question, verdict, notices.edited_reply())
        case Verdict.NOTHING_OPEN if question.takes_answers_at(reply.at):
            attempt.refuse(question, Verdict.WHICH_CARD, notices.which_card())  # Asked since.
        case Verdict.NOTHING_OPEN if is_decision_word(reply.text):
            attempt.refuse(question, "too_late", notices.too_late(question, None))
        case Verdict.WHICH_CARD:
            attempt.refuse(question, verdict, notices.which_card())
        case Verdict.NEAR_MISS | Verdict.MAY_MEAN_ANOTHER:
            why = notices.near_miss if verdict is Verdict.NEAR_MISS else notices.may_mean_another
            if await attempt.admit(question, task):
                attempt.refuse(question, verdict, why(question))
        case Verdict.ANSWER:
            if await attempt.answer(question, task, reply.text):
                attempt.tell(notices.read_as(question))
