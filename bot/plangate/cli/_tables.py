"""Lists of any length: a table on a terminal, and tab-separated lines for other programs."""

import sys
from collections.abc import Iterable, Sequence
from itertools import islice

from plangate.cli._output import one_line, tell

_ROWS_A_TABLE = 200  # A table is measured whole, so a long list is drawn as several.


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    """The first column is what people copy, so it is never wrapped."""
    lines = ([one_line(cell) for cell in row] for row in rows)
    printed = False
    while some := list(islice(lines, _ROWS_A_TABLE)):
        printed = True
        if sys.stdout.isatty():
            _draw(headings, some)
        else:
            print("\n".join("\t".join(line) for line in some))
    if not printed:
        tell(empty)


def _draw(headings: Sequence[str], lines: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, overflow="fold", no_wrap=index == 0)
    for line in lines:
        table.add_row(*map(Text, line))  # A plain string would be read as markup.
    Console().print(table)
