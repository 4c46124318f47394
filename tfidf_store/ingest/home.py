"""The folder that a store's relative ids start from.

It is the folder in which the store lay when it first took files. It stays so for a backup, and for a store
that is moved away from its files. Only a store that moves together with its files gets a new one.
"""

import os

from tfidf_store.database.sql import Sql
from tfidf_store.ingest.paths import Paths, real_path
from tfidf_store.tables import origins
from tfidf_store.tables.origins import Home


def paths_of(sql: Sql, database: str | None) -> Paths:
    here, saved = _folder_of(database), origins.home(sql)
    if saved is None or saved.folder == here:
        return Paths(here or None)
    there = Paths(saved.folder or None)
    if not here or not saved.folder:
        return there
    has_moved, is_there = saved.store_folder != here, os.path.isdir(saved.folder)
    if is_there and not has_moved:
        return there

    ids = origins.some_ids(sql, there.relative_spans())

    def found(paths: Paths) -> int:
        return sum(os.path.lexists(paths.path_of(id)) for id in ids if id != ".")

    beside = max(map(Paths, [here, *_moved_along(saved, here)]), key=found)
    # The files beside the store win if over half as many are found there, so a partial copy will do.
    return beside if 2 * found(beside) > found(there) or (ids and has_moved and not is_there) else there


def is_saved(sql: Sql, paths: Paths, database: str | None) -> bool:
    return origins.home(sql) == Home(paths.home or "", _folder_of(database))


def save(sql: Sql, paths: Paths, database: str | None) -> None:
    origins.save_home(sql, Home(paths.home or "", _folder_of(database)))


def _moved_along(saved: Home, here: str) -> list[str]:
    """Return where the folder is if it has moved just as the store has."""
    try:
        return [os.path.normpath(os.path.join(here, os.path.relpath(saved.folder, saved.store_folder)))]
    except ValueError:  # They lay on different drives.
        return []


def _folder_of(database: str | None) -> str:
    return os.path.dirname(real_path(database)) if database else ""
