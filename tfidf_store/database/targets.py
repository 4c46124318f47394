"""From what the user names to a Database."""

import os
import sqlite3
from contextlib import closing, suppress
from typing import TypeAlias

from tfidf_store.database.borrowed import AppConnection, BorrowedDatabase
from tfidf_store.database.database import Database
from tfidf_store.database.memory import MemoryDatabase
from tfidf_store.database.own_file import FileDatabase
from tfidf_store.errors import InvalidInputError, StorageError

Target: TypeAlias = str | os.PathLike[str] | AppConnection

OLDEST_SQLITE = (3, 33)
"""It brought UPDATE FROM, and an integrity check of one table."""
_SQLITE_WITH_JSON = (3, 38)


def connect(target: Target, timeout: float, readonly: bool) -> Database:
    """Return the database that a path, the name of a database in memory or an app's connection stands for."""
    _require_usable_sqlite()
    if not isinstance(target, str | os.PathLike):
        return BorrowedDatabase(target, timeout, readonly)
    name = checked_path(target)
    if name == ":memory:" or (isinstance(target, str) and _is_memory_uri(name)):
        return MemoryDatabase(name, timeout, readonly)
    return FileDatabase(name, timeout, readonly)


def checked_path(path: str | os.PathLike[str]) -> str:
    with suppress(TypeError, UnicodeEncodeError):
        if (name := os.fsencode(path)) and b"\0" not in name:
            return os.path.expanduser(os.fsdecode(name))
    raise InvalidInputError(f"{path!r} is not a path; name a file")


def _is_memory_uri(name: str) -> bool:
    """Any other URI with options is refused, as it would become the name of a new file."""
    if not name.startswith("file:"):
        return False
    place, _, options = name.partition("?")
    if place == "file::memory:" or "mode=memory" in options.split("&"):
        return True
    if options:
        raise InvalidInputError(f"{name!r} is a SQLite URI; pass the file's path, or a connection to it")
    return False


def _require_usable_sqlite() -> None:
    version = sqlite3.sqlite_version_info
    if version < OLDEST_SQLITE or (version < _SQLITE_WITH_JSON and not _has_json()):
        raise StorageError(
            f"a store needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later with its JSON functions, and "
            f"this Python has {'.'.join(map(str, version))}; use a Python with a newer SQLite"
        )


def _has_json() -> bool:
    with closing(sqlite3.connect(":memory:")) as driver:
        return bool(driver.execute("SELECT 1 FROM pragma_function_list WHERE name = 'json'").fetchall())
