"""Where in its file a hit is, and the file's own lines there."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

from tfidf_store.cli.names import path_from_here

if TYPE_CHECKING:
    from tfidf_store import Hit, Passage, SourceFile

Parts = list[tuple[str, bool]]
"""A text in parts, each with whether it is a match."""

_PROSE_ENDINGS = {"", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".tex"}
_CODE_NAMES = {"Makefile", "Dockerfile", "CMakeLists.txt"}
_LONGEST_LINE = 200
_USUAL_LINES, _MOST_LINES = 3, 7


class Line(NamedTuple):
    """A line for an editor. Both numbers are 0 if the text is not made of a file's lines."""

    number: int
    column: int
    """Where its first match begins, in bytes and counting from 1, as vim and ripgrep do."""
    parts: Parts
    page: int | None = None


class Place:
    """`name` is how a user would name the hit, and `file` is the one that it came from, if any."""

    def __init__(self, hit: "Hit", name: str, file: "SourceFile | None", fields: Iterable[str]) -> None:
        self.hit, self.name, self.file, self._fields = hit, name, file, fields
        self.path = path_from_here(file) if file else hit.source or hit.id
        self._first_line = file.line if file and not file.is_imported else None
        """It is None unless the hit's text is made of the file's lines."""

    def line_of(self, passage: "Passage") -> int | None:
        """Text that was taken out of HTML or a PDF has none of the file's lines."""
        if self.file is None:
            return passage.line if passage.page is None else None
        if self._first_line is None:
            return self.file.line
        return passage.line if passage.highlights or not self._opening else self._opening[0].number

    def editor_line(self, passage: "Passage") -> Line:
        if self._first_line is None:
            number = self.line_of(passage) or 0
            return Line(number, min(number, 1), passage.snippet_parts(), passage.page)
        if not passage.highlights and self._opening:
            return self._opening[0]
        start, end = self._line_around(_anchor(passage))
        parts = self._marked(start, end) if 0 < end - start <= _LONGEST_LINE else []
        return Line(passage.line, self._column(passage.line, start, end), parts or passage.snippet_parts())

    def every_line(self) -> list[Line]:
        """Return each line of the file that has a match, in order."""
        if self._first_line is None:
            return []
        text, lines = self.hit.text, {line.number: line for line in self._opening}
        number, end = self._first_line, 0
        for at, _ in self.hit.highlights:
            if at >= end:
                number += text.count("\n", end, at)
                start, end = self._line_around(at)
                left = max(start, min(at - _LONGEST_LINE // 4, end - _LONGEST_LINE))
                right = min(end, left + _LONGEST_LINE)
                parts = [
                    ("…" * (left > start), False),
                    *self._marked(left, right),
                    ("…" * (right < end), False),
                ]
                lines[number] = Line(number, self._column(number, start, end), parts)
        return sorted(lines.values())

    def code_lines(self, passage: "Passage") -> list[Parts]:
        """Return the matching line and those after it, if they are code, whose line breaks mean something."""
        start, _ = self._line_around(_anchor(passage))
        if self._first_line is None or not self._is_code(start):
            return []
        following = (line.span() for line in re.compile(r"(?m)^.*$").finditer(self.hit.text, start))
        spans = takewhile(lambda span: span[1] - span[0] <= _LONGEST_LINE, following)
        lines = [self._marked(*span) for span in islice(spans, _MOST_LINES)]
        words = [{part.lower() for part, is_match in line if is_match} for line in lines]
        # A line is worth its room if it is one of the first, or shows a word that those before it lack.
        while len(lines) > _USUAL_LINES and words.pop() <= set().union(*words):
            lines.pop()
        while lines and not "".join(part for part, _ in lines[-1]).strip(" \t`"):
            lines.pop()
        return lines

    @cached_property
    def _opening(self) -> list[Line]:
        """The file's lines on which the title or a field matches. The hit's text lacks them."""
        if self._first_line != 1:
            return []
        marked = {"title": self.hit.title_parts()} | {key: self.hit.field_parts(key) for key in self._fields}
        words = {key: [part for part, is_match in parts if is_match] for key, parts in marked.items()}
        return sorted(
            line for key in words if words[key] for line in islice(self._holding(key, words[key]), 1)
        )

    def _holding(self, key: str, words: list[str]) -> Iterator[Line]:
        """Yield the lines that hold any of the words, from a key of the front matter on."""
        lines = self._file_lines
        has_front = bool(lines) and lines[0].removeprefix(b"\xef\xbb\xbf").rstrip() == b"---"
        front = list(takewhile(lambda line: line.rstrip() not in (b"---", b"..."), lines[1:])) * has_front
        name = key.partition(".")[0].encode()
        found = next(
            (at for at, line in enumerate(front, 1) if line.partition(b":")[0].rstrip() == name), None
        )
        if found is None and key != "title":  # A title that is not there is the opening heading.
            return
        pattern, first = rf"(?<![A-Za-z])({'|'.join(map(re.escape, words))})", found or len(front) + has_front
        for number, line in enumerate(lines[first:], first + 1):
            skipped = line.find(b":") + 1 if number - 1 == found else 0
            pieces = re.split(pattern, line[skipped:].decode(errors="replace").rstrip())
            if len(pieces) > 1:
                pieces[0] = line[:skipped].decode(errors="replace") + pieces[0]
                parts = [(piece, at % 2 == 1) for at, piece in enumerate(pieces)]
                yield Line(number, len(pieces[0].encode()) + 1, parts)

    @cached_property
    def _file_lines(self) -> list[bytes]:
        """As far as the hit goes. There are none if the file has changed."""
        try:
            if self.file and self._first_line and not self.file.change:
                with open(self.file.path, "rb") as lines:
                    return list(islice(lines, self._first_line + self.hit.text.count("\n")))
        except OSError:
            pass
        return []

    def _column(self, number: int, start: int, end: int) -> int:
        """A chunk, or a value in front matter, may begin inside a line. Only the file knows where."""
        text, written = self.hit.text, b"".join(self._file_lines[number - 1 : number])
        first, last = next(self._highlights(start, end), (start, start))
        before = len(text[start:first].encode())
        if (at := written.find(text[start : min(end, start + _LONGEST_LINE)].encode())) >= 0:
            return at + before + 1
        return max(written.find(text[first:last].encode(), before), before) + 1

    def _line_around(self, at: int) -> tuple[int, int]:
        end = self.hit.text.find("\n", at)
        return self.hit.text.rfind("\n", 0, at) + 1, len(self.hit.text) if end < 0 else end

    def _is_code(self, start: int) -> bool:
        name, text = os.path.basename(self.path).removesuffix(".gz"), self.hit.text
        if os.path.splitext(name)[1].lower() not in _PROSE_ENDINGS or name in _CODE_NAMES:
            return True
        return text.startswith("#!") or len(re.findall(r"(?m)^ *```", text[:start])) % 2 == 1

    def _highlights(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        pairs = self.hit.highlights
        near = pairs[bisect_left(pairs, (start,)) : bisect_left(pairs, (end,))]
        return (pair for pair in near if pair[1] <= end)

    def _marked(self, start: int, end: int) -> Parts:
        edges = [start, *(at for pair in self._highlights(start, end) for at in pair), end]
        return [(self.hit.text[edges[at] : edges[at + 1]], at % 2 == 1) for at in range(len(edges) - 1)]


def _anchor(passage: "Passage") -> int:
    return passage.highlights[0][0] if passage.highlights else passage.start
