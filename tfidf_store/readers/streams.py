"""The plain text of a stream, such as standard input."""

from typing import IO

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.encoding import check_encoding, decode
from tfidf_store.readers.files import MAX_TEXT_FILE_BYTES
from tfidf_store.readers.text import too_large


def read_text(stream: IO[bytes], *, encoding: str | None = None) -> str:
    """Return a binary stream's text, in the encoding that is given or else detected."""
    check_encoding(encoding)
    data = stream.read(MAX_TEXT_FILE_BYTES + 1)
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise too_large(MAX_TEXT_FILE_BYTES)
    text = decode(data, encoding)
    if text is None:
        raise UnreadableFileError("binary; give plain text")
    return text
