"""Plain text and source code, which are indexed as they are written."""

from tfidf_store.readers.headings import underlined_headings
from tfidf_store.readers.text import FileText


def read_plain(text: str) -> FileText:
    return FileText(text, has_lines=True)


def read_prose(text: str) -> FileText:
    return FileText(text, has_lines=True, headings=underlined_headings(text))
