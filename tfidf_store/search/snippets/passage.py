"""A stretch of a hit's text with its matches, and where it stands in its source."""

import re
from itertools import pairwise
from typing import Any, TypeAlias

from tfidf_store.kernel import ELLIPSIS, marked_html, one_line
from tfidf_store.models import PAGE_BREAK, Document

_LINE_BREAK = re.compile(r"\r\n|[\n\r\f]")
_LINE_START = re.compile(r"(?:\A|(?<=[\n\r\f]))[^\n\r\f]*+\Z")
_LINE_END = re.compile(r"[\n\r\f]|\Z")
_LONGEST_ADDITION = 80

Parts: TypeAlias = list[tuple[str, bool]]
"""Pieces of text in order, each with whether it is a match."""


class Passage:
    """`text` is `hit.text[start:end]`. Its line, page and heading are those of its first match."""

    __slots__ = ("_anchor", "_document", "_marks", "end", "heading", "start")

    def __init__(
        self, document: Document, start: int, end: int, marks: list[int], anchor: int, heading: str | None
    ) -> None:
        self.start, self.end, self.heading = start, end, heading
        self._document, self._marks, self._anchor = document, marks, anchor

    @property
    def text(self) -> str:
        return self._document.text[self.start : self.end]

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """The range in the hit's text of each of its matches."""
        return as_ranges(self._marks)

    @property
    def line(self) -> int:
        """The line of the source, counting from 1."""
        text, stop = self._document.text, self._anchor
        breaks = text.count("\n", 0, stop) + text.count("\r", 0, stop) - text.count("\r\n", 0, stop)
        return (self._document.line or 1) + breaks

    @property
    def page(self) -> int | None:
        """The page, if the source has pages."""
        first = self._document.page
        return None if first is None else first + self._document.text.count(PAGE_BREAK, 0, self._anchor)

    @property
    def snippet(self) -> str:
        """The passage as plain text on one line, with … where it was cut."""
        return "".join(self._on_one_line())

    def parts(self) -> Parts:
        """Return `text` in parts, each with whether it is a match."""
        return as_parts(pieces(self._document.text, self.start, self.end, self._marks))

    def snippet_parts(self) -> Parts:
        """Return the snippet in parts, each with whether it is a match."""
        return as_parts(self._on_one_line())

    def snippet_html(self) -> str:
        """Return the snippet with the document's text escaped, and each match in a `<mark>` element."""
        return marked_html(self._on_one_line())

    def snippet_lines(self) -> list[Parts]:
        """Return the parts line by line. The first and last line are made whole, unless they are long."""
        text, limit = self._document.text, self.end + _LONGEST_ADDITION
        first = _LINE_START.search(text, max(self.start - _LONGEST_ADDITION, 0), self.start)
        last = _LINE_END.search(text, self.end, limit)
        is_whole = last is not None and last.start() < limit
        start, end = first.start() if first else self.start, last.start() if last and is_whole else self.end
        cut = pieces(text, start, end, self._marks)
        cut[0] = ("" if first else ELLIPSIS) + cut[0]
        cut[-1] = cut[-1].rstrip() + ("" if is_whole else ELLIPSIS)
        lines: list[Parts] = [[]]
        for piece, is_match in as_parts(cut):
            for number, part in enumerate(_LINE_BREAK.split(piece)):
                if number and lines[0]:
                    lines.append([])
                if part:
                    lines[-1].append((part, is_match))
        return lines if lines[0] else []

    def to_dict(self) -> dict[str, Any]:
        """Return every field, ready for JSON."""
        fields = "text", "start", "end", "line", "page", "heading", "snippet", "highlights"
        return {field: getattr(self, field) for field in fields}

    def __repr__(self) -> str:
        return f"Passage(start={self.start}, end={self.end}, text={self.text!r:.60})"

    def _on_one_line(self) -> list[str]:
        return one_line(self._document.text, self.start, self.end, self._marks)


def pieces(text: str, start: int, end: int, marks: list[int]) -> list[str]:
    """Cut a stretch into pieces that are by turns plain text and a match."""
    return [text[left:right] for left, right in pairwise([start, *marks, end])]


def as_parts(pieces: list[str]) -> Parts:
    return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]


def as_ranges(marks: list[int]) -> list[tuple[int, int]]:
    return list(zip(marks[::2], marks[1::2], strict=True))
