"""Streaming the records of a JSON Lines, JSON, CSV or TSV file as documents."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import chain
from typing import IO, Any

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Document
from tfidf_store.readers.encoding import check_encoding
from tfidf_store.readers.file_text import why_unreadable
from tfidf_store.readers.records.blocks import BadRecordError, CountingStream, text_blocks
from tfidf_store.readers.records.column_types import CellReader, Conventions, cell_readers
from tfidf_store.readers.records.fields import FieldRoles, RolesByFields
from tfidf_store.readers.records.json_rows import json_rows
from tfidf_store.readers.records.record_format import to_document
from tfidf_store.readers.records.table_rows import read_table

_JSON_NAME = re.compile(r"\.(?:json|jsonl|ndjson)(?:\.gz)?$", re.IGNORECASE)
_JSON_START = re.compile(r"\s*+(?:\[\s*+)?(?:\{|\]|\Z)")

_Rows = Iterator[tuple[int, dict[str, Any]]]


class RecordReader:
    """The documents in a file or a seekable binary stream, gzipped or not.

    `name` is their source, and what messages call the file. `id`, `text` and `title` name fields.
    `decimal` and `dates` settle the columns of a table whose numbers or dates are ambiguous.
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
        decimal: str | None = None,
        dates: str | None = None,
    ) -> None:
        self._conventions = Conventions(decimal, dates)
        self._conventions.check()
        check_encoding(encoding)
        self.name = name or (os.fspath(file) if isinstance(file, str | os.PathLike) else "stdin")
        self.line = 0
        """The line in this file of the latest record. An exported document's own `line` is another."""
        self.total_bytes: int | None = None
        """The size of the file, known once reading has begun, unless it is a pipe."""
        self._file, self._encoding = file, encoding
        self._roles = RolesByFields(id, [text] if isinstance(text, str) else text or [], title)
        self._stream: CountingStream | None = None

    @property
    def bytes_read(self) -> int:
        """How much of the file has been read, counted before decompression as `total_bytes` is."""
        return self._stream.count if self._stream else 0

    def __iter__(self) -> Iterator[Document]:
        name, roles = self.name, self._roles
        with self._reading() as file:
            rows, columns = self._rows(file)
            for number, (self.line, record) in enumerate(rows, start=1):
                document = to_document(record, roles[tuple(record)], name, self.line, columns)
                if not document.id:
                    document.id = f"{name}#{number}"
                yield document

    def as_written(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each record's text, and all its fields as the file has them."""
        with self._reading() as file:
            rows, _ = self._rows(file, is_typed=False)
            for self.line, record in rows:
                text_alone = FieldRoles(None, None, self._roles[tuple(record)].text, [])
                yield to_document(record, text_alone, self.name, self.line, None).text, record

    @contextmanager
    def _reading(self) -> Iterator[IO[bytes]]:
        """Open the file, and name it in every error."""
        name = self.name
        try:
            with self._open() as file:
                self.total_bytes = _size(file)
                yield file
            self._roles.check_names()
        except BadRecordError as error:
            raise UnreadableFileError(f"{name}, line {error.line or self.line or 1}: {error}") from None
        except UnreadableFileError as error:
            raise UnreadableFileError(f"{name}: {error}") from None
        except OSError as error:
            raise UnreadableFileError(f"{name}: {why_unreadable(error)}") from error

    def _rows(self, file: IO[bytes], is_typed: bool = True) -> tuple[_Rows, dict[str, CellReader] | None]:
        """A table is read twice: its last row may be the one that shows how a column writes its dates."""
        start, roles = file.tell() if is_typed else 0, self._roles
        head, blocks = self._blocks(file)
        if _JSON_NAME.search(self.name) or _JSON_START.match(head):
            return json_rows(blocks), None
        names, delimiter, rows = read_table(head, blocks, roles.text_keys)
        if not (is_typed and (metadata := roles.metadata_keys(names))):
            return rows, {}
        columns = cell_readers(rows, metadata, self._conventions, delimiter)
        file.seek(start)
        return read_table(*self._blocks(file), roles.text_keys).rows, columns

    def _blocks(self, file: IO[bytes]) -> tuple[str, Iterator[str]]:
        """Return the first block of text, and all of them."""
        self._stream = CountingStream(file)
        blocks = text_blocks(self._stream, self._encoding)
        head = next(blocks, "")
        return head, chain([head], blocks)

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if isinstance(self._file, str | os.PathLike):
            return open(self._file, "rb")
        return nullcontext(self._file)


def read_records(
    stream: IO[bytes], *, text: str | Sequence[str] | None = None, encoding: str | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the text and the fields of each record that `import_records` would find. Cells stay strings."""
    name = getattr(stream, "name", None)
    reader = RecordReader(stream, name=name if isinstance(name, str) else None, text=text, encoding=encoding)
    return reader.as_written()


def _size(file: IO[bytes]) -> int | None:
    with suppress(OSError):
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_size
    return None
