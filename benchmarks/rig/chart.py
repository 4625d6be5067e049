"""A chart of each figure against its goal, as plain SVG."""

import math
from collections.abc import Iterator
from html import escape

from benchmarks.rig.figures import TIMES, Figure, amount

_WIDTH, _TOP, _ROW = 980, 64, 22
_LABELS_END, _GOAL_X, _FIGURES_X = 420, 596, 770
_DOUBLING, _DOUBLINGS = 38, 4
_MET, _MISSED, _GRID, _INK = "#2b7bba", "#d1542c", "#e2e2e2", "#222"


def draw(figures: list[Figure]) -> str:
    shown = [figure for figure in figures if figure.met is not None]
    bottom = _TOP + _ROW * len(shown)
    size = f'width="{_WIDTH}" height="{bottom + 12}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {_WIDTH} {bottom + 12}" '
        f'role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{_INK}">',
        "<title>How far each figure is from its goal</title>",
        f'<rect {size} fill="white"/>',
        *_axis(bottom),
        *(part for index, figure in enumerate(shown) for part in _row(figure, _TOP + index * _ROW)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _doublings(figure: Figure) -> float:
    """How often the figure could halve or double and still meet its goal. Below 0 it misses."""
    more, less = (
        (figure.at_most, figure.value)
        if figure.at_least is None
        else (figure.value, figure.at_least)
    )
    assert more is not None
    if more == less:
        return 0
    if min(more, less) <= 0:
        return math.copysign(_DOUBLINGS, more - less)
    return max(-_DOUBLINGS, min(_DOUBLINGS, math.log2(more / less)))


def _axis(bottom: int) -> Iterator[str]:
    yield _text(_GOAL_X - 14, 26, "worse than the goal", "end", _MISSED)
    yield _text(_GOAL_X + 14, 26, "better than the goal", "start", _MET)
    for step in range(-_DOUBLINGS, _DOUBLINGS + 1):
        x = _GOAL_X + step * _DOUBLING
        label = f"{2 ** abs(step)}{TIMES}{'+' * (abs(step) == _DOUBLINGS)}" if step else "goal"
        yield _text(x, _TOP - 14, label, "middle")
        yield f'<path d="M{x} {_TOP - 8}V{bottom}" stroke="{_GRID if step else _INK}"/>'


def _row(figure: Figure, y: int) -> Iterator[str]:
    length, colour = _doublings(figure) * _DOUBLING, _MET if figure.met else _MISSED
    bar = f'x="{_GOAL_X + min(length, 0):.1f}" width="{max(abs(length), 3):.1f}"'
    yield _text(_LABELS_END, y + 15, figure.measure, "end")
    yield f'<rect {bar} y="{y + 4}" height="14" fill="{colour}"/>'
    words = f"{amount(figure.value, figure.unit)}; goal {figure.goal}"
    yield _text(_FIGURES_X, y + 15, words, "start", _INK if figure.met else _MISSED)


def _text(x: int, y: int, words: str, anchor: str, colour: str = _INK) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
