"""Comparing what is on disk with what a store last read, without opening a file."""

import os
import stat
import zlib
from collections.abc import Iterable

from tfidf_store.database.sql import Sql
from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest import databases
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, as_text, nearest, real_path, upwards
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.sync.changes import FROM_ELSEWHERE
from tfidf_store.ingest.sync.contents import Candidate, recipe
from tfidf_store.ingest.sync.folders import Folders
from tfidf_store.readers.file_text import why_unreadable
from tfidf_store.tables import origins
from tfidf_store.tables.origins import File

_ABSENT = 0, None
"""The stamp and recipe of a file that is on record only for its labels or options."""


class Scan:
    """A scan of the files whose ids lie in `spans`."""

    def __init__(
        self, sql: Sql, paths: Paths, folders: Folders, spans: origins.Spans, database: str | None
    ) -> None:
        self.paths, self.database = paths, database
        self.report = Report()
        self.candidates: list[Candidate] = []
        self.mounts: set[str] = set()
        """The folders met that are mount points."""
        self.walked: list[str] = []
        self._folders = folders
        self._given_up: set[str] = set()
        self._unmet = origins.stamps(sql, spans)
        """The stamp and recipe of each saved file that the scan has not come to yet."""
        self._saved_options = origins.own_options(sql, spans)
        self._own_options = {id: Options.from_json(saved) for id, saved in self._saved_options.items()}
        self._named: set[str] = set()

    def name(self, path: str, given: Options) -> None:
        """Take a file that the user names. Do so before walking any folder."""
        id = self.paths.id_of(path)
        self._named.add(id)
        own = self._own_options.pop(id, Options()).overridden_by(given)
        if databases.is_own(path, self.database):
            self.report.note_skipped(id, "one of the store's own files; leave it out", is_failure=False)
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
        self.report.unchanged += unchanged
        self.walked.append(folder)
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

    def revisit(self, folders: Iterable[str]) -> None:
        """Walk those of some added folders that are still there."""
        for folder in folders:
            status = self.status(folder)
            if status and stat.S_ISDIR(status.st_mode):
                self.walk_if_readable(folder)

    def revisit_named_files(self) -> None:
        """A file that was once added by name stays while it exists, even if it is hidden or excluded."""
        for id, own in self._own_options.items():
            path = self.paths.path_of(id)
            status = self.status(path)
            if status is None or not stat.S_ISREG(status.st_mode) or databases.is_own(path, self.database):
                continue
            file = self._named_file(id, path, status, own)
            if self._unmet.pop(id, None) == (file.stamp, file.recipe):
                self.report.unchanged += 1
            else:
                self.candidates.append(file)

    def named_before(self) -> list[str]:
        """Return the files and folders that were added by name, less the files that are named now."""
        return [*map(self.paths.path_of, self._own_options), *self._folders.own_options]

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
        self._given_up.add(path)
        self.report.note_skipped(self.paths.id_of(path), reason, is_failure=True)

    def settle_candidates(self, sql: Sql) -> None:
        """Leave out the files that are known to have a problem, and mark those whose id is taken."""
        ids = [file.id for file in self.candidates if not file.is_named]
        saved, taken = origins.saved_files(sql, ids), origins.taken(sql, ids)
        worthy = []
        for file in self.candidates:
            before = saved.get(file.id, File(file.id))
            is_as_before = (before.stamp, before.recipe) == (file.stamp, file.recipe)
            if before.problem == FROM_ELSEWHERE:  # It lasts while the id is taken, whatever the file holds.
                is_as_before = file.id in taken
            if before.problem and is_as_before and not file.is_named:
                self.report.note_skipped(file.id, before.problem, is_failure=bool(before.is_failure))
                self.report.skipped_before.add(file.id)
            else:
                problem = FROM_ELSEWHERE if file.id in taken else file.problem
                worthy.append(file._replace(problem=problem, saved_options=self._saved_options.get(file.id)))
        self.candidates = worthy

    def renamed(self, file: Candidate, old: File) -> Candidate:
        """Return a file with the labels and the options that it had under its old name."""
        if old.options and (own := Options.from_json(old.options)) != Options():
            now = file.own_options or Options()
            own = own.overridden_by(now) if file.is_named else now.overridden_by(own)
            named = self._named_file(file.id, file.path, file.status, own)
            file = file._replace(name=named.name, options=named.options, recipe=named.recipe, own_options=own)
        return file._replace(renamed_from=old)

    def has_met_files_in(self, sql: Sql, folder: str) -> bool:
        return not origins.times(sql, self.paths.spans(folder)).keys() <= self._unmet.keys()

    def gone(self) -> list[str]:
        """Return the files that the store has read, and that no longer belong in it."""
        unmet = [id for id, saved in self._unmet.items() if saved != _ABSENT]
        return [
            id for id in unmet if not (self._given_up and nearest(self.paths.path_of(id), self._given_up))
        ]

    def _named_file(self, id: str, path: str, status: os.stat_result, own: Options) -> Candidate:
        name, options = as_text(os.path.basename(path)), self._folders.options_of_file(path, own)
        return Candidate(id, path, name, status, options, recipe(path, 0), own)


_LEFT_BY_SYSTEMS = {"thumbs.db", "desktop.ini", "lost+found", "$recycle.bin", "system volume information"}


def unmounted_folders(sql: Sql, scan: Scan, added: set[str], earlier_mounts: set[str]) -> list[str]:
    """Return the folders that have lost files, and are empty added folders or former mount points."""
    renamed = {file.renamed_from.id for file in scan.candidates if file.renamed_from}
    gone = origins.owned(sql, list(set(scan.gone()) - renamed))
    lost = [path for path in map(scan.paths.path_of, gone) if not os.path.lexists(path)]
    losers = {folder for parent in set(map(os.path.dirname, lost)) for folder in upwards(parent)}
    return sorted(
        {mount for mount in losers & earlier_mounts if not os.path.ismount(mount)}
        | {each for each in losers & added if _is_bare(each, scan) and not scan.has_met_files_in(sql, each)}
    )


def _is_bare(folder: str, scan: Scan) -> bool:
    """Say whether a folder holds nothing but hidden files, what systems leave about, and the store."""
    try:
        names = os.listdir(folder)
    except OSError:
        return False  # The walk reports it.
    return all(
        name.startswith(".")
        or name.lower() in _LEFT_BY_SYSTEMS
        or databases.is_own(os.path.join(folder, name), scan.database)
        for name in names
    )
