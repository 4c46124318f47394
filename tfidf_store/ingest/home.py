"""The folder that a store's relative ids start from.

It is the folder in which the store lay when it first took files. It stays so for a backup, and for a store
that is moved away from its files. Only a store that moves together with its files gets a new one.
Where that cannot be told, reads go by a guess, and nothing is taken in until the user names a known path.
"""

import os
from collections.abc import Sequence

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.databases import identity_of
from tfidf_store.ingest.paths import Paths, is_within, real_path
from tfidf_store.tables import origins
from tfidf_store.tables.origins import Home


def paths_of(sql: Sql, database: str | None, named: Sequence[str] = ()) -> Paths:
    return _possible(sql, database, named)[0]


def settled(sql: Sql, database: str | None, named: Sequence[str]) -> Paths:
    """Return the same, or raise if it would be a guess."""
    likeliest, *others = _possible(sql, database, named)
    if not others:
        return likeliest
    folders = _relative_folders(sql)
    id = min(folders or origins.some_files(sql, likeliest.relative_spans()))
    raise InvalidInputError(
        f"the store was copied or moved, and its files may be in {likeliest.home} or in {others[0].home};"
        f" to choose, {'sync' if folders else 'add or import'} either {likeliest.path_of(id)}"
        f" or {others[0].path_of(id)} by name"
    )


def is_on_record(sql: Sql, paths: Paths, path: str) -> bool:
    """Say whether a path is or holds a file or folder that the store knows."""
    folders = map(paths.path_of, origins.saved_folders(sql))
    return bool(origins.some_files(sql, paths.spans(path))) or any(is_within(each, path) for each in folders)


def _possible(sql: Sql, database: str | None, named: Sequence[str]) -> list[Paths]:
    """Return the one or two folders that may be the store's home, the likelier first."""
    here, saved = _folder_of(database), origins.home(sql)
    if saved is None or saved.folder == here:
        return [Paths(here or None)]
    there = Paths(saved.folder or None)
    has_moved, is_there = saved.store_folder != here, os.path.isdir(saved.folder)
    if not database or not saved.folder or (is_there and not has_moved):
        return [there]
    inode = _inode_of(here)
    if saved.folder == saved.store_folder and inode and inode == saved.store_folder_inode:
        return [Paths(here)]  # The folder was renamed, with the store in it.

    files, folders = origins.some_files(sql, there.relative_spans()), _relative_folders(sql)
    if not files and not folders:
        return [there]

    def found(paths: Paths, ids: list[str] = files) -> set[str]:
        return {id for id in ids if os.path.lexists(paths.path_of(id))}

    beside = max(map(Paths, [here, *_moved_along(saved, here)]), key=lambda paths: len(found(paths)))
    # A few names prove nothing, since any folder may have a README.
    if files and found(beside) >= found(there) and 2 * len(found(beside)) >= len(files):
        return [beside]
    is_copy = has_moved and os.path.exists(os.path.join(saved.store_folder, os.path.basename(database)))
    has_traces = found(beside, files + folders) - ({"."} if is_there else set())
    if not has_traces and not is_copy:
        return [beside if has_moved and not is_there else there]

    def is_named(paths: Paths) -> bool:
        inside = [path for path in named if not os.path.isabs(paths.id_of(path))]
        return any(is_on_record(sql, paths, path) for path in inside)

    both = [beside, there] if has_traces and is_copy else [there, beside]
    return list(filter(is_named, both)) or both


def _relative_folders(sql: Sql) -> list[str]:
    return [id for id in origins.saved_folders(sql) if not os.path.isabs(id)]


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
