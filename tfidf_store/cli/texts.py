"""Text that a command reads for itself: from standard input, or from a list of words."""

import sys
from contextlib import nullcontext

import tfidf_store
from tfidf_store import UnreadableFileError

STDIN = "-"


def read_text(path: str, encoding: str | None = None) -> str:
    """Return the text of a file or a pipe, or of standard input for `-`."""
    with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as stream:
        try:
            return tfidf_store.read_text(stream, encoding=encoding)
        except UnreadableFileError as error:
            raise UnreadableFileError(f"{'stdin' if path == STDIN else path}: {error}") from error
