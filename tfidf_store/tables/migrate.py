"""Upgrades an older store with Alembic, which is imported for this alone.

`alembic.op` and `alembic.context` are global to the process, and an app's own migration may be using them.
So we run no env.py, and each revision is handed its `op` as an argument.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext, RevisionStep
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine
from sqlalchemy.pool import StaticPool

from tfidf_store import forks
from tfidf_store.database.database import Database
from tfidf_store.database.failures import translating
from tfidf_store.database.sql import Sql
from tfidf_store.errors import StorageError, StoreError, StoreVersionError
from tfidf_store.models import Progress
from tfidf_store.tables.format import REVISION, VERSION_TABLE
from tfidf_store.tables.revisions import revision

_PACKAGE = Path(__file__).parent.parent
_INSTALLED = _PACKAGE / "_migrations"
SCRIPT_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "migrations"

_migrating = forks.Lock()


def upgrade(
    database: Database, found: str, rebuild: Callable[[Sql], None], progress: Progress | None
) -> None:
    """Bring a store from an earlier revision to ours, and rebuild its index, in one transaction."""
    scripts = _scripts()
    _require_known(found, scripts)
    if database.readonly:
        raise StoreVersionError(
            f"the store needs upgrading from format {found}; open it once with write access"
        )
    with database.writing(is_setup=True) as sql, _migrating:
        current = revision(sql)  # Another process may have been quicker.
        if current == REVISION:
            return
        _require_known(current, scripts)
        if progress:
            progress(0, None)  # Only the rebuild can tell how far it has come.
        try:
            _run(sql, scripts)
        except StoreError:
            raise
        except Exception as error:
            raise StorageError(
                f"upgrading from format {current} failed with {type(error).__name__}, and the store is "
                "unchanged; open it with the release that wrote it, and report this"
            ) from error
        rebuild(sql)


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
        "sqlite://", creator=lambda: _InOurTransaction(sql.driver), poolclass=StaticPool, hide_parameters=True
    )
    with translating(), engine.begin() as connection:
        options = {"version_table": VERSION_TABLE, "fn": steps, "script": scripts}
        context = MigrationContext.configure(connection, opts=options)
        context.run_migrations(op=Operations(context))


class _InOurTransaction:
    """A driver connection on which SQLAlchemy can run statements, but not end or change anything."""

    def __init__(self, driver: sqlite3.Connection) -> None:
        self._driver = driver

    def cursor(self) -> sqlite3.Cursor:
        cursor = self._driver.cursor()
        cursor.row_factory = None
        return cursor

    def _ignore(self, *arguments: Any, **options: Any) -> None:
        pass

    commit = rollback = close = create_function = _ignore
