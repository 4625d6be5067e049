"""Markdown tables: a parser rule that keeps every cell, and Slack's table block."""

from markdown_it.rules_block import StateBlock, table

from ._elements import Element, paragraph, rich_text
from ._inline import inline
from .views import Block

_MAX_ROWS = 100
_MAX_COLUMNS = 20


def table_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a table as one token that holds its source.

    The stock rule drops the cells of a row that is too long, and pads short rows without bound.
    """
    if not table(state, start, end, True):
        return False
    if not silent:
        line = start + 2
        while line < end and state.sCount[line] >= state.blkIndent and _has_pipe(state, line):
            line += 1
        state.push("table", "table", 0).content = state.getLines(
            start, line, state.blkIndent, False
        )
        state.line = line
    return True


def _has_pipe(state: StateBlock, line: int) -> bool:
    return "|" in state.src[state.bMarks[line] : state.eMarks[line]]


def table_block(source: str) -> Block | None:
    """Slack's table, or None if one could not hold exactly what was written."""
    head, ruler, *body = (_cells(line) for line in source.split("\n"))
    if "\\|" in source or len(body) >= _MAX_ROWS or len(head) > _MAX_COLUMNS:
        return None
    if any(len(row) != len(head) for row in (ruler, *body)):
        return None
    rows = [[_cell(cell, "bold") for cell in head], *([_cell(cell) for cell in r] for r in body)]
    settings = [{"align": _alignment(cell), "is_wrapped": True} for cell in ruler]
    return {"type": "table", "column_settings": settings, "rows": rows}


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _cell(source: str, *styles: str) -> Element:
    elements = inline(source, *styles)
    if all(element.keys() == {"type", "text"} for element in elements):
        return {"type": "raw_text", "text": source or " "}
    return rich_text(paragraph(*elements))


def _alignment(ruler: str) -> str:
    if not ruler.endswith(":"):
        return "left"
    return "center" if ruler.startswith(":") else "right"
