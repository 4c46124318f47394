"""Streaming the records of a JSON Lines, JSON, CSV or TSV file as documents."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain
from typing import IO

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Document
from tfidf_store.readers.blocks import BadRecordError, CountingStream, text_blocks
from tfidf_store.readers.documents import to_document
from tfidf_store.readers.encoding import check_encoding
from tfidf_store.readers.fields import Layouts
from tfidf_store.readers.json_rows import json_rows
from tfidf_store.readers.table_rows import table_rows

_JSON_NAME = re.compile(r"\.(?:json|jsonl|ndjson)(?:\.gz)?$", re.IGNORECASE)
_JSON_START = re.compile(r"\s*+(?:\[\s*+)?(?:\{|\]|\Z)")


class RecordReader:
    """The documents in a file or binary stream, gzipped or not.

    `name` is their source, and what messages call the file. `id`, `text` and `title` name fields.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | IO[bytes],
        *,
        name: str | None = None,
        id: str | None = None,
        text: str | Sequence[str] | None = None,
        title: str | None = None,
        encoding: str | None = None,
    ) -> None:
        check_encoding(encoding)
        self.name = name or (os.fspath(file) if isinstance(file, str | os.PathLike) else "stdin")
        self.line = 0
        """The line in this file of the latest record. An exported document's own `line` is another."""
        self.total_bytes: int | None = None
        """The size of the file, known once reading has begun, unless it is a pipe."""
        self._file, self._encoding = file, encoding
        self._layouts = Layouts(id, [text] if isinstance(text, str) else text or [], title)
        self._stream: CountingStream | None = None

    @property
    def bytes_read(self) -> int:
        """How much of the file has been read, counted before decompression as `total_bytes` is."""
        return self._stream.count if self._stream else 0

    def __iter__(self) -> Iterator[Document]:
        name, layouts = self.name, self._layouts
        try:
            with self._open() as file:
                self.total_bytes, self._stream = _size(file), CountingStream(file)
                blocks = text_blocks(self._stream, self._encoding)
                head = next(blocks, "")
                in_table = not (_JSON_NAME.search(name) or _JSON_START.match(head))
                blocks = chain([head], blocks)
                rows = table_rows(head, blocks, layouts.text_keys) if in_table else json_rows(blocks)
                for number, (self.line, record) in enumerate(rows, start=1):
                    document = to_document(record, layouts[tuple(record)], name, self.line, in_table)
                    if not document.id:
                        document.id = f"{name}#{number}"
                    yield document
            layouts.check_names()
        except BadRecordError as error:
            raise UnreadableFileError(f"{name}, line {error.line or self.line or 1}: {error}") from None
        except UnreadableFileError as error:
            raise UnreadableFileError(f"{name}: {error}") from None
        except OSError as error:
            reason = f"cannot be read ({error.strerror or error}); check its path and permissions"
            raise UnreadableFileError(f"{name}: {reason}") from error

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if isinstance(self._file, str | os.PathLike):
            return open(self._file, "rb")
        return nullcontext(self._file)


def _size(file: IO[bytes]) -> int | None:
    with suppress(OSError):
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_size
    return None
