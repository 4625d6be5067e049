"""What was really done and seen in a run. None of it is taken from the server's own account."""

import time
from dataclasses import dataclass, field

APPROVERS = ("U0ANA", "U0BO")
OUTSIDER = "U0CY"
OPERATOR = "root"
AGENT = "ci"


@dataclass
class Act:
    """One try at ending a question. `means` is a decision, `withdrawn` or `superseded`."""

    who: str
    via: str
    means: str | None
    """None for what must never count, such as an outsider's press."""
    notes: str = ""
    binding: bool = True
    """False where the server may acknowledge it and still, rightly, turn it down."""
    began: float = field(default_factory=time.time)
    acked: float | None = None

    def acknowledge(self):
        self.acked = self.acked or time.time()


@dataclass
class Case:
    """One question, from the outside. Its title is unique in the run."""

    title: str
    plan: str
    thread_id: str
    quorum: int
    fallback: str
    timeout_seconds: int
    replaces: bool = False
    """Whether it follows a superseded or withdrawn plan, so that a typed yes must not count."""
    question_id: str | None = None
    deadline: float | None = None
    acts: list[Act] = field(default_factory=list)
    heard: list[dict] = field(default_factory=list)
    """Every ending that the API gave to the agent or the operator."""

    def act(self, *arguments, **options):
        self.acts.append(Act(*arguments, **options))
        return self.acts[-1]


@dataclass
class Card:
    """A card as a reader sees it at the end."""

    ts: str
    shown: str
    buttons: list[str]
    files: list[tuple[float, str]]
    """When each file came into its thread, and its text."""


@dataclass
class Evidence:
    """All that the verdict is drawn from."""

    cases: list[Case]
    questions: list[dict]
    events: list[dict]
    cards: dict[str, list[Card]]
    """By question id."""
    headlines: dict[str, set[str]]
    """By title, each headline that a card was ever sent with."""
    mishaps: list[str]
    """Tracebacks, servers that died by themselves, and calls that failed for no good reason."""
