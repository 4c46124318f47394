"""Documents and their metadata."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple

from tfidf_store.database.sql import Row, Sql, column_of
from tfidf_store.errors import CorruptStoreError, DocumentNotFoundError
from tfidf_store.models import Document, Metadata
from tfidf_store.tables import checksums, headings
from tfidf_store.tables.compiled import documents as statements
from tfidf_store.tables.inserts import insert_rows

Field = Literal["id", "source", "name", "original", "metadata", "set_keys", "whole"]
"""The "whole" of a chunk is its source, and that of any other document is its own id.

The "set_keys" of a file's document are the keys of its metadata that were set or removed by hand.
"""

_FIELDS = {
    "id": statements.IDS,
    "source": statements.SOURCES,
    "name": statements.NAMES,
    "original": statements.ORIGINALS,
    "whole": statements.WHOLES,
    "set_keys": statements.SET_KEYS,
}
_HAVING = {"id": statements.WITH_IDS, "source": statements.WITH_SOURCES}
_IDS_SHOWN = 5


class DamagedDocumentError(CorruptStoreError):
    """A document fails its checksum. Reindexing cannot mend that, so the cause ends with what can."""

    def __str__(self) -> str:
        return f"the store is damaged: {self.cause}, or restore a backup"


class Batch(NamedTuple):
    """Sound documents, column by column. Unlike objects, columns give the garbage collector no work."""

    ids: list[str]
    texts: list[str]
    titles: list[str | None]
    sources: list[str | None]
    lines: list[int | None]
    pages: list[int | None]
    metadata: list[str]
    """As JSON, or "" where there is none."""
    are_chunks: list[bool | None]
    """True or None, since a column that holds only None costs nothing to insert."""
    names: list[str | None]
    """For a document read from a file, the path that search sees: from the added folder's name down."""
    overlaps: list[int | None]
    headings: list[bytes | None]
    """Packed, or None where there are none."""

    @classmethod
    def empty(cls) -> "Batch":
        return cls([], [], [], [], [], [], [], [], [], [], [])

    def checksums(self, utf8: list[bytes]) -> list[int]:
        columns = self.ids, self.titles, self.sources, self.names, self.lines, self.pages, self.are_chunks
        return checksums.of_documents(utf8, (*columns, self.overlaps), self.headings)

    def heading_titles(self) -> list[list[str]]:
        """Return them as the tokenizer takes them."""
        return list(map(headings.titles, self.headings)) if any(self.headings) else []

    def documents(self) -> list[Document]:
        return [
            Document(
                text,
                id=id,
                title=title,
                metadata=json.loads(encoded or "{}"),
                source=source,
                line=line,
                page=page,
                is_chunk=bool(is_chunk),
                overlap=overlap or 0,
                headings=headings.unpack(packed),
            )
            for id, text, title, source, line, page, encoded, is_chunk, _, overlap, packed in zip(
                *self, strict=True
            )
        ]


def is_storable_name(name: object) -> bool:
    """Say whether this can be an id or a source. SQLite's JSON stops at NUL; surrogates do not bind."""
    return isinstance(name, str) and "\0" not in name and is_storable_text(name)


def is_storable_text(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def storable_names(names: Iterable[object]) -> list[str]:
    """Return those that can be ids, as plain strings. `str()` would give the name of an enum's member."""
    return [str.__str__(name) for name in names if isinstance(name, str) and is_storable_name(name)]


def add(sql: Sql, numbers: Sequence[int], batch: Batch, utf8: list[bytes]) -> None:
    """Insert documents. `utf8` is their texts, encoded."""
    insert_rows(
        sql,
        statements.ADD,
        number=numbers,
        id=batch.ids,
        source=batch.sources,
        line=batch.lines,
        page=batch.pages,
        title=batch.titles,
        text=batch.texts,
        name=batch.names,
        is_chunk=batch.are_chunks,
        overlap=batch.overlaps,
        headings=batch.headings,
        checksum=batch.checksums(utf8),
    )
    if any(batch.metadata):
        _add_metadata(sql, list(compress(numbers, batch.metadata)), list(filter(None, batch.metadata)))


def _add_metadata(sql: Sql, numbers: list[int], encoded: list[str]) -> None:
    sums = list(map(checksums.of_metadata, numbers, map(str.encode, encoded)))
    insert_rows(sql, statements.ADD_METADATA, document=numbers, json=encoded, checksum=sums)


def set_metadata(sql: Sql, number: int, encoded: str) -> None:
    sql.rows_for(statements.DELETE_METADATA, [number])
    if encoded:
        _add_metadata(sql, [number], [encoded])


def set_originals(sql: Sql, first: int, originals: list[int]) -> None:
    """Note which numbers the documents from `first` on had when they came into the store."""
    for number, original in enumerate(originals, first):
        sql.rows(statements.SET_ORIGINAL, now=number, was=original)


def save_set_keys(sql: Sql, numbered: Iterable[tuple[int, Iterable[str] | None]]) -> None:
    """Note which keys were set or removed by hand, for those of the documents that were read from files."""
    for number, keys in numbered:
        if keys:
            sql.rows(statements.SAVE_SET_KEYS, now=number, listed_keys=json.dumps(sorted(keys)))


def remove(sql: Sql, numbers: list[int]) -> None:
    """Delete documents. A range spares SQLite the temporary table for a list."""
    if numbers and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        for statement in statements.DELETE_BETWEEN:
            sql.rows(statement, low=numbers[0], high=numbers[-1])
    else:
        for statement in (statements.DELETE, statements.DELETE_METADATA):
            sql.rows_for(statement, numbers)


def number_of(sql: Sql, id: object) -> int | None:
    rows = sql.rows(statements.NUMBER, id=id) if is_storable_name(id) else []
    return rows[0][0] if rows else None


def having(sql: Sql, field: Field, names: Iterable[object]) -> list[int]:
    """Return the documents whose id, or whose source, is one of these."""
    return list(filter(None, column_of(sql.rows_for(_HAVING[field], storable_names(names)))))


def all_numbers(sql: Sql) -> list[int]:
    return column_of(sql.rows(statements.NUMBERS))


def count(sql: Sql) -> int:
    total: int = sql.rows(statements.COUNT)[0][0]
    return total


def database_bytes(sql: Sql) -> int:
    return int(sql.run("PRAGMA page_count")[0][0] * sql.run("PRAGMA page_size")[0][0])


def rebuild_sql_indexes(sql: Sql) -> None:
    sql.run("REINDEX tfidf_documents")


def last_number(sql: Sql) -> int:
    return sql.rows(statements.LAST_NUMBER)[0][0] or 0


def field_values(sql: Sql, field: Field, numbers: list[int]) -> list[Any]:
    """Return one field of each document, in the order asked, with None where it has none."""
    if field == "metadata":
        return _metadata(sql, numbers)
    values = column_of(sql.rows_for(_FIELDS[field], numbers))
    return json.loads(f"[{','.join(value or 'null' for value in values)}]") if field == "set_keys" else values


def _metadata(sql: Sql, numbers: list[int]) -> list[Any]:
    """Damaged metadata is refused, or a change to it would be saved under a good checksum."""
    found = sql.rows_for(statements.METADATA, numbers)
    if damaged := [row[0] for row in found if not checksums.is_sound_metadata(*row)]:
        raise DamagedDocumentError(metadata_problem(field_values(sql, "id", damaged)))
    return list(json.loads(b"[%b]" % b",".join(encoded or b"null" for _, encoded, _ in found)))


def rows(sql: Sql, numbers: list[int]) -> list[Row]:
    """Return whole documents in the order asked, for `as_document`."""
    return sql.rows_for(statements.ROWS, numbers)


def get(sql: Sql, id: object) -> Document | None:
    found = sql.rows_for(statements.ROWS_BY_ID, storable_names([id]))
    return as_document(found[0]) if found and found[0][0] is not None else None


def not_found(sql: Sql, id: str) -> DocumentNotFoundError:
    """Return the error for an id that no document has, though a text's chunks may have it as their source."""
    if parts := field_values(sql, "id", having(sql, "source", [id])[:1]):
        return DocumentNotFoundError(id, f"it is stored in parts, so name one, such as {parts[0]!r}")
    return DocumentNotFoundError(id)


def text_of(row: Row) -> str:
    """Return a row's text, if the document fits its checksum."""
    _require_sound(row)
    return row[6].decode()  # type: ignore[no-any-return]


def heading_spans(row: Row) -> "array[int]":
    """Return each heading's start and end, not to be changed. Call `text_of` first, to test the checksum."""
    return headings.spans(row[13])


def _require_sound(row: Row) -> None:
    if type(row[0]) is not str or not checksums.is_sound(row):
        raise DamagedDocumentError(text_problem([row[0]]))


def remains_of_text(row: Row) -> str:
    """Return a row's text even if it is damaged, for a document that is about to be replaced."""
    return (row[6] or b"").decode(errors="replace")


def has_sound_metadata(row: Row) -> bool:
    return checksums.is_sound_metadata(row[11], row[5], row[12])


def as_document(row: Row, text: str | None = None, metadata: Metadata | None = None) -> Document:
    """Return a row's document, if it fits its checksums. A part that is given is not read, nor tested.

    The headings belong to the row's own text, so they are left out if a text is given.
    """
    id, source, line, page, title, encoded, _, is_chunk, overlap, _, _, _, _, packed = row
    if text is None:
        text = text_of(row)
    else:
        packed = None
    if metadata is None:
        if not has_sound_metadata(row):
            raise DamagedDocumentError(metadata_problem([id]))
        metadata = json.loads(encoded.decode()) if encoded else {}
    return Document(
        text,
        id=id,
        title=None if title is None else title.decode(errors="replace"),
        metadata=metadata,
        source=None if source is None else source.decode(errors="replace"),
        line=line,
        page=page,
        is_chunk=bool(is_chunk),
        overlap=overlap or 0,
        headings=headings.unpack(packed),
    )


def sound_documents(found: Iterable[Row]) -> Iterator[Document]:
    """Yield every sound document, and only then raise for the damaged ones, so that the rest can be saved."""
    damaged = []
    for row in found:
        try:
            yield as_document(row)
        except DamagedDocumentError:
            damaged.append(row[0])
    if damaged:
        them = "it" if len(damaged) == 1 else "them"
        raise DamagedDocumentError(f"{listed(damaged)} changed on disk; replace or remove {them}")


def text_problem(ids: list[str]) -> str:
    return f"the id, title or text of {listed(ids)} has changed on disk; replace or remove it"


def metadata_problem(ids: list[str]) -> str:
    return f"the metadata of {listed(ids)} has changed on disk; set it again"


def listed(ids: list[str]) -> str:
    """Name the first few documents."""
    unnamed = len(ids) - _IDS_SHOWN
    more = f" and {unnamed:,} more" if unnamed > 0 else ""
    return ", ".join(f"{id!r:.200}" for id in ids[:_IDS_SHOWN]) + more
