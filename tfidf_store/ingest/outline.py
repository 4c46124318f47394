"""A text's sections, and the headings that each is under."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from tfidf_store.readers.file_text import HeadingLine
from tfidf_store.readers.places import line_starts

_SEPARATOR = " › "
_MOST_HEADINGS = 4
_MOST_HEADING_CHARACTERS = 80
_VISIBLE = re.compile(r"\S")


class _Section(NamedTuple):
    start: int
    heading_end: int
    path: tuple[HeadingLine, ...]
    """Its heading and those that it is inside, the outermost first."""


class Outline:
    """Headings with no text between them open one section together, so none is left without its text."""

    def __init__(self, text: str, headings: Sequence[HeadingLine]) -> None:
        self._length = len(text)
        self._sections = sections = [_Section(0, 0, ())]
        lines = line_starts(text) if headings else []
        for heading in headings:
            if heading.words and not heading.line_count:
                continue
            start, end, last = lines[heading.line], lines[heading.line + heading.line_count], sections[-1]
            path = tuple(outer for outer in last.path if outer.level < heading.level)
            if heading.words:
                path = (*path, heading)[-_MOST_HEADINGS:]
            if not _VISIBLE.search(text, last.heading_end, start):
                start = sections.pop().start
            sections.append(_Section(start, end, path))
        if len(sections) > 1 and not _VISIBLE.search(text, sections[-1].start):
            sections.pop()  # A title's line is blank, as the title was taken out of the text.
        self._starts = [section.start for section in sections]

    def starts_section(self, offset: int) -> bool:
        return self.section_start(offset) == offset

    def section_start(self, offset: int) -> int:
        return self._starts[self._index(offset)]

    def heading_end(self, offset: int) -> int:
        """Return the end of the heading that the offset is in, or else the offset."""
        return max(offset, self._sections[self._index(offset)].heading_end)

    def section_end(self, offset: int) -> int:
        following = self._index(offset) + 1
        return self._starts[following] if following < len(self._starts) else self._length

    def title(self, title: str | None, start: int, end: int) -> str | None:
        """Return the document's title, followed by the headings that all of a span is under."""
        first, *others = self._sections[self._index(start) : max(1, bisect_left(self._starts, end))]
        shared = [h.words for h in first.path if all(h in section.path for section in others)]
        # A page's title is often its top heading, with the name of the site after it.
        new = [_shortened(words) for words in shared if not _repeats(title or "", words)]
        return _SEPARATOR.join([title, *new] if title else new) if new else title

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1


def _shortened(words: str) -> str:
    if len(words) <= _MOST_HEADING_CHARACTERS:
        return words
    return words[:_MOST_HEADING_CHARACTERS].rsplit(" ", 1)[0] + "…"


def _repeats(title: str, heading: str) -> bool:
    return title == heading or title.startswith(tuple(f"{heading} {dash} " for dash in "-–—|"))
