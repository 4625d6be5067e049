"""How a question ended, as an adapter tells its caller or the model."""

from dataclasses import dataclass
from typing import NoReturn

from plangate.client import Question
from plangate.core.decisions import Decision
from plangate.core.errors import PlangateError, TaskAbandoned


class NotApproved(PlangateError):
    """Nobody approved, so nothing was run. `question` says how it ended."""

    code = "not_approved"
    status = 403

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question

    def __str__(self) -> str:
        return f"{self.question.title or 'The plan'}: not approved. {verdict_on(self.question).why}"


@dataclass(frozen=True)
class Verdict:
    """How a review ended. `decision` is `None` if nobody decided, and then `notes` says why."""

    decision: Decision | None
    notes: str = ""

    @property
    def proceed(self) -> bool:
        return self.decision == "approve"

    @property
    def why(self) -> str:
        """The ending in a sentence, for a model or a log."""
        if self.decision is None:
            return self.notes
        did = {
            "approve": "approved",
            "request_changes": "requested changes",
            "abandon": "abandoned the task",
        }[self.decision]
        return f"An approver {did}: {self.notes}" if self.notes else f"An approver {did}."

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "A verdict is neither true nor false, so that a refusal can't pass for a yes. "
            "Test its `.proceed`."
        )


def verdict_on(question: Question) -> Verdict:
    if question.decision is not None:
        return Verdict(question.decision, question.notes)
    if question.status == "expired":
        return Verdict(None, "Nobody decided before the deadline.")
    return Verdict(None, f"The question was {question.status}. {question.problem or ''}".strip())


def refusal(verdict: Verdict) -> str:
    """What the model reads in place of the tool's result."""
    return f"The tool was not run. {verdict.why}"


def abandoned(thread_id: str) -> TaskAbandoned:
    return TaskAbandoned(
        f"An approver abandoned the task {thread_id!r}, so it may run no more tools. "
        "New work needs a new thread_id."
    )
