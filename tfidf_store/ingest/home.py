"""The folder that a store's relative ids start from.

It is the folder in which the store lay when it first took files. It stays so for a backup, and for a store
that is moved away from its files. Only a store that moves together with its files gets a new one.
"""

import os

from tfidf_store.database.sql import Sql
from tfidf_store.ingest.databases import identity_of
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

    inode = _inode_of(here)
    if saved.folder == saved.store_folder and inode and inode == saved.store_folder_inode:
        return Paths(here)  # The folder was renamed, with the store in it.

    sample = origins.some_files(sql, there.relative_spans())

    def found(paths: Paths) -> int:
        return sum(os.path.lexists(paths.path_of(id)) for id in sample)

    # A partial copy will do, but a few names prove nothing: any folder may have a README.
    beside = max(map(Paths, [here, *_moved_along(saved, here)]), key=found)
    if 2 * found(beside) > (found(there) or max(len(sample) - 1, 0)):
        return beside
    # Without its files, a store has probably moved with its folder. That guess must not cost it documents.
    folders = [beside.path_of(id) for id in origins.saved_folders(sql) if not os.path.isabs(id)]
    is_safe_guess = not any(map(os.path.isdir, folders)) if sample else bool(folders)
    return beside if has_moved and not is_there and is_safe_guess else there


def is_saved(sql: Sql, paths: Paths, database: str | None) -> bool:
    return origins.home(sql) == _home(paths, database)


def save(sql: Sql, paths: Paths, database: str | None) -> None:
    origins.save_home(sql, _home(paths, database))


def _home(paths: Paths, database: str | None) -> Home:
    here = _folder_of(database)
    return Home(paths.home or "", here, _inode_of(here))


def _inode_of(folder: str) -> str | None:
    """Some file systems have no inodes, and give 0."""
    device, inode = identity_of(folder) or (0, 0)
    return f"{device}:{inode}" if inode else None


def _moved_along(saved: Home, here: str) -> list[str]:
    """Return where the folder is if it has moved just as the store has."""
    try:
        return [os.path.normpath(os.path.join(here, os.path.relpath(saved.folder, saved.store_folder)))]
    except ValueError:  # They lay on different drives.
        return []


def _folder_of(database: str | None) -> str:
    return os.path.dirname(real_path(database)) if database else ""
