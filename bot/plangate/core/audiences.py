"""Who a task or a question is for. Lists and limits count by audience, never row by row."""

from typing import NamedTuple, Self

from plangate.core.questions import Question
from plangate.core.tasks import Task


class Audience(NamedTuple):
    agent: str
    transport: str
    channel: str
    approvers: tuple[str, ...]
    barred: str | None = None

    @classmethod
    def of_task(cls, task: Task) -> Self:
        return cls(task.agent, task.transport, task.channel, task.approvers)

    @classmethod
    def of_question(cls, question: Question) -> Self:
        approvers = question.approvers()
        return cls(question.agent, question.transport, question.channel, approvers, question.barred)
