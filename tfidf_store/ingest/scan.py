"""Comparing what is on disk with what a store last read, without opening a file."""

import os
import stat
import zlib

from tfidf_store.database.sql import Sql
from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest import databases
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, as_text, is_within, real_path
from tfidf_store.ingest.reading import Candidate, recipe
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.walk import why_unreadable
from tfidf_store.tables import origins


class Scan:
    """A scan of the files whose ids lie in `spans`."""

    def __init__(
        self,
        sql: Sql,
        paths: Paths,
        folders: Folders,
        spans: origins.Spans,
        database: str | None,
        report: Report,
    ) -> None:
        self.paths, self.database = paths, database
        self.candidates: list[Candidate] = []
        self.mounts: set[str] = set()
        """The folders met that are mount points."""
        self._folders, self._report = folders, report
        self._given_up: list[str] = []
        self._unmet = origins.stamps(sql, spans)
        """The stamp and recipe of each saved file that the scan has not come to yet."""
        self._known = set(self._unmet)
        self._own_options = {
            id: Options.from_json(saved) for id, saved in origins.own_options(sql, spans).items()
        }
        self._named: set[str] = set()

    def name(self, path: str, given: Options) -> None:
        """Take a file that the user names. Do so before walking any folder."""
        id = self.paths.id_of(path)
        self._named.add(id)
        own = self._own_options.pop(id, Options()).overridden_by(given)
        if databases.is_own(path, self.database):
            self._report.note_skipped(id, "one of the store's own files; leave it out", is_failure=False)
            return
        try:
            self.candidates.append(self._named_file(id, path, os.stat(path), own)._replace(is_named=True))
        except OSError as error:
            self.give_up_on(path, why_unreadable(error, path))

    def walk(self, folder: str) -> None:
        """Go through a folder. This loop is nearly all the time of a sync that finds no change."""
        walk, options = self._folders.walk(folder), self._folders.options(folder)
        id_of, stamp, unmet = self.paths.id_of, options.stamp, self._unmet
        folder_name, start = self._folders.name_of(folder), len(folder.rstrip(os.sep))
        added = self._folders.nearest(folder) or folder
        naming = zlib.crc32(f"{id_of(added)}/{self._folders.name_of(added)}".encode())
        apart = self._named | self._own_options.keys()
        unchanged = 0
        for path, status in walk:
            id = id_of(path)
            if id in apart:
                continue
            file_recipe = recipe(path, naming)
            if unmet.pop(id, None) == (stamp(status), file_recipe):
                unchanged += 1
            else:
                name = (folder_name + as_text(path[start:].replace(os.sep, "/"))).lstrip("/")
                self.candidates.append(Candidate(id, path, name, status, options, file_recipe))
        self._report.unchanged += unchanged
        self.mounts |= walk.mounts | set(filter(os.path.ismount, [folder]))
        for path, (status, reason) in walk.skipped.items():  # Recorded, so as to be reported only once.
            if (id := id_of(path)) not in self._named:
                unmet.pop(id, None)
                self.candidates.append(Candidate(id, path, "", status, options, 0, problem=reason))
        for path, reason in walk.unreadable.items():
            self.give_up_on(path, reason)

    def walk_if_readable(self, folder: str) -> None:
        try:
            self.walk(folder)
        except UnreadableFileError as error:
            self.give_up_on(folder, str(error).removeprefix(f"{folder}: "))

    def revisit_named_files(self) -> None:
        """A file that was once added by name stays while it exists, even if it is hidden or excluded."""
        for id, own in self._own_options.items():
            path = self.paths.path_of(id)
            status = self.status(path)
            if status is None or not stat.S_ISREG(status.st_mode) or databases.is_own(path, self.database):
                continue
            file = self._named_file(id, path, status, own)
            if self._unmet.pop(id, None) == (file.stamp, file.recipe):
                self._report.unchanged += 1
            else:
                self.candidates.append(file)

    def status(self, path: str) -> os.stat_result | None:
        """Return the status of a saved path, unless it is gone, spelled otherwise or leads through a link."""
        try:
            return os.lstat(path) if real_path(path) == path else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            self.give_up_on(path, why_unreadable(error, path))
            return None

    def give_up_on(self, path: str, reason: str) -> None:
        """Report a file or folder as failed, and keep whatever came from it."""
        self._given_up.append(path)
        self._report.note_skipped(self.paths.id_of(path), reason, is_failure=True)

    def new_files(self) -> list[Candidate]:
        """Return the files met in folders that the store has never seen."""
        met = (file for file in self.candidates if not (file.is_named or file.problem))
        return [file for file in met if file.id not in self._known]

    def has_met_files_in(self, sql: Sql, folder: str) -> bool:
        return not origins.times(sql, self.paths.spans(folder)).keys() <= self._unmet.keys()

    def gone(self) -> list[str]:
        """Return the files that the store has read, and that no longer belong in it."""
        if not self._given_up:
            return list(self._unmet)
        paths = {id: self.paths.path_of(id) for id in self._unmet}
        return [id for id, path in paths.items() if not any(is_within(path, kept) for kept in self._given_up)]

    def _named_file(self, id: str, path: str, status: os.stat_result, own: Options) -> Candidate:
        name, options = as_text(os.path.basename(path)), self._folders.options_of_file(path, own)
        return Candidate(id, path, name, status, options, recipe(path, 0), own)
