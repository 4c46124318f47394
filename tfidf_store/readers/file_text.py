"""What every reader of a file returns."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Metadata

_LONGEST_REPEATED_TITLE = 500


class NotTextError(UnreadableFileError):
    """A picture or other binary, a special file or an empty one. In a folder, this is no failure."""


class HeadingLine(NamedTuple):
    """A heading in a text. One without words takes up no line, and only ends the sections of its level."""

    line: int
    """Counted from 0."""
    level: int
    """A heading is inside the last one before it that has a lower level."""
    words: str
    line_count: int = 1
    """It is 0 for the title in front matter, at which no chunk is cut."""


class Bookmark(NamedTuple):
    """A heading that a PDF lists apart from its text."""

    page: int
    """Counted from 0."""
    offset: int
    """About how many of the page's characters come before the place that it leads to."""
    level: int
    title: str


class FileText(NamedTuple):
    text: str
    title: str | None = None
    paged: bool = False
    """Whether form feeds in the text separate the file's pages."""
    has_lines: bool = False
    """Whether line n of the text is line n of the file."""
    metadata: Metadata = {}  # noqa: RUF012  # Shared, so never changed in place.
    """What the file says of itself, such as front matter or a mail's sender."""
    headings: tuple[HeadingLine, ...] = ()
    bookmarks: tuple[Bookmark, ...] = ()
    """They become headings too, but chunks are not cut at them."""

    def with_title(self, title: str | None) -> "FileText":
        """Set the title, and blank the first lines that only repeat it, or its words would count twice."""
        text, words = self.text, (title or "").split()
        title = " ".join(words)
        if 0 < len(title) <= _LONGEST_REPEATED_TITLE:
            repeat = r"(?<![^\n\f])" + r"\s+".join(map(re.escape, words)) + r" *(?![^\n\f])"
            text = re.sub(repeat, lambda found: re.sub(r"[^\n\f]", "", found[0]), text, count=1)
        return self._replace(text=text, title=title or None)


def joined(parts: Iterable[FileText]) -> FileText:
    """Put texts one after another, with a blank line between them."""
    texts, line = [], 0
    headings: list[HeadingLine] = []
    for part in parts:
        if part.text:
            texts.append(part.text)
            headings += [heading._replace(line=line + heading.line) for heading in part.headings]
            line += part.text.count("\n") + 2
    return FileText("\n\n".join(texts), headings=tuple(headings))


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def why_unreadable(error: OSError, path: str | None = None) -> str:
    """Given the path that was being read, it names any other file that is to blame, such as a .gitignore."""
    culprit = f"{error.filename}: " if path and error.filename not in (path, None) else ""
    return f"cannot be read ({culprit}{error.strerror or error}); check its path and permissions"


def too_large(limit: int, unit: str = "bytes") -> UnreadableFileError:
    return UnreadableFileError(f"too large (over {limit:,} {unit}); split or exclude it")


def damaged(kind: str) -> UnreadableFileError:
    return UnreadableFileError(f"a truncated or damaged {kind}; fetch or save it again")


def encrypted(kind: str) -> UnreadableFileError:
    return UnreadableFileError(f"an encrypted {kind}; save a copy that is not encrypted")
