"""Documents and their metadata."""

import json
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple

from sqlalchemy import ClauseElement, LargeBinary, Select, bindparam, case, cast, delete, func, select

from tfidf_store.database.sql import LISTED, Row, Sql, Statement, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.models import Document
from tfidf_store.tables.schema import documents, metadata

Field = Literal["id", "source", "name", "metadata", "whole"]
"""The "whole" of a chunk is its source, and that of any other document is its own id."""

_d = documents.c
_listed_documents = LISTED.outerjoin(documents, _d.number == LISTED.c.value)
_listed_metadata = LISTED.outerjoin(metadata, metadata.c.document == LISTED.c.value)


def _whole(key: str) -> ClauseElement:
    # Text comes as bytes, and is decoded only if it is wanted.
    return (
        select(_d.id, _d.source, _d.line, _d.page, _d.title, metadata.c.json, cast(_d.text, LargeBinary))
        .add_columns(_d.is_chunk)
        .outerjoin_from(LISTED, documents, _d[key] == LISTED.c.value)
        .outerjoin(metadata, metadata.c.document == _d.number)
    )


def _having(name: str) -> Select[Any]:
    return select(_d.number).join_from(LISTED, documents, _d[name] == LISTED.c.value)


_WHOLE = Statement(lambda: _whole("number"))
_WHOLE_BY_ID = Statement(lambda: _whole("id"))
_FIELDS = {
    "id": Statement(lambda: select(_d.id).select_from(_listed_documents)),
    "source": Statement(lambda: select(_d.source).select_from(_listed_documents)),
    "name": Statement(lambda: select(_d.name).select_from(_listed_documents)),
    "whole": Statement(
        lambda: select(case((_d.is_chunk, _d.source), else_=_d.id)).select_from(_listed_documents)
    ),
    "metadata": Statement(lambda: select(metadata.c.json).select_from(_listed_metadata)),
}
_HAVING = {"id": Statement(lambda: _having("id")), "source": Statement(lambda: _having("source"))}
_NUMBER = Statement(lambda: select(_d.number).where(_d.id == bindparam("id")))
_NUMBERS = Statement(lambda: select(_d.number).order_by(_d.number))
_COUNT = Statement(lambda: select(func.count()).select_from(documents))
_SIZES = Statement(
    lambda: (
        select(_d.number, func.length(cast(_d.text, LargeBinary)))
        .where(_d.number > bindparam("number"))
        .order_by(_d.number)
        .limit(20_000)
    )
)
_LAST_NUMBER = Statement(lambda: select(func.max(_d.number)))
_DELETE = Statement(lambda: delete(documents).where(_d.number.in_(select(LISTED.c.value))))
_DELETE_METADATA = Statement(lambda: delete(metadata).where(metadata.c.document.in_(select(LISTED.c.value))))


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

    @classmethod
    def empty(cls) -> "Batch":
        return cls([], [], [], [], [], [], [], [], [])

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
            )
            for id, text, title, source, line, page, encoded, is_chunk, _ in zip(*self, strict=True)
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


def add(sql: Sql, numbers: Sequence[int], batch: Batch) -> None:
    encoded = batch.metadata
    sql.insert(
        documents,
        number=numbers,
        id=batch.ids,
        source=batch.sources,
        line=batch.lines,
        page=batch.pages,
        title=batch.titles,
        text=batch.texts,
        name=batch.names,
        is_chunk=batch.are_chunks,
    )
    if any(encoded):
        sql.insert(metadata, document=list(compress(numbers, encoded)), json=list(filter(None, encoded)))


def set_metadata(sql: Sql, number: int, encoded: str) -> None:
    sql.rows_for(_DELETE_METADATA, [number])
    if encoded:
        sql.insert_row(metadata, (number, encoded))


def remove(sql: Sql, numbers: list[int]) -> None:
    for statement in (_DELETE, _DELETE_METADATA):
        sql.rows_for(statement, numbers)


def number_of(sql: Sql, id: object) -> int | None:
    rows = sql.rows(_NUMBER, id=id) if is_storable_name(id) else []
    return rows[0][0] if rows else None


def having(sql: Sql, field: Field, names: Iterable[object]) -> list[int]:
    """Return the documents whose id, or whose source, is one of these."""
    return column_of(sql.rows_for(_HAVING[field], storable_names(names)))


def all_numbers(sql: Sql) -> list[int]:
    return column_of(sql.rows(_NUMBERS))


def count(sql: Sql) -> int:
    total: int = sql.rows(_COUNT)[0][0]
    return total


def sizes_after(sql: Sql, number: int) -> list[tuple[int, int]]:
    """Return the next few thousand documents' numbers, each with the bytes of its text."""
    return sql.rows(_SIZES, number=number)


def database_bytes(sql: Sql) -> int:
    return int(sql.run("PRAGMA page_count")[0][0] * sql.run("PRAGMA page_size")[0][0])


def rebuild_sql_indexes(sql: Sql) -> None:
    sql.run(f"REINDEX {documents.name}")


def last_number(sql: Sql) -> int:
    return sql.rows(_LAST_NUMBER)[0][0] or 0


def field_values(sql: Sql, field: Field, numbers: list[int]) -> list[Any]:
    """Return one field of each document, in the order asked, with None where it has none."""
    values = column_of(sql.rows_for(_FIELDS[field], numbers))
    return json.loads(f"[{','.join(value or 'null' for value in values)}]") if field == "metadata" else values


def rows(sql: Sql, numbers: list[int]) -> list[Row]:
    """Return whole documents in the order asked, for `as_document`."""
    return sql.rows_for(_WHOLE, numbers)


def get(sql: Sql, id: object) -> Document | None:
    found = sql.rows_for(_WHOLE_BY_ID, storable_names([id]))
    return as_document(found[0]) if found and found[0][0] is not None else None


def as_document(row: Row) -> Document:
    id, source, line, page, title, encoded_metadata, utf8, is_chunk = row
    try:
        text, described = utf8.decode(), json.loads(encoded_metadata) if encoded_metadata else {}
    except (ValueError, AttributeError, TypeError) as error:
        raise CorruptStoreError(f"document {id!r} cannot be decoded") from error
    return Document(
        text,
        id=id,
        title=title,
        metadata=described,
        source=source,
        line=line,
        page=page,
        is_chunk=bool(is_chunk),
    )
