"""Text that a command reads for itself: from standard input, or from a list of words."""

import sys
from typing import BinaryIO

from tfidf_store import UnreadableFileError

STDIN = "-"


def read_text(path: str, encoding: str | None = None) -> str:
    """Return the text of a file or a pipe, or of standard input for `-`."""
    if path == STDIN:
        return _decoded(sys.stdin.buffer, "stdin", encoding)
    with open(path, "rb") as file:
        return _decoded(file, path, encoding)


def _decoded(stream: BinaryIO, name: str, encoding: str | None) -> str:
    from tfidf_store.readers.encoding import check_encoding, decode
    from tfidf_store.readers.files import MAX_TEXT_FILE_BYTES

    check_encoding(encoding)
    data = stream.read(MAX_TEXT_FILE_BYTES + 1)
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise UnreadableFileError(f"{name}: too large (over {MAX_TEXT_FILE_BYTES:,} bytes); split it")
    try:
        text = decode(data, encoding)
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{name}: {error}") from error
    if text is None:
        raise UnreadableFileError(f"{name}: binary; give plain text")
    return text
