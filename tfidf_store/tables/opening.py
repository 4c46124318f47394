"""Finding a store in a database: creating it, upgrading it, or saying why it cannot be used."""

from collections.abc import Callable

from sqlalchemy import LargeBinary, cast, column, select, table
from sqlalchemy.schema import CreateIndex, CreateTable

from tfidf_store.database.database import Database
from tfidf_store.database.sql import DIALECT, Sql, Statement, column_of
from tfidf_store.errors import (
    NotAStoreError,
    StoreVersionError,
)
from tfidf_store.tables import schema
from tfidf_store.tables.revisions import revision, table_names

_DEFINITIONS = Statement(lambda: select(cast(column("sql"), LargeBinary)).select_from(table("sqlite_master")))


def open_or_create(database: Database, start: Callable[[Sql], None]) -> None:
    """Make sure that the database holds a store in this release's format. `start` fills a new one."""
    name = database.file or "the database"
    with database.reading() as sql:
        found = revision(sql)
        is_foreign = found is None and not database.is_borrowed and bool(table_names(sql))
        [(encoding,)] = sql.run("PRAGMA encoding")
    if is_foreign:
        raise NotAStoreError(
            f"{name} is a SQLite database but not a store; check the path, "
            "or pass a connection to Store() to make one inside it"
        )
    if encoding != "UTF-8":
        raise NotAStoreError(f"{name} is encoded in {encoding}; a store needs a UTF-8 database")
    if found is None and database.readonly:
        raise NotAStoreError(f"{name} holds no store; check the path, or add a document to make one")
    if found is None:
        database.prepare_new()
        with database.writing(is_setup=True) as sql:
            if revision(sql) is None:  # Another process may have been quicker.
                _create_tables(sql)
                start(sql)
    elif found != schema.REVISION:
        from tfidf_store.tables.migrate import upgrade

        upgrade(database, found)


def require_current(sql: Sql) -> None:
    """Refuse a store that another release has changed since we opened it."""
    if (found := revision(sql)) is None:
        raise NotAStoreError("the store's tables were dropped or rolled back; open it again")
    if found != schema.REVISION:
        raise StoreVersionError(f"the store's format is now {found!r}; upgrade tfidf-store and open it again")


def sqlite_problems(sql: Sql) -> list[str]:
    """Return what is wrong with our tables' columns, and what SQLite finds wrong with their contents."""
    problems = []
    for name, each in schema.tables.tables.items():
        if [column[1] for column in sql.run(f"PRAGMA table_info({name})")] != each.columns.keys():
            problems.append(f"the table {name} is missing or altered")
        else:
            found = column_of(sql.run_long(f"PRAGMA integrity_check({name})"))
            problems += [f"SQLite reports: {' '.join(line.split())}" for line in found if line != "ok"]
    return problems


def changed_views(sql: Sql) -> dict[str, str]:
    """Return the name and the right definition of each view that is missing or altered."""
    stored = column_of(sql.rows(_DEFINITIONS))
    return {view.split()[2]: view for view in schema.VIEWS if view.encode() not in stored}


def restore_views(sql: Sql) -> None:
    for name, view in changed_views(sql).items():
        sql.run(f"DROP VIEW IF EXISTS {name}")
        sql.run(view)


def _create_tables(sql: Sql) -> None:
    """Make what the chain of revisions would make, without the cost of importing Alembic."""
    for each in schema.tables.sorted_tables:
        sql.run(str(CreateTable(each).compile(dialect=DIALECT)))
        for index in sorted(each.indexes, key=lambda index: str(index.name)):
            sql.run(str(CreateIndex(index).compile(dialect=DIALECT)))
    restore_views(sql)
    sql.run(
        f"CREATE TABLE {schema.VERSION_TABLE} (version_num VARCHAR(32) NOT NULL, "
        f"CONSTRAINT {schema.VERSION_TABLE}_pkc PRIMARY KEY (version_num))"
    )
    sql.run(f"INSERT INTO {schema.VERSION_TABLE} VALUES (?)", [schema.REVISION])
