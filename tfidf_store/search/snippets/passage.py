"""A stretch of a text with its matches, on one line or as the text has it."""

import re
from itertools import pairwise
from typing import NamedTuple, TypeAlias

ELLIPSIS = "…"

_SPACES = re.compile(r"\s+")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\f]")
_LINE_START = re.compile(r"(?:\A|(?<=[\n\r\f]))[^\n\r\f]*+\Z")
_LINE_END = re.compile(r"[\n\r\f]|\Z")
_LONGEST_ADDITION = 80

Parts: TypeAlias = list[tuple[str, bool]]
"""Pieces of text in order, each with whether it is a match."""


class Passage(NamedTuple):
    text: str
    start: int
    end: int
    marked: list[tuple[int, int]]
    anchor: int
    """Where in the text the first match is, or the passage itself if there is none."""

    def parts(self) -> Parts:
        return _alternating(self._pieces(self.start, self.end))

    def on_one_line(self) -> Parts:
        text, pieces = self.text, [_SPACES.sub(" ", piece) for piece in self._pieces(self.start, self.end)]
        pieces[0] = (ELLIPSIS if _has_words(text, 0, self.start) else "") + pieces[0].lstrip()
        pieces[-1] = pieces[-1].rstrip() + (ELLIPSIS if _has_words(text, self.end, len(text)) else "")
        return _alternating(pieces)

    def lines(self) -> list[Parts]:
        """The first and last line are made whole, unless they are long. Only those get an ellipsis."""
        text, limit = self.text, self.end + _LONGEST_ADDITION
        first = _LINE_START.search(text, max(self.start - _LONGEST_ADDITION, 0), self.start)
        last = _LINE_END.search(text, self.end, limit)
        is_whole = last is not None and last.start() < limit
        pieces = self._pieces(
            first.start() if first else self.start, last.start() if last and is_whole else self.end
        )
        pieces[0] = ("" if first else ELLIPSIS) + pieces[0]
        pieces[-1] = pieces[-1].rstrip() + ("" if is_whole else ELLIPSIS)
        lines: list[Parts] = [[]]
        for piece, is_match in _alternating(pieces):
            for number, part in enumerate(_LINE_BREAK.split(piece)):
                if number and lines[0]:
                    lines.append([])
                if part:
                    lines[-1].append((part, is_match))
        return lines if lines[0] else []

    def _pieces(self, start: int, end: int) -> list[str]:
        edges = [start, *(edge for pair in self.marked for edge in pair), end]
        return [self.text[left:right] for left, right in pairwise(edges)]


def _alternating(pieces: list[str]) -> Parts:
    return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]


def _has_words(text: str, start: int, end: int) -> bool:
    spaces = _SPACES.match(text, start, end)
    return (spaces.end() if spaces else start) < end
