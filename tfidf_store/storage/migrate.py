"""Upgrades an older store with Alembic, which is imported for this alone."""

import sqlite3
from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext, RevisionStep
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool

from tfidf_store.errors import StoreVersionError
from tfidf_store.storage import forks, opening, schema, settings
from tfidf_store.storage.database import Database
from tfidf_store.storage.sql import Sql, translated

_PACKAGE = Path(__file__).parent.parent
_INSTALLED = _PACKAGE / "_migrations"
SCRIPT_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "migrations"

_migrating = forks.Lock()


def upgrade(database: Database, found: str) -> None:
    """Bring a store from an earlier revision to ours, in one transaction."""
    config = Config()
    config.set_main_option("script_location", str(SCRIPT_FOLDER).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    if found not in {script.revision for script in scripts.walk_revisions()}:
        raise StoreVersionError(
            f"the store is from a newer release (format {found!r}); upgrade tfidf-store to open it"
        )
    if database.readonly:
        raise StoreVersionError(
            f"the store needs upgrading from format {found}; open it once with write access"
        )
    with database.writing(is_setup=True) as sql, _migrating:
        if opening.revision(sql) != schema.REVISION:  # Another process may have been quicker.
            _run(sql, scripts)
            settings.restamp(sql)


def _run(sql: Sql, scripts: ScriptDirectory) -> None:
    """Run the revisions without Alembic's global environment, which an app's own migration may be using."""

    def steps(current: tuple[str, ...], context: MigrationContext) -> list[RevisionStep]:
        newest_first = list(scripts.iterate_revisions(schema.REVISION, current))
        return [RevisionStep(scripts.revision_map, script, True) for script in reversed(newest_first)]

    engine = create_engine(
        "sqlite://", creator=lambda: _InOurTransaction(sql.driver), poolclass=StaticPool, hide_parameters=True
    )
    try:
        with engine.begin() as connection:
            options = {"version_table": schema.VERSION_TABLE, "fn": steps, "script": scripts}
            context = MigrationContext.configure(connection, opts=options)
            context.run_migrations(op=Operations(context))
    except DBAPIError as error:
        raise translated(error.orig if isinstance(error.orig, Exception) else error) from error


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
