"""What every reader of a file returns."""

import re
from typing import NamedTuple

from tfidf_store.models import Metadata

_LONGEST_REPEATED_TITLE = 500


class Heading(NamedTuple):
    """Where a heading lies in a text."""

    start: int
    end: int
    level: int
    """A heading is inside the last one before it that has a lower level."""
    words: str


class FileText(NamedTuple):
    text: str
    title: str | None = None
    paged: bool = False
    """Whether form feeds in the text separate the file's pages."""
    has_lines: bool = False
    """Whether line n of the text is line n of the file."""
    metadata: Metadata = {}  # noqa: RUF012  # Shared, so never changed in place.
    """What the file says of itself, such as front matter or a mail's sender."""
    headings: tuple[Heading, ...] = ()


def split_title(text: str, title: str | None) -> tuple[str, str | None]:
    """Tidy a title, and blank the first lines of the text that only repeat it, or it would count twice."""
    words = (title or "").split()
    title = " ".join(words)
    if 0 < len(title) <= _LONGEST_REPEATED_TITLE:
        repeat = r"(?<![^\n\f])" + r"\s+".join(map(re.escape, words)) + r" *(?![^\n\f])"
        text = re.sub(repeat, lambda found: re.sub(r"[^\n\f]", "", found[0]), text, count=1)
    return text, title or None


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
