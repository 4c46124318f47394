"""Between a document's id and its name at the prompt, which for a file is its path from here."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from tfidf_store import DocumentNotFoundError, InvalidInputError
from tfidf_store.cli.stores import Db
from tfidf_store.wording import counted

if TYPE_CHECKING:
    from tfidf_store import SourceFile, Store


class Names:
    def __init__(self, store: "Store", db: Db) -> None:
        self._store = store
        self._store_folder = os.path.dirname(db.real_path)
        self._prefers_paths = db.is_above
        """Whether a name that is both an id and a path means the path. Below the store's folder, it does."""

    def known(self, name: str) -> str | None:
        """Return the id that a user means, which may be that of a text in chunks."""
        if not name:  # As from an unset variable.
            return None
        meanings = [name, self._store.file_id(name)]
        return next(filter(self._store.ids, meanings[::-1] if self._prefers_paths else meanings), None)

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

    def classify(self, names: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
        """Return the ids that some names stand for, those that are files or folders, and the unknown ones."""
        ids, paths, unknown = [], [], []
        for name in names:
            # An empty name, as from an unset variable, must not stand for the current folder.
            if name and (self._prefers_paths or not self._store.ids(name)) and self._store.knows(name):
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
        if not os.path.isabs(self._here):
            return posixpath.relpath(id, self._here)
        is_at_home = self._store.file_id(self._store_folder) == "."  # A backup's files lie elsewhere.
        return _shortest(os.path.normpath(os.path.join(self._store_folder, id))) if is_at_home else id

    def of(self, ids: Iterable[str], files: Mapping[str, "SourceFile"] | None = None) -> dict[str, str]:
        """Return each id's name. A chunk's is its file's path with its own ending, as in `../a.md#2`."""
        names = {id: id for id in ids}
        if files is None:
            files = self._store.files_of(id for id in names if self._here != "." or "\\" in id)
        for id, file in files.items():
            if not file.is_imported:
                names[id] = path_from_here(file) + id.removeprefix(file.id)
        moved = {name: id for id, name in names.items() if name != id and not name.startswith(("..", os.sep))}
        if moved and not self._prefers_paths and self._store.ids(*moved):
            # Without "./", such a name would mean the document that has it as its id.
            names |= {id: os.path.join(os.curdir, name) for name, id in moved.items()}
        return names

    @cached_property
    def _here(self) -> str:
        return self._store.file_id(os.curdir)


def path_from_here(file: "SourceFile") -> str:
    """Return a path that opens the file. One that lies outside the store's folder stays absolute."""
    return file.path if os.path.isabs(file.id) else _shortest(file.path)


def _shortest(path: str) -> str:
    try:
        return min(os.path.relpath(path).replace(os.sep, "/"), path, key=len)
    except ValueError:  # It lies on another drive.
        return path
