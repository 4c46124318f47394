"""From a path to its text, by the reader for its format."""

import importlib
import io
import os
import re
import stat
from collections.abc import Callable
from functools import cache
from typing import IO, NamedTuple

from tfidf_store import forks
from tfidf_store.errors import MissingExtraError, UnreadableFileError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS
from tfidf_store.readers.encoding import check_encoding, decode, detect_encoding
from tfidf_store.readers.file_text import (
    FileText,
    NotTextError,
    damaged,
    too_large,
    why_unreadable,
    with_newlines,
)
from tfidf_store.readers.superscripts import with_marks_apart

MAX_TEXT_FILE_BYTES = MAX_DOCUMENT_CHARACTERS
GZIP_SIGNATURE = b"\x1f\x8b"

_HEAD_BYTES = 64 * 1024
_OFFICE_SIGNATURE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|(?:\xef\xbb\xbf)?\s*\{\\rtf")
_HEADERS = re.compile(rb"(?:From (?![0-9a-f]{40} ).*\n)?(?:[\w-]++:.*\n(?:[ \t].*\n)*+)++\r?\n")
_MAILERS_HEADERS = (b"message-id", b"mime-version", b"received", b"return-path")
_IMPORTING = forks.Lock(delays_fork=True)


class _Format(NamedTuple):
    module: str
    function: str
    version: int
    """Raise it whenever the reader's output changes, so that the next sync reads those files again."""
    endings: str = ""


_TEXT = _Format("markup.plain", "read_plain", 2)
_PROSE = _Format("markup.plain", "read_prose", 2, "txt rst")
_MARKDOWN = _Format("markup.markdown", "read_markdown", 2, "md markdown mdx")
_HTML = _Format("markup.html", "read_html", 2, "html htm xhtml")
_SVG = _Format("markup.html", "read_svg", 2, "svg svgz")
_SUBTITLES = _Format("markup.subtitles", "read_subtitles", 2, "srt vtt sbv")
_SUBSTATION = _Format("markup.subtitles", "read_substation", 2, "ass ssa")
_NOTEBOOK = _Format("markup.notebook", "read_notebook", 2, "ipynb")
_MAIL = _Format("markup.mail", "read_mail", 2, "eml mbox")
_SAVED_PAGE = _Format("markup.mail", "read_saved_page", 2, "mht mhtml")
_PDF = _Format("pdf.pages", "read_pdf", 2, "pdf")
_OFFICE = _Format(
    "office.formats",
    "read_office",
    2,
    "doc docx docm dot dotx dotm ppt pptx pptm pps ppsx ppsm pot potx potm"
    " xls xlsx xlsm xlsb xlt xltx xltm odt ott ods ots odp otp rtf epub",
)
_BY_ENDING = {
    ending: format
    for format in (
        *(_PROSE, _MARKDOWN, _HTML, _SVG, _SUBTITLES, _SUBSTATION),
        *(_NOTEBOOK, _MAIL, _SAVED_PAGE, _PDF, _OFFICE),
    )
    for ending in format.endings.split()
}
_BINARIES = {
    ending: f"binary, {advice}"
    for advice, endings in {
        "a picture; any text in it needs OCR first": "png jpg jpeg gif webp heic avif tif tiff bmp ico psd",
        "sound or video, with no text to search": "mp3 m4a wav flac ogg opus mp4 mov mkv webm avi",
        "an archive; unpack it to search its files": "zip tar tgz bz2 xz zst 7z rar jar whl deb rpm",
        "a database; export its rows as CSV or JSON, and import them": "db sqlite sqlite3 parquet",
        "a program or font, with no text to search": "so o dll exe dylib pyc class wasm ttf otf woff woff2",
    }.items()
    for ending in endings.split()
}


def reader_version(path: str | os.PathLike[str]) -> int:
    """Return a number that rises when a release reads files of this name differently."""
    return _BY_ENDING.get(_ending(path), _TEXT).version


def read_file(path: str | os.PathLike[str], *, encoding: str | None = None) -> FileText:
    """Read a file of any format that we know. An error gives the reason; the caller names the file."""
    check_encoding(encoding)
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, socket or device"
            raise NotTextError(f"{kind}; give a regular file")
        ending = _ending(path)
        if os.path.basename(path).startswith("~$") and _BY_ENDING.get(ending) is _OFFICE:
            raise NotTextError("the lock file of an open Office document; add the document itself")
        with open(path, "rb") as file:
            read = _read_gzipped if file.peek().startswith(GZIP_SIGNATURE) else _read
            found = read(file, ending, encoding)
    except OSError as error:
        raise UnreadableFileError(why_unreadable(error)) from error
    return found._replace(
        text=with_marks_apart(found.text),
        title=found.title and with_marks_apart(found.title),
        headings=tuple(heading._replace(words=with_marks_apart(heading.words)) for heading in found.headings),
    )


def _ending(path: str | os.PathLike[str]) -> str:
    _, dot, ending = os.fspath(path).lower().removesuffix(".gz").rpartition(".")
    return ending if dot else ""


def _read(file: IO[bytes], ending: str, encoding: str | None) -> FileText:
    format = _format(file.read(_HEAD_BYTES), ending, encoding)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if format in (_PDF, _OFFICE):
        return _reader(format)(file)
    if size > MAX_TEXT_FILE_BYTES:
        raise too_large(MAX_TEXT_FILE_BYTES)
    if format in (_MAIL, _SAVED_PAGE):
        return _reader(format)(file)
    text = decode(file.read(), encoding)
    if text is None:
        raise _binary_error(ending)
    if "\r" in text and "\n" in text.strip():  # As for grep, a lone CR, as in a log, ends no line.
        text = text.replace("\r\n", "\n").replace("\r", " ")
    return _reader(format)(with_newlines(text))


def _read_gzipped(file: IO[bytes], ending: str, encoding: str | None) -> FileText:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=file) as inner:
            _format(inner.read(_HEAD_BYTES), ending, encoding)  # An archive is turned down unread.
            inner.seek(0)
            data = inner.read(MAX_TEXT_FILE_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise damaged("gzip file") from None
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise too_large(MAX_TEXT_FILE_BYTES, "bytes decompressed")
    return _read(io.BytesIO(data), ending, encoding)


def _format(head: bytes, ending: str, encoding: str | None) -> _Format:
    """Judge by the first bytes, so that a film is neither read whole nor called too large."""
    format = _BY_ENDING.get(ending, _TEXT)
    if not head:
        raise NotTextError("empty; add it once it holds text")
    if format is _PDF or head.startswith(b"%PDF-"):
        return _PDF
    if format in (_MAIL, _SAVED_PAGE):  # Each part of a mail names its own encoding.
        return format
    if format is _TEXT and ending not in ("patch", "diff") and _is_mail(head):
        return _MAIL  # Maildir's files and most mailboxes have no ending.
    if ending in ("dot", "pot") and not _OFFICE_SIGNATURE.match(head):
        format = _TEXT  # Graphviz and gettext use these endings too.
    if format is _OFFICE and (_OFFICE_SIGNATURE.match(head) or ending not in ("doc", "xls", "rtf")):
        return _OFFICE
    if _is_binary(head, encoding):
        raise _binary_error(ending)
    if format is _OFFICE:  # Programs save web pages and plain text under these three endings.
        if b"mime-version" in _header_names(head):
            return _SAVED_PAGE
        return _HTML if b"<html" in head.lower() or b"<table" in head.lower() else _TEXT
    return format


def _is_mail(head: bytes) -> bool:
    names = _header_names(head)
    return b"from" in names and (head.startswith(b"From ") or not names.isdisjoint(_MAILERS_HEADERS))


def _header_names(head: bytes) -> set[bytes]:
    """Return the names in the block of headers that a file opens with, unless it is a patch of git's."""
    block = _HEADERS.match(head)
    return {line.partition(b":")[0] for line in block[0].lower().split(b"\n")} if block else set()


@cache
def _reader(format: _Format) -> Callable[..., FileText]:
    try:
        with _IMPORTING:
            module = importlib.import_module(f"{__package__}.{format.module}")
    except ImportError as error:
        if format is _OFFICE:
            raise MissingExtraError("reading Office, OpenDocument, RTF and EPUB files", "office") from error
        raise
    reader: Callable[..., FileText] = getattr(module, format.function)
    return reader


def _is_binary(head: bytes, encoding: str | None) -> bool:
    if encoding and "\0" not in head.decode(encoding, "ignore"):
        return False
    return detect_encoding(head, whole=False) is None


def _binary_error(ending: str) -> UnreadableFileError:
    if _BY_ENDING.get(ending) is _OFFICE:
        return damaged("document")
    if ending in _BY_ENDING:
        return UnreadableFileError("binary, though named as text; exclude it, or give its `encoding=`")
    return NotTextError(
        _BINARIES.get(ending, "binary, in no format that we read; if it holds text, export that")
    )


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
