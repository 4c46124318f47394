"""Styled lines that fit the terminal. Importing rich for these would take longer than a search does."""

import os
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from tfidf_store.cli.output import is_terminal, is_unicode, safe

PLAIN, BOLD, DIM, NAME, NUMBER, MATCH = "", "1", "2", "36", "32", "1;33"
"""Styles, as the parameters of their escape sequences."""

Span = tuple[str, str]
"""A text, which may be anyone's, and its style."""

_WIDEST_PROSE = 110
_NEVER_FIRST = " 。，、；：！？）」』"
_IN_ASCII = str.maketrans({"…": "...", "×": "*", "√": "sqrt", "²": "^2", "█": "#"})


def columns() -> int:
    """Return the room on a line. A pipe has no end of it."""
    return shutil.get_terminal_size().columns if is_terminal() else sys.maxsize


def shown(text: str) -> str:
    """Return text as it will be printed."""
    return safe(text if is_unicode() else text.translate(_IN_ASCII))


def width(text: str) -> int:
    """Return how many columns a text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def print_line(*spans: Span) -> None:
    has_colour = is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    parts = [
        f"\x1b[{style}m{shown(text)}\x1b[0m" if style and has_colour else shown(text) for text, style in spans
    ]
    print("".join(parts).rstrip(" "))


def print_wrapped(*spans: Span, lead: Span = ("", PLAIN)) -> None:
    """Print text after a lead, going on below it on a terminal."""
    if not is_terminal():
        print_line(lead, *spans)
        return
    characters = [(character, style) for text, style in spans for character in shown(text)]
    indent = width(lead[0])
    room = max(min(columns(), _WIDEST_PROSE) - indent, 2)
    for line in _lines("".join(character for character, _ in characters), room):
        runs = groupby(characters[line], itemgetter(1))
        print_line(lead, *(("".join(character for character, _ in run), style) for style, run in runs))
        lead = " " * indent, PLAIN


def _lines(text: str, room: int) -> Iterator[slice]:
    start = 0
    while start < len(text):
        end = _line_end(text, start, room)
        yield slice(start, start + len(text[start:end].rstrip(" ")))
        start = end


def _line_end(text: str, start: int, room: int) -> int:
    """Break after a space or before a wide character; inside a word only if it fills the line."""
    last_break = used = 0
    for place in range(start, len(text)):
        character = text[place]
        cells = _character_width(character)
        if place > start and character not in _NEVER_FIRST and (text[place - 1] == " " or cells == 2):
            last_break = place
        used += cells
        if used > room and character != " ":
            return last_break or place
    return len(text)


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
