"""Between a document's id and its name at the prompt, which for a file is its path from here."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from tfidf_store import DocumentNotFoundError, InvalidInputError
from tfidf_store.cli.output import counted
from tfidf_store.cli.stores import Db

if TYPE_CHECKING:
    from tfidf_store import SourceFile, Store


class Names:
    def __init__(self, store: "Store", db: Db) -> None:
        self._store = store
        self._paths_win = db.is_above
        """Whether a name that is both an id and a path means the path. Below the store's folder, it does."""

    def known(self, name: str) -> str | None:
        """Return the id that a user means, which may be that of a text in chunks."""
        if not name:  # As from an unset variable.
            return None
        meanings = [name, self._store.file_id(name)]
        return next(filter(self._store.ids, meanings[::-1] if self._paths_win else meanings), None)

    def document(self, name: str) -> str:
        """Return the id of the one document that a user means."""
        known = self.known(name)
        if known is None:
            raise DocumentNotFoundError(name)
        first, *others = self._store.ids(known)
        if others:
            parts, example = counted(len(others) + 1, "document"), self.of([first])[first]
            raise InvalidInputError(f"{name} is stored as {parts}; name one, such as {example!r}")
        return first

    def sorted_out(self, names: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
        """Return the ids that some names stand for, those that are files or folders, and the unknown ones."""
        ids, paths, unknown = [], [], []
        for name in names:
            # An empty name, as from an unset variable, must not stand for the current folder.
            if name and (self._paths_win or not self._store.ids(name)) and self._store.ids_from(name):
                paths.append(name)
            elif id := self.known(name):
                ids.append(id)
            else:
                unknown.append(name)
        return ids, paths, unknown

    def of_file(self, id: str) -> str:
        """Return the path from here of a file's or folder's id, whether or not it has documents."""
        if os.path.isabs(id) or self._here == ".":
            return id
        return id if os.path.isabs(self._here) else posixpath.relpath(id, self._here)

    @cached_property
    def _here(self) -> str:
        return self._store.file_id(os.curdir)

    def of(self, ids: Iterable[str], files: Mapping[str, "SourceFile"] | None = None) -> dict[str, str]:
        """Return each id's name. A chunk's is its file's path with its own ending, as in `../a.md#2`."""
        names = {id: id for id in ids}
        if files is None:
            files = self._store.files_of(id for id in names if self._here != "." or "\\" in id)
        for id, file in files.items():
            if not file.is_imported:
                names[id] = path_from_here(file) + id.removeprefix(file.id)
        moved = {name: id for id, name in names.items() if name != id and not name.startswith(("..", os.sep))}
        if moved and not self._paths_win and self._store.ids(*moved):
            names |= {id: os.path.join(os.curdir, name) for name, id in moved.items()}  # Or an id would win.
        return names


def path_from_here(file: "SourceFile") -> str:
    """Return a path that opens the file. One that lies outside the store's folder stays absolute."""
    if os.path.isabs(file.id) or os.path.splitdrive(file.path)[0] != os.path.splitdrive(os.getcwd())[0]:
        return file.path
    return min(os.path.relpath(file.path).replace(os.sep, "/"), file.path, key=len)
