"""Paths as a store sees them: the id that each has, and which are the store's own files."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tfidf_store.errors import InvalidInputError

AnyPath = str | os.PathLike[str]

_SIDE_FILES = ("", "-wal", "-shm", "-journal")
_RELATIVE_IDS = [("", "/"), ("0", "\U0010ffff" * 2)]

# A byte that is not UTF-8 is spelled \xe9 in an id. A backslash that would read as such is spelled \x5c.
_BYTE = "x(5c|[89a-f][0-9a-f])"
_LIKE_A_BYTE = re.compile(rf"\\(?={_BYTE})".encode())
_SPELLED_BYTE = re.compile(rf"\\{_BYTE}".encode())


class Places:
    """An id is a path from the store's folder if it lies inside that folder, and otherwise absolute."""

    def __init__(self, database: Path | None) -> None:
        self._given = database

    @cached_property
    def _database(self) -> str | None:
        return os.path.realpath(self._given) if self._given else None

    @cached_property
    def _home(self) -> str | None:
        return self._database and os.path.dirname(self._database)

    @cached_property
    def _inside_home(self) -> str | None:
        return self._home and inside(self._home)

    def id_of(self, real_path: str) -> str:
        if real_path == self._home:
            return "."
        name = real_path.removeprefix(self._inside_home or "")
        if name.isascii() and "\\" not in name:
            return name
        return _LIKE_A_BYTE.sub(rb"\\x5c", os.fsencode(name)).decode(errors="backslashreplace")

    def path_of(self, id: str) -> str:
        name = _SPELLED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), id.encode())
        return os.path.normpath(os.path.join(self._home or "", os.fsdecode(name)))

    def spans(self, id: str) -> list[tuple[str, str]]:
        """Return the ranges that hold an id, and the ids of all that lies under it."""
        if id == ".":
            return _RELATIVE_IDS
        stem = id.rstrip("/")
        spans = [(id, id + "\x01"), (stem + "/", stem + "0")]  # "0" is the character after "/".
        holds_home = id.startswith("/") and self._home and is_within(self._home, self.path_of(id))
        return spans + _RELATIVE_IDS if holds_home else spans

    @cached_property
    def own_files(self) -> set[tuple[int, int]]:
        """The device and inode of each. To open and close one would drop this process's locks on it."""
        found = set()
        for path in self._own_paths():
            with suppress(OSError):
                status = os.stat(path)
                found.add((status.st_dev, status.st_ino))
        return found

    def is_own(self, real_path: str) -> bool:
        """Say whether this is one of the store's files, under any name, or would become one."""
        try:
            status = os.stat(real_path)
        except OSError:
            return real_path in self._own_paths()
        return (status.st_dev, status.st_ino) in self.own_files

    def _own_paths(self) -> list[str]:
        return [self._database + ending for ending in _SIDE_FILES] if self._database else []


def real_path(path: AnyPath) -> str:
    """Return the one spelling of a path, which need not exist."""
    if isinstance(path, str | os.PathLike) and os.fspath(path):
        with suppress(ValueError):
            return os.path.realpath(os.path.expanduser(os.fsdecode(path)))
    raise InvalidInputError(f"{path!r:.80} is not a path; give each path as a string or a Path")


def inside(folder: str) -> str:
    """Return what the paths under a folder begin with."""
    return folder.rstrip("/") + "/"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(inside(folder))
