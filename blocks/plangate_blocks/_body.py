"""Shares a card's room among what the agent wrote, and names what must be attached."""

import json
from functools import lru_cache
from typing import NamedTuple

from ._elements import mrkdwn, small_print
from ._fit import first_lines, size, to_json
from ._parts import Part, Written, parts
from .views import Block

# The rest of a message is kept for what changes: approvals, the outcome and the task's stance.
_ROOM = 5_200
_PLAIN_ROOM = 1_200
_PREVIEW_BYTES = 2_500
_SHORTEST_PREVIEW = 40
# The parser's time goes by lines, and more than these are not read on a card anyway.
_MAX_LINES = 200
_CACHED_CHARACTERS = 20_000


class Body(NamedTuple):
    blocks: list[Block]
    size: int
    left_out: tuple[Part, ...]
    """The parts that are not shown whole."""


def body(written: Written, *, plain: bool) -> Body:
    """Fresh blocks on every call, so a caller may change them."""
    lay_out = _lay_out_cached if _length(written) <= _CACHED_CHARACTERS else _lay_out
    encoded, left_out = lay_out(written, plain)
    return Body(json.loads(encoded), len(encoded.encode()), left_out)


def _length(written: Written) -> int:
    texts = [written.title, written.plan, written.previous_plan, written.requested_by]
    for group in (*written.context, *((p.text, *p.choices) for p in written.prompts)):
        texts += group
    return sum(len(text) for text in texts if text)


def _lay_out(written: Written, plain: bool) -> tuple[str, tuple[Part, ...]]:
    found = [part._replace(draw_better=None) if plain else part for part in parts(written)]
    room = _PLAIN_ROOM if plain else _ROOM
    drawn: dict[str, list[Block]] = {}
    # Short parts go first, since none of them is worth an attachment; then the main one.
    for part in sorted(found, key=lambda p: (len(p.text) > 200, not p.is_main, len(p.text))):
        if blocks := _whole(part, room):
            drawn[part.name] = blocks
            room -= size(blocks)
    left_out = tuple(part for part in found if part.name not in drawn)
    for part in left_out:
        drawn[part.name] = _preview(part, min(room // len(left_out), _PREVIEW_BYTES))
    return to_json([block for part in found for block in drawn[part.name]]), left_out


_lay_out_cached = lru_cache(maxsize=128)(_lay_out)


def _whole(part: Part, room: int) -> list[Block]:
    """The best drawing of all the part's text that fits, if any does."""
    if len(part.text) > room or part.text.count("\n") >= _MAX_LINES:
        return []
    for draw in (part.draw_better, part.draw):
        if draw and size(blocks := draw(part.text)) <= room:
            return blocks
    return []


def _preview(part: Part, room: int) -> list[Block]:
    cut = small_print(mrkdwn(f"✂️ Only the start of the {part.name} is shown:"))
    length = room // 2
    while length >= _SHORTEST_PREVIEW:
        lines = first_lines(part.text, length).split("\n")[:30]
        blocks = [cut, *(part.draw_better or part.draw)("\n".join(lines) + "…")]
        if size(blocks) <= room:
            return blocks
        length //= 2
    return []
