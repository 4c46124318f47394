"""Where in its file a hit is, and the file's own lines there."""

import os
import re
from functools import cached_property
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from tfidf_store.cli.names import path_from_here

if TYPE_CHECKING:
    from tfidf_store import Hit, SourceFile

Parts = list[tuple[str, bool]]
"""A text in parts, each with whether it is a match."""

_PROSE_ENDINGS = {"", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".tex"}
_CODE_NAMES = {"Makefile", "Dockerfile", "CMakeLists.txt"}
_LONGEST_LINE = 200
_USUAL_LINES, _MOST_LINES = 3, 7


class Place:
    """`name` is how a user would name the hit, and `file` is the one that it came from, if any."""

    def __init__(self, hit: "Hit", name: str, file: "SourceFile | None") -> None:
        self.hit, self.name, self.file = hit, name, file
        self.path = path_from_here(file) if file else hit.source or hit.id

    @cached_property
    def line(self) -> int | None:
        """The line of the best match. Text that was taken out of HTML or a PDF has none of the file's."""
        if self.file is None:
            return self.hit.line if self.hit.page is None else None
        return self.file.line if self.file.line is None or self.file.is_imported else self.hit.line

    @property
    def column(self) -> int:
        """Where the line's first match begins, in bytes and counting from 1, as vim and ripgrep do."""
        if not (self.file and self._span):
            return 0 if self.line is None else 1
        start, end = self._span
        first = next((at for at, _ in self.hit.highlights if start <= at < end), start)
        beginning = self.hit.text[start : min(end, start + _LONGEST_LINE)]
        before = 0 if self.file.change else _offset_in_line(self.file.path, self.hit.line, beginning)
        return before + len(self.hit.text[start:first].encode()) + 1

    def own_line(self) -> Parts | None:
        """Return the file's line, unless it is too long to read."""
        return self._marked(*self._span) if self._span and self._is_short(*self._span) else None

    def code_lines(self) -> list[Parts]:
        """Return the matching line and those after it, if they are code, whose line breaks mean something."""
        if not (self._span and self._is_code(self._span[0])):
            return []
        following = re.compile(r"(?m)^.*$").finditer(self.hit.text, self._span[0])
        spans = takewhile(lambda span: self._is_short(*span), (line.span() for line in following))
        lines = [self._marked(*span) for span in islice(spans, _MOST_LINES)]
        words = [{part.lower() for part, is_match in line if is_match} for line in lines]
        # A line is worth its room if it is one of the first, or shows a word that those before it lack.
        while len(lines) > _USUAL_LINES and words.pop() <= set().union(*words):
            lines.pop()
        while lines and not "".join(part for part, _ in lines[-1]).strip(" \t`"):
            lines.pop()
        return lines

    @cached_property
    def _span(self) -> tuple[int, int] | None:
        """Where `line` begins and ends in the hit's text."""
        if self.file is None or self.file.line is None or self.file.is_imported:
            return None
        text = self.hit.text
        start = len(text) - len(text.split("\n", self.hit.line - self.file.line)[-1])
        end = text.find("\n", start)
        return start, len(text) if end < 0 else end

    def _is_short(self, start: int, end: int) -> bool:
        return end - start <= _LONGEST_LINE

    def _is_code(self, start: int) -> bool:
        name, text = os.path.basename(self.path).removesuffix(".gz"), self.hit.text
        if os.path.splitext(name)[1].lower() not in _PROSE_ENDINGS or name in _CODE_NAMES:
            return True
        return text.startswith("#!") or len(re.findall(r"(?m)^ *```", text[:start])) % 2 == 1

    def _marked(self, start: int, end: int) -> Parts:
        inside = [at for pair in self.hit.highlights if start <= pair[0] and pair[1] <= end for at in pair]
        edges = [start, *inside, end]
        return [(self.hit.text[edges[at] : edges[at + 1]], at % 2 == 1) for at in range(len(edges) - 1)]


def _offset_in_line(path: str, line: int, beginning: str) -> int:
    """A chunk, or a value in front matter, may begin inside a line. Only the file knows where."""
    try:
        with open(path, "rb") as lines:
            return max(next(islice(lines, line - 1, None), b"").find(beginning.encode()), 0)
    except OSError:
        return 0
