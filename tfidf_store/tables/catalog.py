"""The store's tables and views as a whole: creating them, checking them, and each collection's settings."""

import os
from typing import NamedTuple

from tfidf_store.database.sql import Sql, column_of
from tfidf_store.errors import CorruptStoreError, NotAStoreError
from tfidf_store.tables import segments
from tfidf_store.tables.compiled import catalog as statements
from tfidf_store.tables.format import MOST_COLLECTION, REVISION


class SavedSettings(NamedTuple):
    """A collection's settings, each as JSON."""

    analyzer: str
    ranking: str
    dependencies: str | None
    name: str
    """The collection's, or "" for the default one."""


def create_tables(sql: Sql) -> None:
    """Make what the chain of revisions would make, without the cost of importing Alembic."""
    for statement in statements.CREATE_TABLES:
        sql.run(statement)
    restore_views(sql)
    sql.rows(statements.ADD_REVISION, version_num=REVISION)


def clear_index(sql: Sql) -> None:
    """Delete everything that can be rebuilt from the documents."""
    sql.rows(statements.DROP_STRAY_SEGMENTS)  # Damage may have put ours in a collection that is not there.
    segments.drop_all_rows(sql)
    for statement in statements.CLEAR_INDEX:
        sql.rows(statement)


def clear_documents(sql: Sql) -> None:
    """Delete the documents, and the record of where they came from."""
    for statement in statements.CLEAR_DOCUMENTS:
        sql.rows(statement)


def collections(sql: Sql) -> dict[str, int]:
    """Return each collection's number, by name."""
    return dict(sql.rows(statements.COLLECTIONS))


def collection_named(sql: Sql, name: str) -> int | None:
    rows = sql.rows(statements.COLLECTION_NAMED, name=name)
    if rows and not (type(rows[0][0]) is int and 0 < rows[0][0] <= MOST_COLLECTION):
        raise CorruptStoreError(f"the collection {name!r} has an impossible number")
    return rows[0][0] if rows else None


def new_collection_number(sql: Sql) -> int:
    """A number is drawn at random, so that a dropped collection's does not come to name another."""
    taken = set(collections(sql).values())
    while (number := int.from_bytes(os.urandom(4)) % MOST_COLLECTION + 1) in taken:
        pass
    return number


def drop_settings(sql: Sql) -> None:
    sql.rows(statements.CLEAR_SETTINGS)


def read_settings(sql: Sql) -> SavedSettings:
    rows = sql.rows(statements.SETTINGS)
    if not rows and sql.collection:
        raise NotAStoreError("the collection was dropped or rolled back; open it again")
    if len(rows) != 1:
        raise CorruptStoreError("its settings are missing")
    return SavedSettings(*rows[0])


def write_settings(sql: Sql, settings: SavedSettings) -> None:
    drop_settings(sql)
    sql.rows(statements.ADD_SETTINGS, **settings._asdict())


def sqlite_problems(sql: Sql) -> list[str]:
    """Return what is wrong with our tables' columns, and what SQLite finds wrong with their contents."""
    problems = []
    for name, columns in statements.COLUMNS.items():
        if column_of(sql.rows(statements.COLUMN_NAMES, table=name)) != columns:
            problems.append(f"the table {name} is missing or altered")
        else:
            found = column_of(sql.run_long(statements.INTEGRITY_CHECK, [name]))
            problems += [f"SQLite reports: {' '.join(line.split())}" for line in found if line != "ok"]
    return problems


def changed_views(sql: Sql) -> dict[str, str]:
    """Return the name and the right definition of each view that is missing or altered."""
    stored = column_of(sql.rows(statements.DEFINITIONS))
    return {name: view for name, view in statements.VIEWS.items() if view.encode() not in stored}


def restore_views(sql: Sql) -> None:
    for name, view in changed_views(sql).items():
        sql.run(statements.DROP_VIEW[name])
        sql.run(view)
