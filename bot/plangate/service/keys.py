"""Idempotency keys: the same key with the same body gets what it got before."""

from plangate.core.asks import Subject
from plangate.core.callers import Caller
from plangate.core.errors import KeyConflict
from plangate.core.gates import Evaluation
from plangate.core.questions import Question
from plangate.core.tasks import Task
from plangate.ledger.rows import UsedKey
from plangate.ledger.transaction import Transaction
from plangate.service.routing import refuse_abandoned


async def earlier_use(
    tx: Transaction, caller: Caller, key: str | None, body: Subject
) -> UsedKey | None:
    used = await tx.used_key(caller.name, key) if key else None
    if used is None:
        return None
    refuse_abandoned(await tx.task(used.thread_id or body.thread_id or ""))
    if used.fingerprint != body.fingerprint():
        raise KeyConflict(
            f"The key {key!r} was used with another body. Send that body again, or use a new key."
        )
    return used


def use_key(
    tx: Transaction,
    caller: Caller,
    key: str | None,
    body: Subject,
    task: Task | None,
    question: Question | None,
    result: Evaluation | None = None,
) -> None:
    if key:
        made = (task.thread_id if task else None, question.question_id if question else None)
        tx.use_key(UsedKey(caller.name, key, body.fingerprint(), tx.now, *made, result))
