"""Importing one file of records, all or nothing."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from tfidf_store import validation
from tfidf_store.collection import Collection
from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.ingest import databases, home
from tfidf_store.ingest.chunks import chunks
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import AnyPath, Paths, real_path, span_of
from tfidf_store.models import Document, Progress
from tfidf_store.readers.records.frames import Frame, frame_lines
from tfidf_store.readers.records.reader import RecordReader
from tfidf_store.tables import documents, origins, ownership
from tfidf_store.tables.documents import Batch
from tfidf_store.writing.writer import Writer, writing

_COPY_BYTES = 1 << 20


class Fields(NamedTuple):
    """Which fields play each part, and how a table's ambiguous cells are meant."""

    id: str | None
    text: str | Sequence[str] | None
    title: str | None
    decimal: str | None = None
    dates: str | None = None


def import_records(
    collection: Collection,
    source: AnyPath | IO[bytes] | Frame,
    fields: Fields,
    options: Options,
    replace: bool,
    progress: Progress | None,
) -> int:
    with collection.tables() as sql:
        named = [real_path(source)] if isinstance(source, str | os.PathLike) else []
        paths = home.settled(sql, collection.file, named) if named else Paths(None)
    texts, metadata = [fields.text] if isinstance(fields.text, str) else fields.text, options.metadata or {}
    chosen = [fields.id, texts, metadata] if isinstance(source, Frame) else metadata
    choices = json.dumps(chosen, sort_keys=True, default=repr).encode() if chosen else b""
    with _identified(source, paths, collection.file, choices) as (name, file):
        reader = RecordReader(file, name=name, encoding=options.encoding, **fields._asdict())
        kept = f"Nothing from {name} was kept"
        try:
            with collection.transaction() as sql:
                if isinstance(file, str):
                    home.save(sql, paths, collection.file)
                with writing(sql, collection.state) as writer:
                    count = _Import(writer, reader, options, replace).run(isinstance(file, str), progress)
                kept = f"{name} was being committed, and was kept whole or not at all"
        except KeyboardInterrupt as error:
            error.add_note(f"{kept}; import it again.")
            raise
    return count


@contextmanager
def _identified(
    source: AnyPath | IO[bytes] | Frame, paths: Paths, database: str | None, choices: bytes
) -> Iterator[tuple[str, str | IO[bytes]]]:
    """Yield the id of what is imported, and the way to read it.

    A stream or a frame is named after its content, so it is copied to its end first. That also keeps a slow
    pipe from holding the write lock. With other `choices`, the same content is another source.
    """
    if isinstance(source, list | tuple | dict):
        raise InvalidInputError(
            f"cannot import a {type(source).__name__}; give a path, a stream or a data frame, or use add_many"
        )
    if not isinstance(source, Frame) and not hasattr(source, "read"):
        path = real_path(source)
        if databases.is_own(path, database):
            raise InvalidInputError(f"{path} is one of the store's own files; import an export instead")
        if databases.is_open_database(path):
            raise UnreadableFileError(
                f"{path} is empty, or a database that is in use; import a file of records"
            )
        if not Path(source).is_fifo():
            yield paths.id_of(path), path
            return
    try:
        with tempfile.TemporaryFile() as copy:
            if isinstance(source, Frame):
                name = "frame:" + _copy(frame_lines(source), copy, choices)
            elif isinstance(source, str | os.PathLike):
                with open(source, "rb") as pipe:
                    name = "stdin:" + _copy(_blocks(pipe), copy, choices)
            else:
                name = "stdin:" + _copy(_blocks(source), copy, choices)
            yield name, copy
    except OSError as error:
        raise UnreadableFileError(
            f"cannot copy the stream to a temporary file ({error.strerror or error}); import it from a file"
        ) from error


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(_COPY_BYTES):
        if isinstance(block, str):
            raise InvalidInputError("the stream gives text; open it in binary mode, or pass its .buffer")
        yield block


def _copy(blocks: Iterable[bytes], copy: IO[bytes], salt: bytes) -> str:
    """Return a short digest of what was copied."""
    digest = hashlib.sha256(salt)
    for block in blocks:
        digest.update(block)
        copy.write(block)
    copy.seek(0)
    return digest.hexdigest()[:12]


class _Import:
    """Repeated ids are found through the store, so memory does not grow with the file."""

    def __init__(self, writer: Writer, reader: RecordReader, options: Options, replace: bool) -> None:
        self._writer, self._reader, self._options, self._replace = writer, reader, options, replace
        name, sql = reader.name, writer.sql
        read_as_text = origins.read_from(sql, [span_of(name)])
        self._earlier = sorted({*origins.imported(sql, [name]), *read_as_text})
        writer.remove(self._earlier)
        self._first = writer.next_number
        self._lines: list[int] = []
        """The line in the file of each record of the batch."""

    def run(self, is_file: bool, progress: Progress | None) -> int:
        name, count = self._reader.name, self._add_all(progress)
        if self._earlier and not count:
            raise UnreadableFileError(
                f"{name} has no records now, so its earlier ones stay; remove it if they should go"
            )
        origins.save_import(
            self._writer.sql, name, range(self._first, self._writer.next_number), is_file=is_file
        )
        return count

    def _add_all(self, progress: Progress | None) -> int:
        count = 0
        for batch in self._batches():
            if not self._replace:
                self._refuse_repeats(batch.ids)
            try:
                if self._options.chunk is None:
                    self._add(batch)
                else:
                    self._add_in_chunks(batch, self._options.chunk)
            except ownership.ChunkIdError as error:
                raise InvalidInputError(f"{self._reader.name}: {error}") from error
            count += len(batch.ids)
            self._lines.clear()
            if progress:
                progress(self._reader.bytes_read, self._reader.total_bytes)
        return count

    def _batches(self) -> Iterator[Batch]:
        try:
            yield from validation.batches(self._records())
        except InvalidInputError as error:
            raise UnreadableFileError(f"{self._reader.name}, line {self._reader.line}: {error}") from error

    def _records(self) -> Iterator[Document]:
        reader, metadata = self._reader, self._options.metadata
        for record in reader:
            self._lines.append(reader.line)
            if metadata:
                record.metadata |= metadata
            yield record

    def _add(self, batch: Batch) -> None:
        def refuse(replaced: list[int]) -> None:
            self._refuse_taken(replaced[0], batch.ids)

        self._writer.add(batch, before_replacing=None if self._replace else refuse)

    def _add_in_chunks(self, batch: Batch, words: int) -> None:
        """A record is the source of its chunks, and their lines count from the start of its text."""
        records = {record.id: record for record in batch.documents()}
        parts = []
        for record in records.values():
            record.line = None
            parts += chunks(record, words, overlap=self._options.overlap or 0)
        replaced = ownership.replaced_by(self._writer.sql, batch)
        if replaced and not self._replace:
            self._refuse_taken(replaced[0], batch.ids)
        self._writer.remove(replaced)
        for chunked in validation.batches(parts):
            self._writer.add(chunked)

    def _refuse_repeats(self, ids: list[str]) -> None:
        lines: dict[str, int] = {}
        for id, line in zip(ids, self._lines, strict=True) if len(set(ids)) < len(ids) else ():
            if id in lines:
                raise self._clash(id, line, f"is also at line {lines[id]}")
            lines[id] = line

    def _refuse_taken(self, number: int, ids: list[str]) -> None:
        sql = self._writer.sql
        [holder] = (documents.as_document(row, "", {}) for row in documents.rows(sql, [number]))
        if number < self._first:
            owner = origins.importer(sql, number) or holder.source
            fault = f"belongs to {owner or 'a document that was added on its own'}"
        elif holder.source == self._reader.name:
            fault = f"is also at line {holder.line}"
        else:
            fault = "is also on an earlier line"
        lines = dict(zip(ids, self._lines, strict=True))
        id = next(name for name in (holder.id, holder.source) if name in lines)
        raise self._clash(id, lines[id], fault)

    def _clash(self, id: str, line: int, fault: str) -> InvalidInputError:
        return InvalidInputError(
            f"{self._reader.name}, line {line}: the id {id!r:.200} {fault};"
            " name another field with `id=`, or use `replace=True` to keep the later record"
        )
