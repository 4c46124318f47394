"""Names with figures: aligned on a terminal, and separated by tabs in a pipe."""

from collections.abc import Collection, Mapping

from tfidf_store.cli.output import is_terminal, print_json, print_rows
from tfidf_store.cli.views.lines import DIM, NUMBER, PLAIN, columns, print_line, print_wrapped, shown, width
from tfidf_store.cli.views.numbers import figure

GAP = "  "

_WIDEST_NAME = 40
_LONGEST_BAR = 24


def print_figures(headings: tuple[str, str], figures: Mapping[str, float], as_json: bool) -> None:
    if as_json:
        print_json(figures)
    else:
        print_table(headings, figures.items())


def print_table(headings: tuple[str, str], rows: Collection[tuple[str, float]]) -> None:
    if not is_terminal():
        print_rows((name, figure(number)) for name, number in rows)
        return
    if not rows:
        return
    most = max(number for _, number in rows)
    figure_width = max(len(headings[1]), *(len(figure(number)) for _, number in rows))
    name_width = max(len(headings[0]), *(width(shown(name)) for name, _ in rows))
    room = columns() - figure_width - 2 * len(GAP)
    name_width = min(name_width, _WIDEST_NAME, room)
    print_line((padded(headings[0], name_width) + GAP + headings[1].rjust(figure_width), DIM))
    for name, number in rows:
        cells = padded(name, name_width) + GAP + figure(number).rjust(figure_width) + GAP
        print_line((cells, PLAIN), (bar(number, most, room - name_width), NUMBER))


def print_fields(fields: Mapping[str, str]) -> None:
    name_width = max(map(len, fields))
    for name, value in fields.items():
        print_wrapped((value, PLAIN), lead=(padded(name, name_width) + GAP, DIM))


def padded(text: str, cells: int) -> str:
    text = shown(text)
    return text + " " * (cells - width(text))


def bar(number: float, most: float, room: int) -> str:
    return "█" * round(min(room, _LONGEST_BAR) * number / most) if most > 0 else ""
