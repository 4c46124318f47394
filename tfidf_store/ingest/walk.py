"""Finding the files of a folder that belong in a store."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tfidf_store.errors import UnreadableFileError
from tfidf_store.readers.patterns import Patterns

_GITIGNORE = ".gitignore"

_Ignores = tuple[tuple[Patterns, str], ...]
"""The .gitignore files in force, the nearest first, each with the path from its folder to this one."""


class _Folder(NamedTuple):
    path: str
    prefix: str
    """The path from the top of the walk: empty, or ending in a slash."""
    ignores: _Ignores
    included: bool


class Walk:
    """The regular files under a folder, with their status: by name, a folder's files before its subfolders.

    `include` and `exclude` are written like the lines of a .gitignore in the folder. `never_open` holds
    the (device, inode) of the store's own files: closing one would drop this process's locks on it.
    `walked_apart` holds the paths of subfolders to leave to walks of their own.
    No link is followed. One that stays inside the folder leads to something that is met under its own name.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        never_open: Collection[tuple[int, int]] = (),
        walked_apart: Collection[str] = (),
    ) -> None:
        self.skipped: dict[str, str] = {}
        """Links and special files, with the reason. What is hidden, ignored or excluded is not listed."""
        self.unreadable: dict[str, str] = {}
        """Subfolders and files that could not be looked at, with the reason. They may well still exist."""
        include, exclude = _as_list(include), _as_list(exclude)
        self.top = os.fspath(folder)
        self._include = Patterns(include) if include else None
        self._exclude = Patterns(exclude) if exclude else None
        self._named_hidden = Patterns(part for glob in include for part in glob.split("/") if part[:1] == ".")
        self._never_open = never_open
        self._walked_apart = walked_apart
        self._start = _Folder(self.top, "", (), included=self._include is None)

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        pending = [self._start]
        while pending:
            folder, entries = self._list(pending.pop())
            subfolders: list[_Folder] = []
            yield from self._files(folder, entries.values(), subfolders)
            pending += [found for found in reversed(subfolders) if found.path not in self._walked_apart]

    def narrow_to(self, subfolder: str) -> bool:
        """Keep to the part of the walk that is in a subfolder. Return False if the walk never gets there."""
        for name in Path(subfolder).relative_to(self.top).parts:
            folder, entries = self._list(self._start)
            reached: list[_Folder] = []
            list(self._files(folder, [entries[name]] if name in entries else [], reached))
            if not reached:
                return False
            [self._start] = reached
        return True

    def _list(self, folder: _Folder) -> tuple[_Folder, dict[str, os.DirEntry[str]]]:
        """Return a folder with its own .gitignore in force, and its entries."""
        try:
            with os.scandir(folder.path) as scan:
                entries = {entry.name: entry for entry in scan}
            ignores = folder.ignores if folder.prefix else self._ignores_above()
            if _GITIGNORE in entries:
                ignores = self._read_gitignore(folder.path) + ignores
        except OSError as error:
            reason = why_unreadable(error, folder.path)
            if folder is self._start:
                raise UnreadableFileError(f"{folder.path}: {reason}") from error
            self.unreadable[folder.path] = reason
            return folder, {}
        return folder._replace(ignores=ignores), entries

    def _files(
        self, folder: _Folder, entries: Iterable[os.DirEntry[str]], subfolders: list[_Folder]
    ) -> Iterator[tuple[str, os.stat_result]]:
        """Yield the wanted files among the entries, and note the wanted subfolders."""
        _, prefix, ignores, included = folder
        for entry in sorted(entries, key=attrgetter("name")):
            name, path = entry.name, entry.path
            try:
                status = os.lstat(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                self.unreadable[path] = why_unreadable(error, path)
                continue

            is_folder = stat.S_ISDIR(status.st_mode)
            if name[0] == "." and not self._named_hidden.verdict(name, name, is_folder):
                continue
            if ignores and _is_ignored(ignores, name, is_folder):
                continue
            if self._exclude and self._exclude.verdict(prefix + name, name, is_folder):
                continue
            verdict = self._include.verdict(prefix + name, name, is_folder) if self._include else None
            wanted = included if verdict is None else verdict

            if is_folder:
                subfolders.append(_Folder(path, f"{prefix}{name}/", _inside(ignores, name), wanted))
            elif not wanted or (status.st_dev, status.st_ino) in self._never_open:
                continue
            elif stat.S_ISREG(status.st_mode):
                yield path, status
            elif stat.S_ISLNK(status.st_mode):
                self.skipped[path] = "a link, which is not followed; name it to add what it leads to"
            else:
                self.skipped[path] = "a pipe, socket or device"

    def _ignores_above(self) -> _Ignores:
        """Gather the .gitignore files from the root of the git repository down to the top's parent."""
        top = Path(self.top).resolve()
        root = next((folder for folder in (top, *top.parents) if os.path.exists(folder / ".git")), top)
        ignores: _Ignores = ()
        folder = root
        for name in top.relative_to(root).parts:
            ignores = self._read_gitignore(str(folder)) + ignores
            # Whoever names an ignored folder wants its files, whatever the rules above it say.
            ignores = () if _is_ignored(ignores, name, is_folder=True) else _inside(ignores, name)
            folder /= name
        return ignores

    def _read_gitignore(self, folder: str) -> _Ignores:
        path = os.path.join(folder, _GITIGNORE)
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            return ()
        if not stat.S_ISREG(status.st_mode) or (status.st_dev, status.st_ino) in self._never_open:
            return ()
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return ((Patterns(file.read().split("\n")), ""),)


def _is_ignored(ignores: _Ignores, name: str, is_folder: bool) -> bool:
    for patterns, prefix in ignores:
        verdict = patterns.verdict(prefix + name, name, is_folder)
        if verdict is not None:
            return verdict
    return False


def _inside(ignores: _Ignores, name: str) -> _Ignores:
    return tuple((patterns, f"{prefix}{name}/") for patterns, prefix in ignores)


def _as_list(globs: Iterable[str]) -> list[str]:
    """Accept a lone pattern, and the "./" that a shell's completion puts before one."""
    globs = [globs] if isinstance(globs, str) else globs
    return [glob[1:] if glob.startswith("./") else glob for glob in globs]


def why_unreadable(error: OSError, path: str) -> str:
    culprit = "" if error.filename in (path, None) else f"{error.filename}: "
    return f"cannot be read ({culprit}{error.strerror}); check its path and permissions"
