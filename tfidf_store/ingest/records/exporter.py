"""Writing documents in the format that a file's name asks for: JSON Lines, a JSON array, CSV or TSV."""

import csv
import gzip
import io
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from tfidf_store.errors import InvalidInputError, StorageError
from tfidf_store.ingest import databases
from tfidf_store.ingest.paths import AnyPath, real_path
from tfidf_store.models import Document
from tfidf_store.readers.records.record_format import export_line
from tfidf_store.spreadsheets import as_cell

_OPEN_STREAM = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")
"""It may lead to a file that the shell has opened, whose earlier lines must stay."""
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_OTHER_FORMATS = ".xlsx", ".xls", ".ods", ".parquet", ".db", ".sqlite", ".xml", ".yaml", ".yml", ".zip"
_COLUMNS = "id", "title", "text"

Documents = Callable[[], Iterable[Document]]
"""Gives the same documents each time that it is called."""


def export(documents: Documents, target: AnyPath | IO[str], database: str | None) -> int:
    if not isinstance(target, str | os.PathLike):
        return _write_lines(documents(), target)
    path = real_path(target)
    if databases.is_own(path, database):
        raise InvalidInputError(f"{path} is one of the store's own files; export to another path")
    is_special = os.path.exists(target) and not os.path.isfile(target)
    is_stream = is_special or _OPEN_STREAM.fullmatch(os.fsdecode(target))
    try:
        is_binary = any(map(databases.is_binary, {path, databases.database_of(path)}))
        if is_binary and not _is_gzipped_export(path):
            raise InvalidInputError(
                f"{path} is a database, a part of one, or another binary file; export to another path"
            )
        ending = os.path.splitext(path.lower().removesuffix(".gz"))[1]
        if ending in _OTHER_FORMATS:
            raise InvalidInputError(f"export cannot write {ending}; name a .jsonl, .json, .csv or .tsv file")
        with open(target, "ab") if is_stream else _replacing(path) as file, _as_text(file, path) as text:
            if ending in _DELIMITERS:
                return _write_table(documents, text, _DELIMITERS[ending])
            return (_write_array if ending == ".json" else _write_lines)(documents(), text)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}; check its folder and the disk") from error


def _is_gzipped_export(path: str) -> bool:
    if path.lower().endswith(".gz") and not databases.is_open_database(path):
        with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as file:
            return file.read(5).startswith((b"{", b"[", "\ufeffid".encode())) or not file.tell()
    return False


@contextmanager
def _as_text(file: IO[bytes], path: str) -> Iterator[IO[str]]:
    """Write text into a file, gzipped if its name says so, and leave it open."""
    with gzip.GzipFile("", "wb", 6, file) if path.lower().endswith(".gz") else nullcontext(file) as target:
        text = io.TextIOWrapper(target, encoding="utf-8", newline="\n")
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """Write beside a file and then take its place, so that a failure spares an earlier export."""
    descriptor, draft = tempfile.mkstemp(prefix=".export-", dir=os.path.dirname(path))
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


def _write_lines(documents: Iterable[Document], stream: IO[str]) -> int:
    count = 0
    for document in documents:
        try:
            stream.write(export_line(document))
        except (AttributeError, TypeError) as error:
            raise InvalidInputError("export writes text; give a path, or a stream in text mode") from error
        count += 1
    return count


def _write_array(documents: Iterable[Document], stream: IO[str]) -> int:
    count = 0
    stream.write("[")
    for count, document in enumerate(documents, 1):
        stream.write(("\n" if count == 1 else ",\n") + export_line(document).rstrip("\n"))
    stream.write("\n]\n")
    return count


def _write_table(documents: Documents, stream: IO[str], delimiter: str) -> int:
    """Each metadata key gets a column, so the documents are gone through twice."""
    keys = list(dict.fromkeys(key for document in documents() for key in document.metadata))
    header = [*_COLUMNS, *(f"metadata.{key}" if key.lower() in _COLUMNS else key for key in keys)]
    stream.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
    table, count = csv.writer(stream, delimiter=delimiter), 0
    table.writerow(map(_cell, header))
    for each in documents():
        table.writerow(map(_cell, [each.id, each.title, each.text, *map(each.metadata.get, keys)]))
        count += 1
    return count


def _cell(value: object) -> str:
    if isinstance(value, str):
        return as_cell(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
