"""The store's tables and views as a whole: creating them, checking them, and the row of settings."""

from typing import NamedTuple

from tfidf_store.database.sql import Sql, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.compiled import catalog as statements
from tfidf_store.tables.format import REVISION, VERSION_TABLE


class SavedSettings(NamedTuple):
    """Each is JSON."""

    analyzer: str
    ranking: str
    dependencies: str | None


def create_tables(sql: Sql) -> None:
    """Make what the chain of revisions would make, without the cost of importing Alembic."""
    for statement in statements.CREATE_TABLES:
        sql.run(statement)
    restore_views(sql)
    sql.run(
        f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) NOT NULL, "
        f"CONSTRAINT {VERSION_TABLE}_pkc PRIMARY KEY (version_num))"
    )
    sql.insert_row(VERSION_TABLE, ("version_num",), [REVISION])


def clear_index(sql: Sql) -> None:
    """Delete everything that can be rebuilt from the documents."""
    for statement in statements.CLEAR_INDEX:
        sql.run(statement)


def read_settings(sql: Sql) -> SavedSettings:
    rows = sql.rows(statements.SETTINGS)
    if len(rows) != 1:
        raise CorruptStoreError("its settings are missing")
    return SavedSettings(*rows[0])


def write_settings(sql: Sql, settings: SavedSettings) -> None:
    sql.rows(statements.CLEAR_SETTINGS)
    sql.insert_row("tfidf_settings", settings._fields, settings)


def sqlite_problems(sql: Sql) -> list[str]:
    """Return what is wrong with our tables' columns, and what SQLite finds wrong with their contents."""
    problems = []
    for name, columns in statements.COLUMNS.items():
        if [column[1] for column in sql.run(f"PRAGMA table_info({name})")] != columns:
            problems.append(f"the table {name} is missing or altered")
        else:
            found = column_of(sql.run_long(f"PRAGMA integrity_check({name})"))
            problems += [f"SQLite reports: {' '.join(line.split())}" for line in found if line != "ok"]
    return problems


def changed_views(sql: Sql) -> dict[str, str]:
    """Return the name and the right definition of each view that is missing or altered."""
    stored = column_of(sql.rows(statements.DEFINITIONS))
    return {view.split()[2]: view for view in statements.VIEWS if view.encode() not in stored}


def restore_views(sql: Sql) -> None:
    for name, view in changed_views(sql).items():
        sql.run(f"DROP VIEW IF EXISTS {name}")
        sql.run(view)
