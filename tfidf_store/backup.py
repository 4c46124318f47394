"""A backup that still knows where the store's files are."""

import os
from contextlib import closing

from tfidf_store.database.backup import back_up
from tfidf_store.database.database import Database
from tfidf_store.database.targets import checked_path, connect
from tfidf_store.ingest import home
from tfidf_store.models import real_number
from tfidf_store.opening import find_store
from tfidf_store.tables import origins
from tfidf_store.tables.format import REVISION
from tfidf_store.tables.lifecycle.revisions import revision


def backup(database: Database, path: str | os.PathLike[str]) -> None:
    target = checked_path(path)
    with database.reading() as sql:
        has_files = revision(sql) == REVISION and origins.are_any(sql)
        paths = home.paths_of(sql, database.file) if has_files else None
    back_up(database, target)
    if paths:
        with closing(connect(target, database.timeout, False)) as copy, copy.writing() as sql:
            home.save(sql, paths, target)


def backup_file(store: str | os.PathLike[str], path: str | os.PathLike[str], *, timeout: float = 30) -> None:
    """Back up a store of any release without opening it as a `Store`, which would upgrade an older one."""
    with closing(connect(checked_path(store), real_number("timeout", timeout, 0, 1e9), True)) as database:
        find_store(database)
        backup(database, path)
