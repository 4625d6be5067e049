"""The forms behind Request changes and Answer, and how to read what comes back.

A `view_payload` is the `view` object of a `view_submission`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ._actions import callback_id
from ._elements import Element, mrkdwn, paragraph, plain, rich_text, small_print, text
from ._fit import label, one_line, shorten, size
from ._parts import choice_labels
from .views import Block, PromptView

_NOTES = "notes"
_ANSWER = "answer:"
_INPUT = "value"
# Slack allows a view 250 kB.
_VIEW_BYTES = 225_000
_INPUT_OVERHEAD = 1_300
_OPTION_OVERHEAD = 70
_OPTION_CHARACTERS = 75
_LABEL_CHARACTERS = 200
_MOST_BUTTONS = 10


def changes_modal(question_id: str, title: str) -> dict[str, Any]:
    field = _text_input("Say what the agent should do differently")
    blocks = [
        _input(_NOTES, "What should change?", field),
        small_print(mrkdwn("The agent gets these notes. Nothing typed here approves.")),
    ]
    return _modal(question_id, "Request changes", title, blocks)


def answer_modal(question_id: str, title: str, prompts: Sequence[PromptView]) -> dict[str, Any]:
    """One input for each prompt. An option's value is the index of its choice."""
    blocks = []
    for index, prompt in enumerate(prompts):
        blocks += _prompt(index, prompt, _VIEW_BYTES // len(prompts))
    return _modal(question_id, "Answer", title, blocks)


def read_changes(view_payload: Mapping[str, Any]) -> str:
    """The notes, as typed."""
    return str(_values(view_payload).get(_NOTES, ""))


def read_answers(view_payload: Mapping[str, Any]) -> list[str | int | list[int]]:
    """For each prompt: text, a choice's index, or several in order. A blank is `""` or `[]`."""
    values = _values(view_payload)
    count = sum(block_id.startswith(_ANSWER) for block_id in values)
    return [values.get(f"{_ANSWER}{index}", "") for index in range(count)]


def modal_errors(view_payload: Mapping[str, Any], message: str) -> dict[str, str]:
    """`message` for each blank input, as Slack's `errors`. Empty if all are filled in."""
    return {
        block_id: message
        for block_id, value in _values(view_payload).items()
        if value == [] or (isinstance(value, str) and not value.strip())
    }


def _values(view_payload: Mapping[str, Any]) -> dict[str, str | int | list[int]]:
    states = view_payload.get("state", {}).get("values", {})
    return {block_id: _value(state.get(_INPUT, {})) for block_id, state in states.items()}


def _value(state: Mapping[str, Any]) -> str | int | list[int]:
    if "selected_options" in state:
        return sorted(int(option["value"]) for option in state["selected_options"] or ())
    if option := state.get("selected_option"):
        return int(option["value"])
    return state.get("value") or ""


def _modal(question_id: str, name: str, title: str, blocks: list[Block]) -> dict[str, Any]:
    about = [rich_text(paragraph(text(one_line(title, 1_200), "bold")))] if title.strip() else []
    return {
        "type": "modal",
        "callback_id": callback_id(question_id),
        "title": plain(name),
        "submit": plain("Send"),
        "close": plain("Cancel"),
        "blocks": about + blocks,
    }


def _prompt(index: int, prompt: PromptView, room: int) -> list[Block]:
    """The input, after the prompt and choices in full if the input can't hold them."""
    question = f"{index + 1}. {prompt.text}"
    choices = choice_labels(prompt)
    option_room = (room - _INPUT_OVERHEAD) // max(len(choices), 1) - _OPTION_OVERHEAD
    options = [shorten(label(choice, _OPTION_CHARACTERS), option_room) for choice in choices]
    field = _choice_input(options, prompt.multiple) if options else _text_input("Your answer")
    caption = label(question, _LABEL_CHARACTERS)
    block = _input(f"{_ANSWER}{index}", caption, field)
    if caption == question.strip() and options == choices:
        return [block]
    whole = "\n".join([question, *(choices if options != choices else ())])
    shown = shorten(whole, min(room - size(block) - 300, 8_000))
    note = [] if shown == whole else [text("\nThe card or its attachment has all of it.", "italic")]
    return [rich_text(paragraph(text(shown), *note)), block]


def _input(block_id: str, caption: str, field: Element) -> Block:
    element = field | {"action_id": _INPUT}
    return {"type": "input", "block_id": block_id, "label": plain(caption), "element": element}


def _text_input(placeholder: str) -> Element:
    return {"type": "plain_text_input", "multiline": True, "placeholder": plain(placeholder)}


def _choice_input(labels: list[str], multiple: bool) -> Element:
    options = [{"text": plain(words), "value": str(index)} for index, words in enumerate(labels)]
    if len(options) <= _MOST_BUTTONS:
        return {"type": "checkboxes" if multiple else "radio_buttons", "options": options}
    return {"type": "multi_static_select" if multiple else "static_select", "options": options}
