"""Finding what new files and folders were called before, so that their labels and options follow them.

A file was renamed if the file system knows it for the same one, or if it has the bytes of one that is gone.
A folder was if the file system knows it, or if it is gone and most of its files have gone to one new folder.
"""

import os
from collections import Counter
from functools import cache

from tfidf_store.database.sql import Sql
from tfidf_store.ingest.paths import Paths, is_there, nearest, upwards
from tfidf_store.ingest.sync import labels
from tfidf_store.ingest.sync.contents import Candidate
from tfidf_store.ingest.sync.folders import Folders
from tfidf_store.ingest.sync.identity import fingerprint, identity
from tfidf_store.tables import origins
from tfidf_store.tables.origins import File


class Renames:
    def __init__(self, sql: Sql, paths: Paths, folders: Folders, candidates: list[Candidate]) -> None:
        self._sql, self._paths = sql, paths
        self.files: dict[str, File] = {}
        """What each renamed file was, by its new path."""
        self.folders: dict[str, str] = {}
        """The old path of each renamed folder, by its new one."""
        if candidates and origins.are_any(sql):
            self._saved = origins.saved_files(sql, [file.id for file in candidates])
            self._find_files(candidates)
            self._find_folders(folders, candidates)
            self._find_files_by_folder(candidates)
            self._add_labels()

    def _find_files(self, candidates: list[Candidate]) -> None:
        now = {file.path: identity(file.path) for file in candidates}
        new = [file for file in candidates if not self._is_the_saved_one(file, now[file.path])]
        marks = {
            mark for file in new for mark in (now[file.path], file.modified, file.status.st_size) if mark
        }
        left: dict[str | bytes | int | None, dict[str, File]] = {}
        sizes = set()
        for old in origins.lookalikes(self._sql, list(marks)) if marks else ():
            path = self._paths.path_of(old.id)
            name = os.path.basename(path)
            if not is_there(path):
                sizes.add(old.size)
                for mark in filter(None, (_mark(old), old.fingerprint)):
                    left.setdefault(mark, {})[name] = old
            elif old.identity and old.identity != identity(path):  # Another file has taken its name.
                left[old.identity] = {name: old}

        for file in new:
            name, size = os.path.basename(file.path), file.status.st_size
            same_time = left.get(file.modified, {})  # Files that were written together share a time.
            olds = left.get(now[file.path]) or (same_time if name in same_time or len(same_time) == 1 else {})
            if not olds and size and size in sizes and not file.problem:
                hashed = fingerprint(file.path)
                olds = (
                    left.get(hashed, {}) if hashed != self._saved.get(file.id, File("")).fingerprint else {}
                )
            if olds:
                self.files[file.path] = olds.get(name) or next(iter(olds.values()))

    def _is_the_saved_one(self, file: Candidate, now: str) -> bool:
        return file.id in self._saved and _mark(self._saved[file.id]) in (now or None, file.modified)

    def _find_folders(self, folders: Folders, candidates: list[Candidate]) -> None:
        @cache
        def file_count(folder: str) -> int:
            return len(origins.times(self._sql, self._paths.spans(folder)))

        moved: Counter[tuple[str, str]] = Counter()
        for path, file in self.files.items():
            for new, old in zip(upwards(path), upwards(self._paths.path_of(file.id)), strict=False):
                if os.path.basename(new) != os.path.basename(old) or new == old:
                    break
                moved[os.path.dirname(new), os.path.dirname(old)] += 1
        for (new, old), count in moved.items():
            if not is_there(old) and 2 * count > file_count(old) > 0 and not file_count(new):
                self.folders[new] = old

        known = {each: path for path, each in folders.identities.items() if each}
        parents = {os.path.dirname(file.path) for file in candidates} if known else ()
        for new in {folder for parent in parents for folder in upwards(parent)}:
            if (old := known.get(identity(new), new)) != new and not file_count(new):
                self.folders[new] = old

    def _find_files_by_folder(self, candidates: list[Candidate]) -> None:
        """An editor may have replaced a file since its folder was renamed."""
        old_ids = {
            file.path: self._paths.id_of(self.folders[folder] + file.path.removeprefix(folder))
            for file in candidates
            if self.folders and file.path not in self.files and (folder := nearest(file.path, self.folders))
        }
        saved = origins.saved_files(self._sql, list(old_ids.values()))
        self.files |= {path: saved[id] for path, id in old_ids.items() if id in saved}

    def _add_labels(self) -> None:
        owned = origins.owned(self._sql, [old.id for old in self.files.values()])
        found = labels.of_documents(self._sql, owned)
        for path, old in self.files.items():
            self.files[path] = old._replace(labels=labels.combined(found.get(old.id), old.labels))


def _mark(file: File) -> str | int | None:
    """Until an upgraded store has read a file again, it knows it by its modification time."""
    return file.modified if file.identity is None else file.identity
