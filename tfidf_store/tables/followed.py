"""What a collection follows, the queue of changed rows, and the rows that could not be indexed."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from tfidf_store.database.sql import Row, Sql, column_of, to_json
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.tables.compiled import followed as statements
from tfidf_store.tables.inserts import insert_rows


class Source(NamedTuple):
    """The arguments of `Store.follow`."""

    table: str
    id: str
    text: list[str]
    title: str | None
    metadata: list[str]
    select: str | None
    also: dict[str, str | None]


class Saved(NamedTuple):
    source: Source
    definitions: str | None
    """Those of the app's tables and of our triggers, when every row was last compared."""
    has_new_schema: bool


def saved(sql: Sql) -> Saved | None:
    for source, definitions, has_new_schema in sql.rows(statements.SAVED):
        return Saved(_source_from(source), definitions, bool(has_new_schema))
    return None


def source_of(sql: Sql) -> Source | None:
    rows = sql.rows(statements.SOURCE)
    return _source_from(rows[0][0]) if rows else None


def _source_from(encoded: str) -> Source:
    try:
        return Source(**json.loads(encoded))
    except (TypeError, ValueError) as error:
        raise CorruptStoreError("the record of the table that it follows is unreadable") from error


def refuse_other_writes(sql: Sql) -> None:
    if source := source_of(sql):
        raise InvalidInputError(
            f"this collection follows the table {source.table!r}; "
            "write to the table, use another collection, or unfollow it"
        )


def save(sql: Sql, source: Source, definitions: str | None) -> None:
    """Without definitions, every row is due to be compared."""
    version = definitions and sql.rows(statements.SCHEMA_VERSION)[0][0]
    sql.rows(statements.FORGET)
    sql.rows(
        statements.SAVE, source=to_json(source._asdict()), schema_version=version, definitions=definitions
    )


def forget(sql: Sql) -> bool:
    was_following = bool(sql.rows(statements.SOURCE))
    for statement in (statements.FORGET, statements.CLEAR_QUEUE, statements.CLEAR_FAILED):
        sql.rows(statement)
    return was_following


@contextmanager
def changing_schema(sql: Sql) -> Iterator[None]:
    """Surround a change of our own, after which no collection needs to compare its rows."""
    [(was,)] = sql.rows(statements.SCHEMA_VERSION)
    yield
    sql.rows(statements.CARRY_SCHEMA_VERSION, was=was)


def is_behind(sql: Sql) -> bool:
    return bool(sql.rows(statements.IS_BEHIND)[0][0])


def queued_keys(sql: Sql) -> list[Any]:
    return list(map(value_from, column_of(sql.rows(statements.QUEUED))))


def value_from(selected: Any) -> Any:
    """Text is selected as bytes, so that what is not UTF-8 fails only its row. A BLOB comes as hex."""
    if type(selected) is bytes:
        return selected.decode(errors="surrogateescape")
    return bytes.fromhex(selected) if type(selected) is str else selected


def clear_queue(sql: Sql) -> None:
    sql.rows(statements.CLEAR_QUEUE)


def failed(sql: Sql) -> dict[str, str]:
    """Return the id of each row that could not be indexed, with the reason."""
    return dict(sql.rows(statements.FAILED))


def replace_failed(sql: Sql, ids: Iterable[str], problems: dict[str, str]) -> None:
    """Note that of these rows, only the ones with a problem are not indexed."""
    sql.rows_for(statements.FORGET_FAILED, list(ids))
    insert_rows(sql, statements.ADD_FAILED, id=list(problems), problem=list(problems.values()))


def all_ids(sql: Sql) -> list[str]:
    return column_of(sql.rows(statements.IDS))


def stored(sql: Sql, ids: Iterable[str]) -> dict[str, Row]:
    """Return the id, number, title, text and metadata of the documents that have these ids."""
    return {row[0]: row for row in sql.rows_for(statements.STORED, list(ids)) if row[1]}
