"""The log: one row for each recent write. The rows since the last flush are the newest part of the index."""

import json
import os
import re
from typing import NamedTuple

from tfidf_store.database.sql import Cursor, Sql, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.catalog import read_settings
from tfidf_store.tables.compiled import log as statements
from tfidf_store.tables.format import KEY_SPAN, are_own

ADDED, REMOVED, EDITED = 1, -1, 0
"""An entry's `change`, which is also what it adds to the df of each of its tokens."""


class Head(NamedTuple):
    """The state after an entry, from which the next write goes on."""

    number: int
    stamp: int
    backlog: int
    """How full the log is, in tokens."""
    next_document: int
    """No document has had this number or a higher one."""
    next_token: int
    """Where the search for a free token number goes on. The log has handed out none from here on."""


class Change(NamedTuple):
    """What an entry says. One without a document marks a flush."""

    document: int | None = None
    change: int = EDITED
    length: int | None = None
    new_tokens: str | None = None
    """The tokens that this entry gives numbers to, as a JSON object."""
    tokens: str | None = None
    """The numbers of the document's distinct tokens, as a JSON array."""
    stream: bytearray | None = None
    """An added document's occurrences in order, as the tokenizer gives them."""


class Entry(NamedTuple):
    """An entry as a reader needs it."""

    number: int
    stamp: int
    next_token: int
    document: int
    change: int
    length: int
    new_tokens: str | None
    stream: bytes


_APPEND = re.sub(r":\w+", "?", statements.APPEND)
"""It takes the fields of a Head and then of a Change, which the driver binds sooner by place than by name."""


def new_stamp() -> int:
    """Return a name for one state of the store. Unlike a counter, it never repeats after a rollback."""
    return int.from_bytes(os.urandom(8)) >> 1


def pin_newest(sql: Sql, cursor: Cursor) -> int | None:
    """Return the stamp of the newest state, which the connection will see until the cursor is closed."""
    stamp: int | None = sql.hold_snapshot(cursor, statements.NEWEST_STAMP)
    return stamp


def head(sql: Sql, likely: Head | None = None) -> Head:
    """Return the state after the last entry. `likely` is a sound one, which it may well be."""
    rows = sql.rows(statements.HEAD)
    if likely and rows == [likely]:
        return likely
    if not rows or set(map(type, rows[0])) != {int}:
        read_settings(sql)  # It says so if the collection has been dropped.
        raise CorruptStoreError("the log's last entry is missing or unreadable")
    number, _, backlog, next_document, _ = found = Head._make(rows[0])
    if min(found) < 0 or backlog > KEY_SPAN or not are_own(sql.collection, number, next_document):
        raise CorruptStoreError("the log's last entry is impossible")
    return found


def append(sql: Sql, after: Head, change: Change) -> None:
    sql.run(_APPEND, after + change)


def holds(sql: Sql, number: int, stamp: int) -> bool:
    """Say whether a state is an ancestor of the one that the connection sees, and recent enough to tell."""
    return sql.rows(statements.STAMP, number=number) == [(stamp,)]


def entries_after(sql: Sql, number: int) -> list[Entry]:
    return list(map(Entry._make, sql.rows(statements.LATER, after=number)))


def new_tokens_after(sql: Sql, number: int) -> dict[str, int]:
    return joined_tokens(column_of(sql.rows(statements.NEW_TOKENS, after=number)))


def joined_tokens(new_tokens: list[str]) -> dict[str, int]:
    """Return the tokens that some entries number."""
    joined: dict[str, int] = json.loads(f"{{{','.join([each[1:-1] for each in new_tokens])}}}")
    return joined


def edited_after(sql: Sql, number: int) -> list[int]:
    """Return the documents whose metadata the later entries changed."""
    return column_of(sql.rows(statements.EDITED, after=number))


def added_after(sql: Sql, number: int) -> dict[int, int]:
    """Return the documents that the later entries added, in order, each with its entry's number."""
    return dict(sql.rows(statements.ADDED, after=number))


def tokens_of(sql: Sql, number: int | None) -> str:
    """Return an entry's `tokens`."""
    rows = sql.rows(statements.TOKENS, number=number)
    if not rows or not isinstance(held := rows[0][0], str):
        raise CorruptStoreError("a document is missing from the index")
    return held


def frequency_changes(sql: Sql, after: int) -> tuple[list[int], list[int]]:
    """Sum the later entries by token, as the view of frequencies does. Return the tokens and their sums."""
    tokens, changes = sql.rows(statements.FREQUENCY_CHANGES, after=after)[0]
    return json.loads(tokens), json.loads(changes)


def removed_tokens(sql: Sql, after: int) -> bytes:
    """Return the `tokens` of the later entries that remove a document, one after another."""
    return b"".join(column_of(sql.rows(statements.REMOVED_TOKENS, after=after)))


def mark_flushed(sql: Sql, after: Head, last_flush: int, kept_entries: int) -> None:
    """Drop the entries' tokens. Their stamps stay a while, so that readers can tell which caches hold."""
    sql.rows(statements.TRIM, number=after.number - 1 - kept_entries)
    sql.rows(statements.STRIP, after=last_flush)
    append(sql, after, Change())
