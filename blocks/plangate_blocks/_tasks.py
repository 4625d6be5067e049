"""Where a task stands: on a card, as a message of its own, and in answer to a command."""

from ._actions import retry_buttons
from ._elements import (
    NAME_BYTES,
    Element,
    date,
    escape,
    header,
    link,
    paragraph,
    person,
    rich_text,
    text,
)
from ._fit import label, one_line, shorten
from ._parts import HEADER_CHARACTERS
from .views import Block, Message, TaskView

_ICONS = {
    "waiting": "⏸️",
    "needs-you": "🔔",
    "working": "⚙️",
    "ready": "📦",
    "landed": "✅",
    "ended": "⏹️",
}
_RETRIES = {"continue": "Continue", "start_over": "Start over"}
_HINT_BYTES = 5_000


def task_message(view: TaskView) -> Message:
    """A task's first message, when that is not a card."""
    return _message(view, [])


def task_detail(view: TaskView) -> Message:
    """One task, for `/plangate status THREAD`."""
    turns = [text(f" · turn {view.turns}")] if view.turns else []
    return _message(view, turns + thread_link(view))


def _message(view: TaskView, more: list[Element]) -> Message:
    title = view.title.strip() or view.thread_id
    blocks = [
        header(label(title, HEADER_CHARACTERS)),
        *standing(view, _HINT_BYTES),
        rich_text(paragraph(*origin(view, 800), *more)),
    ]
    return Message(escape(f"{state(view)[1]}: {one_line(title, 200)}"), blocks)


def state(view: TaskView) -> tuple[str, str]:
    """An icon, and the stance's label or else the last outcome."""
    if view.stance:
        return _ICONS[view.stance.kind], shorten(view.stance.label, 160)
    return "📋", shorten(view.last_outcome or "Nothing reported yet", 160)


def standing(
    view: TaskView, hint_room: int, lead: str = "", *, is_open_card: bool = False
) -> list[Block]:
    """The stance with its hint, and Continue and Start over or who pressed one."""
    icon, words = state(view)
    line = [text(f"{icon} {lead}"), text(words, "bold")]
    if view.stance and view.stance.hint:
        line.append(text("\n" + shorten(view.stance.hint, hint_room)))
    if view.has_open and not is_open_card:
        line.append(text("\nThe open card is in the task's thread.", "bold"))
    if view.retried:
        who, choice = view.retried
        line += [text("\n"), person(who), text(f" chose {_RETRIES[choice]}.")]
    blocks = [rich_text(paragraph(*line))]
    if view.retry:
        blocks.append(retry_buttons(view.retry))
    return blocks


def origin(view: TaskView, id_room: int) -> list[Element]:
    return [
        text(one_line(view.thread_id, id_room), "code"),
        text(f" · {one_line(view.agent, NAME_BYTES)} · updated "),
        date(view.updated_at),
    ]


def thread_link(view: TaskView) -> list[Element]:
    return [text(" · "), link(view.url, "Open thread")] if view.url else []
