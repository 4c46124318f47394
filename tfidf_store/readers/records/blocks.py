"""A stream of bytes as blocks of text, decompressed and decoded in flat memory."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.encoding import BYTE_ORDER_MARK, STRAY_BYTES, detect_encoding, not_in_encoding
from tfidf_store.readers.file_text import damaged
from tfidf_store.readers.files import GZIP_SIGNATURE

MAX_RECORD_CHARACTERS = 250_000_000
MAX_EXPANSION = 200
"""How many times its size a gzipped stream may grow to, once past the size of one record."""

_HEAD_BYTES = 1 << 20  # The first block settles the encoding and the format.
_BLOCK_BYTES = 1 << 16  # The others stay in the processor's cache.


class BadRecordError(UnreadableFileError):
    """What is wrong at a line. The reader of records adds the file's name."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def record_too_large(line: int | None = None) -> BadRecordError:
    return BadRecordError(
        f"a record is too large (over {MAX_RECORD_CHARACTERS:,} characters); split it", line
    )


class CountingStream(io.RawIOBase):
    """Counts the bytes taken from a stream, and leaves closing it to its owner."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer, as a pipe may not, so that a peek sees a whole signature."""
        filled = 0
        while filled < len(buffer) and (data := self._stream.read(len(buffer) - filled)):
            buffer[filled : filled + len(data)] = data
            filled += len(data)
        self.count += filled
        return filled


def text_blocks(stream: CountingStream, encoding: str | None) -> Iterator[str]:
    """Yield non-empty blocks of text. Before an error comes all the good text, so its line can be told."""
    blocks = _byte_blocks(stream)
    head = next(blocks, b"")
    named, encoding = encoding, encoding or detect_encoding(head, whole=len(head) < _HEAD_BYTES)
    if encoding is None:
        raise UnreadableFileError("binary, not records; save it as CSV, TSV, JSON or JSON Lines")

    # A head of ASCII alone proves nothing: what follows may be in any encoding.
    is_proven_utf8 = encoding == "utf-8" and not named and not head.isascii()
    decoder = codecs.getincrementaldecoder(encoding)(STRAY_BYTES if is_proven_utf8 else "strict")
    try:
        for block in chain([head], blocks, [b""]):
            text = decoder.decode(block, final=not block)
            if text := text.removeprefix(BYTE_ORDER_MARK) if block is head else text:
                yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            good = error.object[: error.start].decode(encoding, "replace").removeprefix(BYTE_ORDER_MARK)
            yield from filter(None, [good])
        raise BadRecordError(not_in_encoding(encoding)) from error


def _byte_blocks(stream: CountingStream) -> Iterator[bytes]:
    buffered = io.BufferedReader(stream)
    is_gzipped = buffered.peek().startswith(GZIP_SIGNATURE)
    file = gzip.GzipFile(fileobj=buffered) if is_gzipped else buffered
    size = 0
    try:
        while block := file.read(_BLOCK_BYTES if size else _HEAD_BYTES):
            size += len(block)
            if size > max(MAX_RECORD_CHARACTERS, MAX_EXPANSION * stream.count):
                raise UnreadableFileError(
                    f"too large decompressed (over {MAX_EXPANSION} times its size); gunzip it first"
                )
            yield block
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged("gzip file") from error
