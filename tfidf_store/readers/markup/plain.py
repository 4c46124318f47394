"""Plain text and source code, which are indexed as they are written."""

import re

from tfidf_store.readers.file_text import FileText
from tfidf_store.readers.markup.headings import underlined_headings

_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")


def read_plain(text: str) -> FileText:
    return FileText(without_colours(text), has_lines=True)


def read_prose(text: str) -> FileText:
    text = without_colours(text)
    return FileText(text, has_lines=True, headings=underlined_headings(text))


def without_colours(text: str) -> str:
    """Drop a terminal's colour codes, whose ends would become part of the words after them."""
    return _COLOUR.sub("", text)
