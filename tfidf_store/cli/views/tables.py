"""Names with figures: aligned on a terminal, and separated by tabs in a pipe."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfidf_store.cli.output import is_terminal, print_json, print_rows
from tfidf_store.cli.views.lines import DIM, GAP, NUMBER, PLAIN, columns, print_line, print_wrapped, width
from tfidf_store.wording import figure

Row = Sequence[Any]
"""A name, then numbers."""

_WIDEST_NAME = 60
_LONGEST_BAR = 24


def print_figures(headings: tuple[str, str], figures: Mapping[str, float], as_json: bool) -> None:
    if as_json:
        print_json(figures)
    else:
        print_table(headings, figures.items())


def print_table(headings: Sequence[str], rows: Iterable[Row]) -> None:
    if is_terminal():
        print_aligned(headings, list(rows))
    else:
        print_rows((name, *map(figure, numbers)) for name, *numbers in rows)


def print_aligned(headings: Sequence[str], rows: Sequence[Row], *, has_bars: bool = True) -> None:
    """Print a table with bars for its last column. Columns that do not fit go on in a table below."""
    if not rows:
        return
    cells = [list(headings), *([name, *map(figure, numbers)] for name, *numbers in rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    widths[0] = min(widths[0], _WIDEST_NAME, columns() - len(GAP) - max(widths[1:], default=0))
    blocks = _blocks(widths)
    most = max(row[-1] for row in rows) if has_bars else 0
    for block in blocks:
        if block is not blocks[0]:
            print()
        lines = [
            GAP.join(
                [padded(row[0], widths[0]), *(" " * (widths[at] - width(row[at])) + row[at] for at in block)]
            )
            for row in cells
        ]
        print_line((lines[0], DIM))
        room = min(columns() - width(lines[0]) - len(GAP), _LONGEST_BAR) if block is blocks[-1] else 0
        for line, row in zip(lines[1:], rows, strict=True):
            bar = "█" * round(room * row[-1] / most) if most > 0 else ""
            print_line((line + GAP, PLAIN), (bar, NUMBER))


def print_fields(fields: Mapping[str, str | list[str]]) -> None:
    name_width = max(map(len, fields))
    for name, values in fields.items():
        for value in [values] if isinstance(values, str) else values:
            print_wrapped((value, PLAIN), lead=(padded(name, name_width) + GAP, DIM))
            name = ""


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def _blocks(widths: list[int]) -> list[list[int]]:
    """Return the columns after the first, in groups that fit on a line beside it."""
    blocks: list[list[int]] = [[]]
    used, room = widths[0], columns()
    for at in range(1, len(widths)):
        if blocks[-1] and used + len(GAP) + widths[at] > room:
            blocks.append([])
            used = widths[0]
        blocks[-1].append(at)
        used += len(GAP) + widths[at]
    return blocks
