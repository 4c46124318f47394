"""Writing documents as JSON Lines that `import` reads back."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from tfidf_store.errors import InvalidInputError, StorageError
from tfidf_store.ingest import databases
from tfidf_store.ingest.paths import AnyPath, real_path
from tfidf_store.models import Document
from tfidf_store.readers.documents import export_line


def export(documents: Iterable[Document], target: AnyPath | IO[str], database: str | None) -> int:
    if not isinstance(target, str | os.PathLike):
        return _write(documents, target)
    path = real_path(target)
    if databases.is_own(path, database):
        raise InvalidInputError(f"{path} is one of the store's own files; export to another path")
    is_special = os.path.exists(target) and not os.path.isfile(target)
    try:
        if databases.is_binary(path) or databases.is_binary(databases.database_of(path)):
            raise InvalidInputError(
                f"{path} is a database, a part of one, or another binary file; export to another path"
            )
        with open(target, "w", encoding="utf-8") if is_special else _replacing(path) as file:
            return _write(documents, file)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}; check its folder and the disk") from error


@contextmanager
def _replacing(path: str) -> Iterator[IO[str]]:
    """Write beside a file and then take its place, so that a failure spares an earlier export."""
    descriptor, draft = tempfile.mkstemp(prefix=".export-", dir=os.path.dirname(path))
    try:
        with open(descriptor, "w", encoding="utf-8", newline="\n") as file:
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
