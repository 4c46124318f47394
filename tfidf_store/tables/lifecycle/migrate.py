"""Upgrades an older store with Alembic, which is imported for this alone.

`alembic.op` and `alembic.context` are global to the process, and an app's own migration may be using them.
So we run no env.py, and each revision is handed its `op` as an argument.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext, RevisionStep
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, create_engine, update
from sqlalchemy.pool import StaticPool

from tfidf_store import forks
from tfidf_store.database.database import Database
from tfidf_store.database.failures import translating
from tfidf_store.database.sql import Cursor, Sql
from tfidf_store.database.unconverted import Values, unadapted
from tfidf_store.errors import StorageError, StoreError, StoreVersionError
from tfidf_store.models import Progress
from tfidf_store.tables import schema
from tfidf_store.tables.format import REVISION, VERSION_TABLE
from tfidf_store.tables.lifecycle.dependents import keeping_dependents
from tfidf_store.tables.lifecycle.revisions import revision
from tfidf_store.tables.log import new_stamp

_PACKAGE = Path(__file__).parents[2]
_INSTALLED = _PACKAGE / "_migrations"
SCRIPT_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "migrations"

_migrating = forks.Lock()


def upgrade(
    database: Database, found: str, update_indexes: Callable[[Sql], None], progress: Progress | None
) -> bool:
    """Bring a store from an earlier revision to ours, in one transaction. Return whether we had to."""
    scripts = _scripts()
    _require_known(found, scripts)
    if database.readonly:
        raise StoreVersionError(
            f"the store needs upgrading from format {found}; open it once with write access"
        )
    with database.writing(is_setup=True) as sql, _migrating:
        current = revision(sql)  # Another process may have been quicker.
        if current == REVISION:
            return False
        _require_known(current, scripts)
        if progress:
            progress(0, None)  # Only a rebuild can tell how far it has come.
        with keeping_dependents(sql):
            try:
                _run(sql, scripts)
            except StoreError:
                raise
            except Exception as error:
                raise StorageError(
                    f"upgrading from format {current} failed with {type(error).__name__}, and the store is "
                    "unchanged; open it with the release that wrote it, and report this"
                ) from error
            update_indexes(sql)
    return True


def _scripts() -> ScriptDirectory:
    config = Config()
    config.set_main_option("script_location", str(SCRIPT_FOLDER).replace("%", "%%"))
    return ScriptDirectory.from_config(config)


def _require_known(found: str | None, scripts: ScriptDirectory) -> None:
    if found not in {script.revision for script in scripts.walk_revisions(head=REVISION)}:
        raise StoreVersionError(
            f"the store is from a newer release (format {found!r}); upgrade tfidf-store to open it"
        )


def _run(sql: Sql, scripts: ScriptDirectory) -> None:
    def steps(current: tuple[str, ...], context: MigrationContext) -> list[RevisionStep]:
        newest_first = list(scripts.iterate_revisions(REVISION, current))
        return [RevisionStep(scripts.revision_map, script, True) for script in reversed(newest_first)]

    engine = create_engine(
        "sqlite://", creator=lambda: _InOurTransaction(sql), poolclass=StaticPool, hide_parameters=True
    )
    with translating(), engine.begin() as connection:
        options = {"version_table": VERSION_TABLE, "fn": steps, "script": scripts}
        context = MigrationContext.configure(connection, opts=options)
        context.run_migrations(op=Operations(context))
        _change_stamps(connection)


def _change_stamps(connection: Connection) -> None:
    """A process of the older release then trusts nothing that it has cached, and finds the new format."""
    mask = new_stamp()
    for table in (schema.log, schema.generation):
        stamp = table.c.stamp
        connection.execute(update(table).values(stamp=stamp.bitwise_or(mask) - stamp.bitwise_and(mask)))


class _InOurTransaction:
    """A driver connection on which SQLAlchemy can run statements, but not end or change anything."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def cursor(self) -> "_Cursor":
        return _Cursor(self._sql.cursor())

    def _ignore(self, *arguments: Any, **options: Any) -> None:
        pass

    commit = rollback = close = create_function = _ignore


class _Cursor:
    """Binds values past the app's adapters."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor

    def execute(self, text: str, values: Values = ()) -> None:
        self._cursor.execute(text, unadapted(values))

    def executemany(self, text: str, rows: Iterable[Values]) -> None:
        self._cursor.executemany(text, map(unadapted, rows))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)
