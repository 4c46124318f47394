"""Styled lines that fit the terminal. Output to a pipe needs neither, and does without importing rich."""

import os
import shutil
import sys

from tfidf_store.cli.output import is_terminal, is_unicode, safe

PLAIN, BOLD, DIM, NAME, NUMBER, MATCH, WARNING = "", "bold", "dim", "cyan", "green", "bold yellow", "red"
GAP = "  "

Span = tuple[str, str]
"""A text, which may be anyone's, and its style."""

_WIDEST_PROSE = 110
_IN_ASCII = str.maketrans({"…": "...", "×": "*", "√": "sqrt", "²": "^2", "█": "#", "›": ">", "°": " degrees"})


def columns() -> int:
    """Return the room on a line. A pipe has no end of it."""
    return shutil.get_terminal_size().columns if is_terminal() else sys.maxsize


def line_width() -> int:
    """Return the width at which text is wrapped."""
    return min(columns(), _WIDEST_PROSE) if is_terminal() else sys.maxsize


def shown(text: str) -> str:
    """Return text as it will be printed."""
    return safe(text if is_unicode() else text.translate(_IN_ASCII))


def width(text: str) -> int:
    """Return how many columns a text takes."""
    if (text := shown(text)).isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_line(*spans: Span) -> None:
    parts = [shown(text) for text, _ in spans]
    if is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        from rich.style import Style

        parts = [Style.parse(style).render(part) for part, (_, style) in zip(parts, spans, strict=True)]
    print("".join(parts).rstrip(" "))


def print_wrapped(*spans: Span, lead: Span = ("", PLAIN)) -> None:
    """Print text after a lead, going on below it on a terminal."""
    indent = width(lead[0])
    room = max(line_width() - indent, 2)
    if not is_terminal() or sum(width(text) for text, _ in spans) <= room:
        print_line(lead, *spans)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for line in Text.assemble(*((shown(text), style) for text, style in spans)).wrap(console, room):
        line.rstrip()
        print_line(lead, *((part.text, str(part.style or PLAIN)) for part in line.render(console)))
        lead = " " * indent, PLAIN
