"""Finding the files of a folder that belong in a store."""

import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest.databases import is_open_database
from tfidf_store.ingest.sync.gitignore import Patterns
from tfidf_store.readers.file_text import why_unreadable

_GITIGNORE = ".gitignore"
_GIT_LINK = re.compile(r"gitdir: ([^\0\n]+)")

_JUNCTION = 0xA0000003
"""The tag of Windows's own kind of link to a folder."""

_Rules = tuple[tuple[Patterns, str], ...]
"""Lists of patterns, the nearest first, each with the path from the folder that it was written for."""

Listings = dict[str, dict[str, os.DirEntry[str]]]
"""The entries of some folders, by name."""


class _Folder(NamedTuple):
    path: str
    device: int | None = None
    ignores: _Rules | None = None
    """The .gitignore files above it, or None if they have not been looked for."""
    excludes: _Rules = ()
    includes: _Rules = ()
    included: bool = True

    def inner(self, name: str, device: int | None, included: bool) -> "_Folder":
        rules = (_inside(each or (), name) for each in (self.ignores, self.excludes, self.includes))
        return _Folder(os.path.join(self.path, name), device, next(rules), next(rules), next(rules), included)


class Walk:
    """The regular files under a folder, with their status: by name, a folder's files before its subfolders.

    `include` and `exclude` are written like the lines of a .gitignore in the folder. `never_open` holds
    the (device, inode) of the store's own files, which are left out.
    `walked_apart` holds the paths of subfolders to leave to walks of their own.
    Such walks can share `listings`, so that the folders on the way to them are listed once.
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
        listings: Listings | None = None,
    ) -> None:
        self.skipped: dict[str, tuple[os.stat_result, str]] = {}
        """Links and special files, with the reason. What is hidden, ignored or excluded is left out."""
        self.unreadable: dict[str, str] = {}
        """Subfolders and files that could not be looked at, with the reason. They may well still exist."""
        self.mounts: set[str] = set()
        """The subfolders that lie on another device than their parents."""
        self._never_open = never_open
        self._walked_apart = walked_apart
        self._listings = {} if listings is None else listings
        self._start = _Folder(os.fspath(folder))
        self._named_hidden = Patterns(())
        self.add_patterns(include, exclude)

    def add_patterns(self, include: Iterable[str], exclude: Iterable[str]) -> None:
        """Take patterns for the folder at which the walk starts. `include` replaces any earlier one."""
        start, include, exclude = self._start, _anchored(include), _anchored(exclude)
        if exclude:
            start = start._replace(excludes=((Patterns(exclude), ""), *start.excludes))
        if include:
            start = start._replace(includes=((Patterns(include), ""),), included=False)
            self._named_hidden = Patterns(
                part for glob in include for part in glob.split("/") if part[:1] == "."
            )
        self._start = start

    def __iter__(self) -> Iterator[tuple[str, os.stat_result]]:
        pending = [self._start]
        while pending:
            folder, entries = self._list(pending.pop())
            subfolders: list[_Folder] = []
            yield from self._files(folder, entries.values(), subfolders)
            pending += [found for found in reversed(subfolders) if found.path not in self._walked_apart]

    def narrow_to(self, subfolder: str) -> bool:
        """Start at a subfolder instead, and say whether the walk would have got there.

        Whoever names one that is left out wants its files, so only the exclusions go on applying in it.
        """
        is_reached = True
        for name in Path(subfolder).relative_to(self._start.path).parts:
            folder, entries = self._list(self._start)
            self._listings[folder.path] = entries
            reached: list[_Folder] = []
            list(self._files(folder, [entries[name]] if name in entries else [], reached))
            is_reached &= bool(reached)
            inner = folder.inner(name, None, included=True)._replace(ignores=None, includes=())
            self._start = reached[0] if reached else inner
        return is_reached

    def meets(self, path: str) -> bool:
        """Say whether the walk comes to a file or folder. This uses the walk up."""
        if os.path.isdir(path):
            return self.narrow_to(path)
        parent, name = os.path.split(path)
        if not self.narrow_to(parent):
            return False
        folder, entries = self._list(self._start)
        return name in entries and bool(list(self._files(folder, [entries[name]], [])))

    def _list(self, folder: _Folder) -> tuple[_Folder, dict[str, os.DirEntry[str]]]:
        """Return a folder with its own .gitignore in force, and its entries."""
        try:
            if (entries := self._listings.get(folder.path)) is None:
                with os.scandir(folder.path) as scan:
                    entries = {entry.name: entry for entry in scan}
            if ".git" in entries:  # The rules of an outer repository stop here.
                ignores = self._repository_rules(folder.path)
            else:
                ignores = self._ignores_above(folder.path) if folder.ignores is None else folder.ignores
            if _GITIGNORE in entries:
                ignores = self._read_rules(folder.path, _GITIGNORE) + ignores
            device = os.stat(folder.path).st_dev if folder.device is None else folder.device
        except OSError as error:
            reason = why_unreadable(error, folder.path)
            if folder is self._start:
                raise UnreadableFileError(f"{folder.path}: {reason}") from error
            self.unreadable[folder.path] = reason
            return folder, {}
        return folder._replace(ignores=ignores, device=device), entries

    def _files(
        self, folder: _Folder, entries: Iterable[os.DirEntry[str]], subfolders: list[_Folder]
    ) -> Iterator[tuple[str, os.stat_result]]:
        """Yield the wanted files among the entries, and note the wanted subfolders."""
        _, device, ignores, excludes, includes, included = folder
        for entry in sorted(entries, key=attrgetter("name")):
            name, path = entry.name, entry.path
            try:
                status = os.lstat(path)
            except FileNotFoundError:
                continue
            except OSError as error:
                self.unreadable[path] = why_unreadable(error, path)
                continue

            is_folder = stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION
            if name[0] == "." and not self._named_hidden.verdict(name, name, is_folder):
                continue
            if ignores and _verdict(ignores, name, is_folder):
                continue
            if excludes and _verdict(excludes, name, is_folder):
                continue
            verdict = _verdict(includes, name, is_folder) if includes else None
            wanted = included if verdict is None else verdict

            if is_folder:
                subfolders.append(folder.inner(name, status.st_dev, wanted))
                if status.st_dev != device:
                    self.mounts.add(path)
            elif not wanted or (status.st_dev, status.st_ino) in self._never_open:
                continue
            elif stat.S_ISREG(status.st_mode):
                yield path, status
            elif stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode):
                self.skipped[path] = status, "a link, which is not followed; name it to add what it leads to"
            else:
                self.skipped[path] = status, "a pipe, socket or device"

    def _ignores_above(self, start: str) -> _Rules:
        """Gather the .gitignore files from the root of the git repository down to the top's parent."""
        top = Path(start).resolve()
        root = next((folder for folder in (top, *top.parents) if os.path.exists(folder / ".git")), top)
        ignores = self._repository_rules(str(root))
        folder = root
        for name in top.relative_to(root).parts:
            ignores = self._read_rules(str(folder), _GITIGNORE) + ignores
            # Whoever names an ignored folder wants its files, whatever the rules above it say.
            ignores = () if _verdict(ignores, name, is_folder=True) else _inside(ignores, name)
            folder /= name
        return ignores

    def _repository_rules(self, root: str) -> _Rules:
        """In a submodule or a worktree, .git is a file that names the folder, which may name a shared one."""
        link = _GIT_LINK.match(self._text(root, ".git"))
        git = os.path.join(root, link[1] if link else ".git")
        return self._read_rules(os.path.join(git, self._text(git, "commondir").strip(), "info"), "exclude")

    def _read_rules(self, folder: str, name: str) -> _Rules:
        text = self._text(folder, name)
        return ((Patterns(text.split("\n")), ""),) if text else ()

    def _text(self, folder: str, name: str) -> str:
        """Return what one of git's files holds, or nothing if it is missing or not safe to open."""
        path = os.path.join(folder, name)
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return ""
        is_own = (status.st_dev, status.st_ino) in self._never_open
        if is_own or not stat.S_ISREG(status.st_mode) or is_open_database(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read()


def is_excluded(path: str, folder: str, patterns: Iterable[str]) -> bool:
    """Say whether a folder's `exclude` matches a path inside it, or a subfolder on the way there."""
    rules: _Rules = ((Patterns(_anchored(patterns)), ""),)
    for name in Path(path).relative_to(folder).parts:
        folder = os.path.join(folder, name)
        if _verdict(rules, name, os.path.isdir(folder)):
            return True
        rules = _inside(rules, name)
    return False


def _verdict(rules: _Rules, name: str, is_folder: bool) -> bool | None:
    for patterns, prefix in rules:
        verdict = patterns.verdict(prefix + name, name, is_folder)
        if verdict is not None:
            return verdict
    return None


def _inside(rules: _Rules, name: str) -> _Rules:
    return tuple((patterns, f"{prefix}{name}/") for patterns, prefix in rules)


def _anchored(globs: Iterable[str]) -> list[str]:
    """The "./" that a shell's completion puts before a pattern is "/" in a .gitignore."""
    return [glob[1:] if glob.startswith("./") else glob for glob in globs]
