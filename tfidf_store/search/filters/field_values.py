"""Reads one field of some documents from the tables, as a column."""

import json
import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from tfidf_store.database.sql import Sql, to_json
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import Column, ColumnReader
from tfidf_store.query.keys import MISSING, STRING, key_of
from tfidf_store.tables import documents, field_values
from tfidf_store.values import value_at

OWN_FOLDER = "$folder itself"
"""What `$folder` sorts by. For a filter it is a list, which also has every folder above."""

# The metadata of so many documents fits in one of SQLite's strings, however large each is.
_DOCUMENTS_PER_READ = 240


def read_column(context: Context, field: str, docs: Sequence[int]) -> Column:
    """Return a row for each of some ascending doc ids."""
    names = [field, *field.split(".")] if "." in field else [field]
    quoted = [to_json(name).encode("utf-8", "surrogatepass") for name in names]
    reader = ColumnReader(len(docs), quoted)
    if field.startswith("$"):
        for numbers in _batches(context, docs):
            reader.add_keys(_own_keys(context.sql, field, list(numbers)))
    else:
        key_in = partial(_key_in, field)
        for numbers, listed, lines in metadata_batches(context, docs):
            reader.add_rows(numbers, listed, lines, key_in)
    return reader.column()


def metadata_batches(
    context: Context, docs: Sequence[int]
) -> Iterator[tuple[Sequence[int], bytes | None, bytes]]:
    """Yield the numbers of a few documents at a time, with what `metadata_lines` says of them."""
    are_neighbours = bool(docs) and docs[-1] - docs[0] < len(docs)
    for numbers in _batches(context, docs):
        yield numbers, *field_values.metadata_lines(context.sql, numbers, are_neighbours=are_neighbours)


def decoded(lines: bytes) -> list[dict[str, Any]]:
    """Return the stored metadata of one document for each line."""
    try:
        rows: list[dict[str, Any]] = json.loads((b"[" + lines.replace(b"\n", b",") + b"]").decode())
        if not lines or (len(rows) == lines.count(b"\n") + 1 and set(map(type, rows)) == {dict}):
            return rows
    except (ValueError, RecursionError):
        pass
    raise damaged_metadata()


def damaged_metadata() -> CorruptStoreError:
    return CorruptStoreError("a document's metadata cannot be decoded")


def folders_of(id: str) -> list[str]:
    """Return the ids of the folders that hold a file, from its own upward."""
    folders = []
    while id != (parent := posixpath.dirname(id)) and parent:
        folders.append(id := parent)
    is_absolute = id.startswith("/") or (bool(folders) and len(id) == 2 and id[1] == ":")
    return folders if is_absolute else [*folders, "."]


def _batches(context: Context, docs: Sequence[int]) -> Iterator[Sequence[int]]:
    for start in range(0, len(docs), _DOCUMENTS_PER_READ):
        some, numbers_of = docs[start : start + _DOCUMENTS_PER_READ], context.snapshot.doc_ids.numbers
        first, last = numbers_of([some[0], some[-1]])
        yield range(first, last + 1) if last - first < len(some) else numbers_of(some)


def _key_in(field: str, line: bytes) -> bytes:
    if not line:
        raise damaged_metadata()
    [metadata] = decoded(line)
    found = value_at(metadata, field)
    try:
        return key_of(found[0]) if found else MISSING
    except InvalidInputError as error:
        raise damaged_metadata() from error


def _type_of(id: str) -> str:
    """A gzipped file has the type of what it holds."""
    return posixpath.splitext(id.lower().removesuffix(".gz"))[1][1:]


_OF_FILE_ID: dict[str, Callable[[str], Any]] = {
    "$folder": folders_of,
    OWN_FOLDER: lambda id: folders_of(id)[0],
    "$type": _type_of,
}


def _own_keys(sql: Sql, field: str, numbers: list[int]) -> list[bytes]:
    values: list[Any]
    if field in ("$id", "$source"):
        values = documents.field_values(sql, "id" if field == "$id" else "source", numbers)
        if not {str, type(None)}.issuperset(map(type, values)):
            raise CorruptStoreError("a document's id or source cannot be decoded")
        return [MISSING if value is None else STRING + value.encode() for value in values]
    files = field_values.files_of(sql, numbers)
    if field == "$modified":
        return [key_of(time / 10**9) if type(time) is int else MISSING for _, time in files]
    key_for = lru_cache(1)(lambda id: key_of(_OF_FILE_ID[field](id)))  # A file's chunks are neighbours.
    return [key_for(id) if type(id) is str else MISSING for id, _ in files]
