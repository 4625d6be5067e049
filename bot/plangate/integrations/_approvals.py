"""What the adapters share: asking about several things at once, and reading the endings."""

import json
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NoReturn, TypeAlias, TypedDict

from plangate.client import Client, Question
from plangate.core.decisions import Decision
from plangate.core.errors import AlreadySettled, PlangateError, TaskAbandoned
from plangate.integrations._steps import Steps

if TYPE_CHECKING:
    from plangate.client import AsyncClient

AnyClient: TypeAlias = "Client | AsyncClient"
Kind = Literal["plan", "permission"]

# The API's limits.
LONGEST_PLAN = 200_000
_LONGEST_TITLE = 300


class Options(TypedDict, total=False):
    """Passed on to each ask. There is no `fallback`: a deadline never lets a tool run."""

    route: str
    timeout_seconds: int
    context: Mapping[str, str]
    requested_by: str


class NotApproved(PlangateError):
    """Nobody approved, so nothing was run. `question` says how it ended."""

    code = "not_approved"
    status = 403

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question

    def __str__(self) -> str:
        return f"{self.question.title or 'The plan'}: not approved. {_verdict(self.question).why}"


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


@dataclass(frozen=True)
class Request:
    """One card. Unless it is given a key, it is a new question that no earlier answer covers."""

    title: str | None
    text: str
    kind: Kind = "permission"
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


def title_for(name: str) -> str:
    title = f"Run {name}"
    return title if len(title) <= _LONGEST_TITLE else "Run a tool"


def tool_request(name: str, *shown: object) -> Request:
    """A permission that shows the tool's name and then, whole, each text or JSON value."""
    parts = [
        part
        if isinstance(part, str)
        else json.dumps(part, indent=2, ensure_ascii=False, default=str)
        for part in shown
    ]
    # A model can write a lone surrogate, which no request can carry except as its escape.
    text = "\n".join([name, *parts]).encode(errors="backslashreplace").decode()
    return Request(title_for(name), text)


def refusal(verdict: Verdict) -> str:
    """What the model reads in place of the tool's result."""
    return f"The tool was not run. {verdict.why}"


def abandoned(thread_id: str) -> TaskAbandoned:
    return TaskAbandoned(
        f"An approver abandoned the task {thread_id!r}, so it may run no more tools. "
        "New work needs a new thread_id."
    )


def decide_tools(
    client: AnyClient, requests: Sequence[Request], thread_id: str, options: Options
) -> Steps[list[Verdict]]:
    """For a run that ends with its caller: its cards are withdrawn if it stops waiting."""
    posted: dict[str, Question | None] = {}
    try:
        verdicts = yield from decide(client, requests, thread_id, options, posted)
    except GeneratorExit:
        raise
    except BaseException as error:
        with suppress(PlangateError):
            for request in requests:
                question = posted.get(request.key)
                if question is None and request.key in posted and not isinstance(error, Exception):
                    # Interrupted while asking. If the ask arrived, its key finds the question.
                    question = yield from _post(client, request, thread_id, options)
                if question is not None:
                    yield from _withdraw(client, question)
        raise
    if any(verdict.decision == "abandon" for verdict in verdicts):
        raise abandoned(thread_id)
    return verdicts


def decide(
    client: AnyClient,
    requests: Sequence[Request],
    thread_id: str,
    options: Options,
    posted: dict[str, Question | None],
) -> Steps[list[Verdict]]:
    """Post every card, then wait for them all. One Abandon overrules the others' approvals.

    `posted` gets each key as its ask is sent, and then its question.
    """
    verdicts = {}
    for request in requests:
        if len(request.text) > LONGEST_PLAN:
            verdicts[request.key] = Verdict(None, too_large(request.text))
            continue
        posted[request.key] = None
        try:
            posted[request.key] = yield from _post(client, request, thread_id, options)
        except TaskAbandoned:
            return [Verdict("abandon")] * len(requests)
    for key, asked in posted.items():
        assert asked is not None
        question: Question = yield client.wait(asked.question_id)
        if question.status == "undelivered":  # A fault in the set-up, which no model can mend.
            raise NotApproved(question)
        verdicts[key] = _verdict(question)
        if question.decision == "abandon":
            return [verdicts[key]] * len(requests)
    return [verdicts[request.key] for request in requests]


def too_large(text: str) -> str:
    return (
        f"It is too large to show for approval: {len(text):,} characters, and the limit is "
        f"{LONGEST_PLAN:,}. Split it into smaller parts."
    )


def _post(client: AnyClient, request: Request, thread_id: str, options: Options) -> Steps[Question]:
    question: Question = yield client.ask(
        request.text,
        title=request.title,
        kind=request.kind,
        key=request.key,
        thread_id=thread_id,
        fallback="stop",
        wait=False,
        **options,
    )
    return question


def _withdraw(client: AnyClient, question: Question) -> Steps[None]:
    with suppress(AlreadySettled):
        yield client.withdraw(question.question_id)


def _verdict(question: Question) -> Verdict:
    if question.decision is not None:
        return Verdict(question.decision, question.notes)
    if question.status == "expired":
        return Verdict(None, "Nobody decided before the deadline.")
    return Verdict(None, f"The question was {question.status}. {question.problem or ''}".strip())


def check_options(options: Options) -> None:
    """Fail at once on a misspelt option, and not at the first tool call, hours into a run."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(
            f"Unknown option {min(unknown)!r}. "
            f"Allowed: {', '.join(sorted(Options.__optional_keys__))}."
        )
