"""Recognising the files that are SQLite databases that must not be opened.

To close any descriptor of a file drops all of this process's locks on it. Another process then takes the
database for unused and deletes its WAL, with every commit that we make afterwards.
"""

import os
import stat
import sys
from contextlib import suppress

_SIDE_FILE_ENDINGS = ("-wal", "-shm", "-journal")

_DESCRIPTORS = "/proc/self/fd" if sys.platform == "linux" else "/dev/fd"
_SIGNATURES = (b"SQLite format 3\0", (3007000).to_bytes(4, sys.byteorder))
"""How a database begins, and how its -shm file does."""
_LEAST_PAGE_BYTES = 512
_HEAD_BYTES = 4096


def own_files(database: str | None) -> set[tuple[int, int]]:
    """Return the device and inode of a store's file and of its side files."""
    return {identity for path in _own_paths(database) if (identity := identity_of(path))}


def is_own(path: str, database: str | None) -> bool:
    """Say whether this is one of a store's files, under any name, or would become one."""
    return path in _own_paths(database) or identity_of(path) in own_files(database)


def is_open_database(path: str) -> bool:
    """Say whether this process has the file open as a database, or the database whose side file it is."""
    database = database_of(path)
    return _is_open(path) or (database != path and _is_open(database))


def is_binary(path: str) -> bool:
    """Say whether a file holds a database, or anything else that is not text. It is safe on any file."""
    if not os.path.isfile(path):
        return False
    if not os.path.getsize(path):
        return _has_side_files(path)
    if is_open_database(path):
        return True
    with open(path, "rb") as file:
        return b"\0" in file.read(_HEAD_BYTES)


def database_of(path: str) -> str:
    """Return a path without the ending of a side file."""
    return path.rpartition("-")[0] if path.endswith(_SIDE_FILE_ENDINGS) else path


def _is_open(path: str) -> bool:
    """Read through the descriptors that the process already has, since that closes nothing.

    The files that SQLite locks are whole pages, which spares nearly all others the search. On Windows a
    lock belongs to its own handle, and is in no danger.
    """
    if sys.platform == "win32":
        return False
    try:
        status = os.stat(path)
        if status.st_size % _LEAST_PAGE_BYTES or not stat.S_ISREG(status.st_mode):
            return False
        descriptors = os.listdir(_DESCRIPTORS)
    except OSError:
        return False
    for descriptor in map(int, descriptors):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), status):
                head = os.pread(descriptor, len(_SIGNATURES[0]), 0)
                # A new database is still empty, and an encrypted one is known only by its side files.
                return not head or head.startswith(_SIGNATURES) or _has_side_files(path)
    return False


def _has_side_files(path: str) -> bool:
    return any(os.path.exists(path + ending) for ending in _SIDE_FILE_ENDINGS)


def _own_paths(database: str | None) -> list[str]:
    return [os.path.realpath(database) + ending for ending in ("", *_SIDE_FILE_ENDINGS)] if database else []


def identity_of(path: str) -> tuple[int, int] | None:
    """Return the device and inode of what is at a path."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
