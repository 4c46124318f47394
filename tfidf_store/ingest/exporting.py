"""Writing documents as JSON Lines that `import` reads back."""

import gzip
import io
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from tfidf_store.errors import InvalidInputError, StorageError
from tfidf_store.ingest import databases
from tfidf_store.ingest.paths import AnyPath, real_path
from tfidf_store.models import Document
from tfidf_store.readers.documents import export_line

_OPEN_STREAM = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/\d+")
"""It may lead to a file that the shell has opened, whose earlier lines must stay."""


def export(documents: Iterable[Document], target: AnyPath | IO[str], database: str | None) -> int:
    if not isinstance(target, str | os.PathLike):
        return _write(documents, target)
    path = real_path(target)
    if databases.is_own(path, database):
        raise InvalidInputError(f"{path} is one of the store's own files; export to another path")
    is_special = os.path.exists(target) and not os.path.isfile(target)
    is_stream = is_special or _OPEN_STREAM.fullmatch(os.fsdecode(target))
    try:
        if any(map(databases.is_binary, {path, databases.database_of(path)})) and not _is_gzipped_json(path):
            raise InvalidInputError(
                f"{path} is a database, a part of one, or another binary file; export to another path"
            )
        with open(target, "ab") if is_stream else _replacing(path) as file, _as_text(file, path) as text:
            return _write(documents, text)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}; check its folder and the disk") from error


def _is_gzipped_json(path: str) -> bool:
    if path.lower().endswith(".gz") and not databases.is_open_database(path):
        with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as file:
            return file.read(1) in (b"{", b"")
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


def _write(documents: Iterable[Document], stream: IO[str]) -> int:
    count = 0
    for document in documents:
        try:
            stream.write(export_line(document))
        except (AttributeError, TypeError) as error:
            raise InvalidInputError("export writes text; give a path, or a stream in text mode") from error
        count += 1
    return count
