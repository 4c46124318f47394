"""The log: one row for each recent write. Rows that are not settled yet are the newest part of the index."""

import json
import os
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, func, null, select, true, union_all, update

from tfidf_store.database.sql import Cursor, Sql, Statement
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.schema import log, snapshot

ADDED, REMOVED, EDITED = 1, -1, 0
"""An entry's `change`, which is also what it adds to the df of each of its tokens."""

_KEPT_ENTRIES = 4096

_last = select(func.max(log.c.number)).scalar_subquery()
_NEWEST = Statement(lambda: union_all(select(log.c.stamp).where(log.c.number == _last), select(null())))
_HEAD = Statement(
    lambda: (
        select(log.c.number, log.c.backlog, snapshot.c.stamp, snapshot.c.slot_count)
        .join_from(log, snapshot, true())
        .where(log.c.number == _last.correlate(None))
    )
)
_SINCE = Statement(lambda: select(log).where(log.c.number >= bindparam("number")).order_by(log.c.number))
_TOKENS = Statement(lambda: select(log.c.tokens).where(log.c.number == bindparam("number")))
_STRIP = Statement(
    lambda: (
        update(log)
        .where(log.c.tokens.is_not(None))
        .values(tokens=null(), occurrences=null(), positions=null())
    )
)
_TRIM = Statement(
    lambda: delete(log).where(
        log.c.number
        <= select(log.c.number)
        .order_by(log.c.number.desc())
        .limit(1)
        .offset(bindparam("kept"))
        .scalar_subquery()
    )
)


def _frequency_changes() -> Select[Any]:
    held = func.json_each(log.c.tokens).table_valued("value")
    sums = (
        select(held.c.value, func.sum(log.c.change).label("change"))
        .select_from(log.join(held, true()))
        .where(log.c.number > bindparam("after"))
        .group_by(held.c.value)
        .order_by(held.c.value)  # SQLite keeps this order for an aggregate that depends on it.
        .subquery()
    )
    return select(*map(func.json_group_array, sums.c))


_FREQUENCY_CHANGES = Statement(_frequency_changes)


class Entry(NamedTuple):
    """One write. An added document has its entry's number. An entry with no document marks a settlement."""

    number: int
    stamp: int
    backlog: int
    document: int | None = None
    change: int = EDITED
    length: int | None = None
    tokens: str | None = None
    """The document's distinct tokens as a JSON array: the number of each that is settled, else its name."""
    occurrences: bytes | None = None
    """For each occurrence the place of its token's first one, as little-endian uint16."""
    positions: bytes | None = None
    """The occurrences' positions in stretches, each as its start and its size, likewise."""


class Head(NamedTuple):
    """What a writer needs to know before it writes."""

    number: int
    backlog: int
    settlement: int
    """The snapshot's stamp. Neither the settings nor a settled token's number change while it stays."""
    slot_count: int


def new_stamp() -> int:
    """Return a name for one state of the store. Unlike a counter, it never repeats after a rollback."""
    return int.from_bytes(os.urandom(8)) >> 1


def pin_newest(sql: Sql, cursor: Cursor) -> int | None:
    """Return the stamp of the newest state, which the connection will see until the cursor is closed."""
    stamp: int | None = sql.pin(cursor, _NEWEST)
    return stamp


def head(sql: Sql) -> Head:
    rows = sql.rows(_HEAD)
    if not rows:
        raise CorruptStoreError("the log is empty, or the snapshot is missing")
    if type(rows[0][1]) is not int or type(rows[0][3]) is not int:
        raise CorruptStoreError("the size of the log or of the snapshot is not a number")
    return Head(*rows[0])


def append(sql: Sql, entries: Sequence[Entry]) -> None:
    for entry in entries:
        sql.insert_row(log, entry)


def since(sql: Sql, number: int) -> list[Entry]:
    """Return the entries from this number on."""
    return [Entry(*row) for row in sql.rows(_SINCE, number=number)]


def tokens_of(sql: Sql, document: int) -> str | None:
    """Return the `tokens` of the entry that added a document, unless it is settled."""
    rows = sql.rows(_TOKENS, number=document)
    return rows[0][0] if rows else None


def frequency_changes(sql: Sql, after: int) -> tuple[list[int], list[str], list[int]]:
    """Sum the later entries by token, as the view of frequencies does.

    Return the numbers of the settled tokens, the names of the others, and the change in the df of each.
    """
    held, changes = map(json.loads, sql.rows(_FREQUENCY_CHANGES, after=after)[0])
    settled = bisect_left(held, True, key=lambda token: isinstance(token, str))  # Numbers sort before text.
    return held[:settled], held[settled:], changes


def mark_settled(sql: Sql, number: int, *, keep_history: bool) -> None:
    """Drop the entries' tokens. Their stamps stay a while, so readers know that their caches hold."""
    sql.rows(_TRIM, kept=_KEPT_ENTRIES if keep_history else 0)
    sql.rows(_STRIP)
    append(sql, [Entry(number, new_stamp(), 0)])
