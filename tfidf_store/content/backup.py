"""A backup that still knows where the store's files are."""

import os
from contextlib import closing

from tfidf_store.database.backup import back_up
from tfidf_store.database.connecting import checked_path, connect
from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.ingest import home
from tfidf_store.tables import origins


def backup(database: ScopedDatabase, path: str | os.PathLike[str]) -> None:
    target = checked_path(path)
    with database.reading() as sql:
        paths = home.paths_of(sql, database.file) if origins.are_any(sql) else None
    back_up(database.whole, target)
    if paths:
        with closing(connect(target, database.whole.timeout, False)) as copy, copy.writing() as sql:
            home.save(sql, paths, target)
