"""Buttons, and the ids that come back when one is pressed."""

from enum import StrEnum

from ._elements import Element
from .views import Block

_PREFIX = "plangate:"


class Action(StrEnum):
    """A button's `action_id`."""

    APPROVE = "approve"
    REQUEST_CHANGES = "request_changes"
    ABANDON = "abandon"
    ANSWER = "answer"
    ABANDON_TASK = "abandon_task"
    CONTINUE = "continue"
    START_OVER = "start_over"


_LABELS = {action: action.replace("_", " ").capitalize() for action in Action}


def callback_id(question_id: str) -> str:
    """The `callback_id` of a question's modals, and the `block_id` of its buttons."""
    return _PREFIX + question_id


def question_id_of(callback_id: str) -> str | None:
    """The question that a callback id names, or None if it is not one of Plangate's."""
    if not callback_id.startswith(_PREFIX):
        return None
    return callback_id.removeprefix(_PREFIX) or None


def question_buttons(question_id: str, *actions: Action) -> Block:
    return _buttons(callback_id(question_id), question_id, actions)


def retry_buttons(value: str) -> Block:
    return _buttons("plangate-retry", value, (Action.CONTINUE, Action.START_OVER))


def _buttons(block_id: str, value: str, actions: tuple[Action, ...]) -> Block:
    elements = [_button(action, value) for action in actions]
    return {"type": "actions", "block_id": block_id, "elements": elements}


def _button(action: Action, value: str) -> Element:
    button: Element = {
        "type": "button",
        "action_id": action.value,
        "text": _words(_LABELS[action]),
        "value": value,
    }
    if action in (Action.APPROVE, Action.ANSWER):
        button["style"] = "primary"
    elif action in (Action.ABANDON, Action.ABANDON_TASK):
        button["style"] = "danger"
        button["confirm"] = {
            "title": _words("Abandon this task?"),
            "text": _words("This ends the whole task for good. The agent can't ask again in it."),
            "confirm": _words("Abandon"),
            "deny": _words("Keep it"),
            "style": "danger",
        }
    return button


def _words(words: str) -> Element:
    return {"type": "plain_text", "text": words}
