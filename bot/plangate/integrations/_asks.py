"""What an adapter asks: the text of one card, its options and its limits."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from plangate.core.limits import LONGEST_PLAN, LONGEST_TITLE

Kind = Literal["plan", "permission"]


class Options(TypedDict, total=False):
    """Passed on to each ask. There is no `fallback`: a deadline never lets a tool run."""

    route: str
    timeout_seconds: int
    context: Mapping[str, str]
    requested_by: str


def check_options(options: Options) -> None:
    """Fail at once on a misspelt option, and not at the first tool call, hours into a run."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(
            f"Unknown option {min(unknown)!r}. "
            f"Allowed: {', '.join(sorted(Options.__optional_keys__))}."
        )


@dataclass(frozen=True)
class Ask:
    """One card. Unless it is given a key, it is a new question that no earlier answer covers."""

    title: str | None
    text: str
    kind: Kind = "permission"
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


def title_for(name: str) -> str:
    title = f"Run {name}"
    return title if len(title) <= LONGEST_TITLE else "Run a tool"


def tool_ask(name: str, *shown: object) -> Ask:
    """A permission that shows the tool's name and then, whole, each text or JSON value."""
    parts = [
        part
        if isinstance(part, str)
        else json.dumps(part, indent=2, ensure_ascii=False, default=str)
        for part in shown
    ]
    # A model can write a lone surrogate, which no request can carry except as its escape.
    text = "\n".join([name, *parts]).encode(errors="backslashreplace").decode()
    return Ask(title_for(name), text)


def too_large(text: str) -> str:
    return (
        f"It is too large to show for approval: {len(text):,} characters, and the limit is "
        f"{LONGEST_PLAN:,}. Split it into smaller parts."
    )
