"""The folder that a store's relative ids start from.

It is the folder in which the store lay when it first took files. It stays so for a backup, and for a store
that is moved away from its files. Only a store that moves together with its files gets a new one.
"""

import os
from operator import itemgetter
from typing import NamedTuple

from tfidf_store.database.sql import Sql
from tfidf_store.ingest.paths import Paths, real_path, time_of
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

    sample = origins.some_files(sql, there.relative_spans())
    found, beside = max(
        ((_found(sample, paths), paths) for paths in map(Paths, [here, *_moved_along(saved, here)])),
        key=itemgetter(0),
    )
    # A few names in common prove nothing: any folder may have a README. Sync would remove all the others.
    if found.unchanged or 2 * found.named >= (_found(sample, there).named or len(sample) or 1):
        return beside
    # Without its files, a store has probably moved with its folder. That guess must not cost it documents.
    folders = [beside.path_of(id) for id in origins.saved_folders(sql) if not os.path.isabs(id)]
    is_safe_guess = not any(map(os.path.isdir, folders)) if sample else bool(folders)
    return beside if has_moved and not is_there and is_safe_guess else there


class _Found(NamedTuple):
    unchanged: int
    """How many files are there with the modification time that they had."""
    named: int
    """How many are there at all."""


def _found(sample: dict[str, int | None], paths: Paths) -> _Found:
    times = [(time_of(paths.path_of(id)), saved) for id, saved in sample.items()]
    present = [now == saved for now, saved in times if now is not None]
    return _Found(sum(present), len(present))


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
