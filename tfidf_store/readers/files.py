"""From a path to its text, by the reader for its format."""

import os
import stat
from typing import BinaryIO

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS
from tfidf_store.readers.encoding import BYTE_ORDER_MARK, check_encoding, detect_encoding, not_in_encoding
from tfidf_store.readers.markdown import read_markdown
from tfidf_store.readers.text import FileText, with_newlines

MAX_TEXT_FILE_BYTES = MAX_DOCUMENT_CHARACTERS

_HEAD_BYTES = 64 * 1024
_HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown", ".mdx")
_MEANT_AS_TEXT = (".txt", *_HTML, *_MARKDOWN)


class NotTextError(UnreadableFileError):
    """A picture or other binary, a special file or an empty one. In a folder, this is no failure."""


def reader_version(path: str | os.PathLike[str]) -> int:
    """Return a number that rises when a release reads files of this name differently."""
    return 1


def read_file(path: str | os.PathLike[str], *, encoding: str | None = None) -> FileText:
    """Read a text, Markdown, HTML, PDF or Word file. An error gives the reason; the caller names the file."""
    check_encoding(encoding)
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, socket or device"
            raise NotTextError(f"{kind}; give a regular file")
        with open(path, "rb") as file:
            return _read(file, os.path.basename(path).lower(), encoding)
    except OSError as error:
        reason = error.strerror or error
        raise UnreadableFileError(f"cannot be read ({reason}); check its path and permissions") from error


def _read(file: BinaryIO, name: str, encoding: str | None) -> FileText:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if not head:
        raise NotTextError("empty; add it once it holds text")
    if name.startswith("~$") and name.endswith(".docx"):
        raise NotTextError("the lock file of an open Word document; add the document itself")

    if name.endswith(".pdf") or head.startswith(b"%PDF-"):
        from tfidf_store.readers.pdf import read_pdf

        return read_pdf(file)
    if name.endswith(".docx"):
        from tfidf_store.readers.docx import read_docx

        return read_docx(file)

    text = _decode(file, head, name, encoding)
    if name.endswith(_HTML):
        from tfidf_store.readers.html import read_html

        return read_html(text)
    return read_markdown(text) if name.endswith(_MARKDOWN) else FileText(text, has_lines=True)


def _decode(file: BinaryIO, head: bytes, name: str, encoding: str | None) -> str:
    # The head is judged first, so that a film is neither read whole nor called too large.
    if _is_binary(head, encoding):
        raise _binary_error(name)
    if os.fstat(file.fileno()).st_size > MAX_TEXT_FILE_BYTES:
        raise UnreadableFileError(f"too large (over {MAX_TEXT_FILE_BYTES:,} bytes); split or exclude it")

    data = file.read()
    encoding = encoding or detect_encoding(data)
    if encoding is None:
        raise _binary_error(name)
    try:
        return with_newlines(data.decode(encoding).removeprefix(BYTE_ORDER_MARK))
    except UnicodeError as error:
        raise UnreadableFileError(not_in_encoding(encoding)) from error


def _is_binary(head: bytes, encoding: str | None) -> bool:
    if encoding and "\0" not in head.decode(encoding, "ignore"):
        return False
    return detect_encoding(head, whole=False) is None


def _binary_error(name: str) -> UnreadableFileError:
    if name.endswith(_MEANT_AS_TEXT):
        return UnreadableFileError("binary, though named as text; exclude it, or give its --encoding")
    return NotTextError("binary; convert it to text, HTML, PDF or .docx to search it")
