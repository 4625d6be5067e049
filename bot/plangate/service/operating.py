"""An operator's deliberate answers: to one question, or to a batch of them."""

import asyncio
from collections.abc import Iterator
from typing import Literal

from plangate.core.answers import MOST_ROWS, Batch, BatchRow, OperatorAnswer
from plangate.core.callers import Caller
from plangate.core.checks import check
from plangate.core.errors import AlreadySettled, InvalidValue
from plangate.core.questions import Question
from plangate.core.resources import AcceptedRow, BatchReport, RejectedRow
from plangate.ledger.ledger import Ledger
from plangate.ledger.transaction import Transaction
from plangate.service.lookup import question_for
from plangate.service.responder import Writer, respond


async def answer(
    tx: Transaction, caller: Caller, question_id: str, said: OperatorAnswer
) -> Question:
    question = await question_for(tx, caller, question_id)
    if not question.takes_answers_at(tx.now):
        raise AlreadySettled(f"{_over(question)}. plangate show gives its outcome.")
    writer = Writer(caller.name, "api", tx.now, said.confirm, is_operator=True)
    await respond(tx, question, await tx.task_of(question), said.raw(), writer)
    return question


def _over(question: Question) -> str:
    if question.is_open:
        return f"{question.question_id} is past its deadline"
    how = f" ({question.decision})" if question.decision else ""
    return f"{question.question_id} is already {question.status}{how}"


async def apply_batch(
    ledger: Ledger, caller: Caller, document: object, *, dry_run: bool
) -> BatchReport:
    """Apply every row or none. A refusal names each bad row."""
    rows, rejected = await asyncio.to_thread(_read, document)
    return await ledger.write(lambda tx: _apply(tx, caller, rows, rejected, dry_run))


async def _apply(
    tx: Transaction,
    caller: Caller,
    rows: dict[int, BatchRow],
    rejected: list[RejectedRow],
    dry_run: bool,
) -> BatchReport:
    found = await tx.questions({row.question_id for row in rows.values()})
    questions = {question.question_id: question for question in found}
    rejected += _objections(tx, rows, questions)
    if rejected:
        return await _report(tx, "refused", [], sorted(rejected, key=lambda row: row["index"]))
    pending = {row.question_id: row for row in rows.values() if questions[row.question_id].is_open}
    accepted: list[AcceptedRow] = [
        {
            "index": index,
            "question_id": row.question_id,
            "decision": row.decision,
            "state": "applied" if row.question_id in pending else "already_applied",
        }
        for index, row in rows.items()
    ]
    if dry_run:
        return await _report(tx, "projection", accepted, [])
    tasks = await tx.tasks_of([questions[question_id] for question_id in pending])
    for row in pending.values():
        question = questions[row.question_id]
        writer = Writer(caller.name, "batch", tx.now, row.confirm, is_operator=True)
        raw = {"decision": row.decision, "notes": row.notes}
        await respond(tx, question, tasks[question.thread_id], raw, writer, decided_next=pending)
    return await _report(tx, "apply", accepted, [])


def _read(document: object) -> tuple[dict[int, BatchRow], list[RejectedRow]]:
    """Checks the rows one by one, so that a bad one does not hide the others' faults."""
    listed: list[object] = []
    if isinstance(document, dict) and isinstance(document.get("decisions"), list):
        listed, document = document["decisions"], document | {"decisions": []}
    try:
        check(Batch, document)
    except InvalidValue as error:
        return {}, [{"index": -1, "reason": str(error)}]
    if len(listed) > MOST_ROWS:
        return {}, [{"index": -1, "reason": f"More than {MOST_ROWS:,} rows. Split the document."}]
    rows: dict[int, BatchRow] = {}
    rejected: list[RejectedRow] = []
    for index, row in enumerate(listed):
        try:
            rows[index] = check(BatchRow, row)
        except InvalidValue as error:
            rejected.append({"index": index, "reason": str(error)})
    return rows, rejected


def _objections(
    tx: Transaction, rows: dict[int, BatchRow], questions: dict[str, Question]
) -> Iterator[RejectedRow]:
    abandoned = {
        questions[row.question_id].thread_id
        for row in rows.values()
        if row.decision == "abandon" and row.question_id in questions
    }
    first: dict[str, int] = {}
    for index, row in rows.items():
        question = questions.get(row.question_id)
        if first.setdefault(row.question_id, index) != index:
            reason = f"{row.question_id} is in row {first[row.question_id]} too. Keep one of them."
        elif question is None:
            reason = f"There is no question {row.question_id!r}. Check the id."
        else:
            reason = _objection(tx, row, question, abandoned)
        if reason:
            yield {"index": index, "reason": reason}


def _objection(tx: Transaction, row: BatchRow, question: Question, abandoned: set[str]) -> str:
    if row.digest and row.digest != question.digest:
        return f"The digest is not that of {row.question_id}. Read its plan, and list it anew."
    if (question.decision, question.notes) == (row.decision, row.notes or ""):
        return ""
    if not question.takes_answers_at(tx.now):
        return f"{_over(question)}. Remove the row."
    if question.kind == "questions" and row.decision == "approve":
        return (
            f"{row.question_id} is a question set, which can't be approved. "
            "Remove the row, and use plangate answer."
        )
    if question.thread_id in abandoned and row.decision != "abandon":
        return f"Another row abandons the task of {row.question_id}. Remove one of the two."
    return ""


async def _report(
    tx: Transaction,
    mode: Literal["apply", "projection", "refused"],
    accepted: list[AcceptedRow],
    rejected: list[RejectedRow],
) -> BatchReport:
    return {
        "report_version": "plangate-decisions-report-v1",
        "mode": mode,
        "changed": bool(tx.changes),
        "accepted": accepted,
        "rejected": rejected,
        "counts": {"total": await tx.question_count(), "undecided": await tx.open_count()},
    }
