"""Filling in a modal, with the checks that Slack's client makes before it submits."""

from collections.abc import Mapping, Sequence

from plangate.sandbox.directory import Json
from plangate.sandbox.errors import SandboxError
from plangate.sandbox.surfaces import View, with_ids

Entry = str | Sequence[str] | None


def fill_in(view: View, entries: Mapping[str, Entry] | str) -> tuple[Json, dict[str, str]]:
    """The view's `state.values`, and by block id the errors that stop it being sent."""
    inputs = [block for block in with_ids(view.blocks) if block["type"] == "input"]
    if isinstance(entries, str):
        if len(inputs) != 1:
            raise SandboxError(f"This modal has {len(inputs)} inputs. Give a dict of them.")
        entries = {inputs[0]["block_id"]: entries}
    by_block = {_find_input(inputs, key): entry for key, entry in entries.items()}
    values, errors = {}, {}
    for block in inputs:
        block_id, element = block["block_id"], block["element"]
        key, value = _state(element, by_block.get(block_id, _initial(element)))
        values[block_id] = {element["action_id"]: {"type": element["type"], key: value}}
        if error := _objection(block, value):
            errors[block_id] = error
    return values, errors


def _find_input(inputs: list[Json], key: str) -> str:
    found = [b for b in inputs if b["block_id"] == key] or [
        b for b in inputs if key in (b["label"]["text"], b["element"]["action_id"])
    ]
    if len(found) != 1:
        known = {block["block_id"]: block["label"]["text"] for block in inputs}
        raise SandboxError(f"{key!r} does not name one input. Use an id or label of {known}.")
    return str(found[0]["block_id"])


def _initial(element: Json) -> Entry:
    if "initial_option" in element:
        return str(element["initial_option"]["value"])
    if "initial_options" in element:
        return [option["value"] for option in element["initial_options"]]
    return element.get("initial_value")


def _state(element: Json, entry: Entry) -> tuple[str, str | Json | list[Json] | None]:
    given = [entry] if isinstance(entry, str) else list(entry or ())
    given = [item for item in given if item]
    if element["type"] in ("checkboxes", "multi_static_select"):
        return "selected_options", [_find_option(element, item) for item in given]
    if len(given) > 1:
        raise SandboxError(f"A {element['type']} takes one value, not {given}.")
    if element["type"] == "plain_text_input":
        return "value", given[0] if given else None
    return "selected_option", _find_option(element, given[0]) if given else None


def _find_option(element: Json, wanted: str) -> Json:
    by_label: dict[str, Json] = {option["text"]["text"]: option for option in element["options"]}
    by_value: dict[str, Json] = {option["value"]: option for option in element["options"]}
    if option := by_value.get(wanted) or by_label.get(wanted):
        return option
    raise SandboxError(f"There is no option {wanted!r}. Choose from {list(by_label)}.")


def _objection(block: Json, value: str | Json | list[Json] | None) -> str | None:
    element = block["element"]
    if not value:
        return None if block.get("optional") else "Please complete this required field."
    if isinstance(value, str):
        least, most = element.get("min_length", 1), element.get("max_length", 3000)
        return None if least <= len(value) <= most else f"Enter {least} to {most} characters."
    most = element.get("max_selected_items", 100)
    return f"Choose at most {most}." if isinstance(value, list) and len(value) > most else None
