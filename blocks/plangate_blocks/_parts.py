"""The parts of a card that the agent wrote, and the ways to draw each."""

from collections.abc import Callable
from typing import NamedTuple

from ._diff import diff
from ._elements import Element, code, paragraph, plain, quote, rich_text, small_print, text
from ._fit import label, size
from ._inline import linked
from ._markdown import markdown
from .views import Block, PromptView

HEADER_CHARACTERS = 150
# The most that every option can hold in a modal of 20 prompts with 100 choices each.
SHORT_CHOICE_BYTES = 30

Drawing = Callable[[str], list[Block]]


class Written(NamedTuple):
    """All that a card's attachments may depend on. None of it changes once the card is posted."""

    kind: str
    title: str
    plan: str
    previous_plan: str | None
    prompts: tuple[PromptView, ...]
    context: tuple[tuple[str, str], ...]
    requested_by: str | None
    gate: tuple[str, str] | None


class Part(NamedTuple):
    name: str
    text: str
    draw: Drawing
    """Draws the text, or any start of it."""
    draw_better: Drawing | None = None
    """The same, at a higher cost in bytes. A plain card does without."""
    is_main: bool = False


def parts(written: Written) -> list[Part]:
    """In the order in which they are read."""
    found = []
    if label(written.title, HEADER_CHARACTERS) != " ".join(written.title.split()):
        found.append(Part("title", written.title, _as_text))
    if written.gate:
        found.append(_gate(*written.gate))
    if written.previous_plan is not None:
        found.append(_changes(written.previous_plan, written.plan))
    if written.prompts:
        found.append(_prompts(written.prompts))
    if written.plan and written.kind == "permission":
        found.append(Part("command", written.plan, _as_code, is_main=True))
    elif written.plan:
        found.append(Part("plan", written.plan, _as_text, markdown, is_main=True))
    if written.context:
        found.append(_context(written.context))
    if written.requested_by:
        claim = f"The agent says this was requested by {written.requested_by}"
        found.append(Part("requester", claim, _as_text, _as_small_print))
    return found


def choice_labels(prompt: PromptView) -> list[str]:
    """Long choices are numbered, so that one shortened in the modal can be found on the card."""
    if all(size(choice) <= SHORT_CHOICE_BYTES and choice.strip() for choice in prompt.choices):
        return list(prompt.choices)
    return [f"({number}) {choice}" for number, choice in enumerate(prompt.choices, 1)]


def _as_text(content: str) -> list[Block]:
    return [rich_text(paragraph(text(content)))]


def _as_code(content: str) -> list[Block]:
    return [rich_text(code(content))]


def _as_small_print(content: str) -> list[Block]:
    return [small_print(plain(content))] if len(content) < 500 else _as_text(content)


def _gate(rule: str, claim: str) -> Part:
    entries = [("Rule that fired: ", rule), ("The agent's own claim: ", claim)]
    return _entries("gate", entries, is_main=False)


def _changes(previous: str, current: str) -> Part:
    changes = diff(previous, current)
    if not changes.text:
        return Part("changes", "Nothing visible changed since the previous plan.", _as_text)

    def draw(content: str) -> list[Block]:
        counts = text(f" ({changes.added:,} added, {changes.removed:,} removed)")
        heading = paragraph(text("Changed lines", "bold"), counts)
        return [rich_text(heading, code(content), paragraph(text("The plan now", "bold")))]

    return Part("changes", changes.text, draw)


def _prompts(prompts: tuple[PromptView, ...]) -> Part:
    entries = []
    for number, prompt in enumerate(prompts, 1):
        choices = "".join(f"\n    • {choice}" for choice in choice_labels(prompt))
        hint = " (one or more)" if prompt.multiple and prompt.choices else ""
        entries.append((f"{number}. {prompt.text}", hint + choices))
    return _entries("questions", entries, is_main=True)


def _context(context: tuple[tuple[str, str], ...]) -> Part:
    return _entries("context", [(f"{key}: ", value) for key, value in context], is_main=False)


def _entries(name: str, entries: list[tuple[str, str]], *, is_main: bool) -> Part:
    """Lines that each open with a bold lead."""
    whole = "\n".join(lead + rest for lead, rest in entries)

    def draw_better(content: str) -> list[Block]:
        if content != whole:
            return _as_text(content)
        elements: list[Element] = []
        for number, (lead, rest) in enumerate(entries, 1):
            line_end = "\n" if number < len(entries) else ""
            elements += [text(lead, "bold"), *linked(rest + line_end)]
        return [rich_text(paragraph(*elements) if is_main else quote(*elements))]

    return Part(name, whole, _as_text, draw_better, is_main)
