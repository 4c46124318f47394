"""Comparing what is on disk with what a store last read, without opening a file."""

import os
import stat

from tfidf_store.database.sql import Sql
from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.places import Places, is_within
from tfidf_store.ingest.reading import Candidate
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.walk import Walk, why_unreadable
from tfidf_store.tables import origins


class Survey:
    """Of some folders. `given` overrides the options of the files in them that were added by name."""

    def __init__(self, sql: Sql, places: Places, tops: list[str], given: Options, report: Report) -> None:
        self.candidates: list[Candidate] = []
        self._places = places
        self._report = report
        self._unknown: list[str] = []
        spans = [span for top in tops for span in places.spans(places.id_of(top))]
        self._unmet = origins.stamps(sql, spans) if spans else {}
        self._own_options = {
            id: Options.from_json(saved).overridden_by(given)
            for id, saved in (origins.own_options(sql, spans) if spans else {}).items()
        }
        self._named: set[str] = set()

    def name(self, path: str, options: Options) -> None:
        """Take a file that the user names. Do so before walking any folder."""
        id = self._places.id_of(path)
        if id in self._named:
            return
        self._named.add(id)
        self._own_options.pop(id, None)
        if self._places.is_own(path):
            self._report.note_skipped(id, "one of the store's own files; leave it out", is_failure=False)
            return
        try:
            status = os.stat(path)
        except OSError as error:
            self.give_up_on(path, why_unreadable(error, path))
        else:
            self.candidates.append(Candidate(id, path, status, options, has_own_options=True, is_named=True))

    def walk(self, walk: Walk, options: Options) -> None:
        """Go through a folder. This loop is nearly all the time of a sync that finds no change."""
        id_of, stamp, unmet = self._places.id_of, options.stamp, self._unmet
        apart = self._named | self._own_options.keys()
        unchanged = 0
        for path, status in walk:
            id = id_of(path)
            if id in apart:
                continue
            if unmet.pop(id, None) == stamp(status):
                unchanged += 1
            else:
                self.candidates.append(Candidate(id, path, status, options))
        self._report.unchanged += unchanged
        for path, reason in walk.skipped.items():
            self._report.note_skipped(id_of(path), reason, is_failure=False)
        for path, reason in walk.unreadable.items():
            self.give_up_on(path, reason)

    def walk_if_readable(self, walk: Walk, options: Options) -> None:
        try:
            self.walk(walk, options)
        except UnreadableFileError as error:
            self.give_up_on(walk.top, str(error).removeprefix(f"{walk.top}: "))

    def revisit_named_files(self) -> None:
        """A file that was once added by name stays while it exists, even if it is hidden or excluded."""
        for id, options in self._own_options.items():
            path = self._places.path_of(id)
            status = self.status(path)
            if status is None or not stat.S_ISREG(status.st_mode) or self._places.is_own(path):
                continue
            if self._unmet.pop(id, None) == options.stamp(status):
                self._report.unchanged += 1
            else:
                self.candidates.append(Candidate(id, path, status, options, has_own_options=True))

    def status(self, path: str) -> os.stat_result | None:
        """Return the status of a path that was saved, unless it is gone or now leads through a link."""
        try:
            return os.lstat(path) if os.path.realpath(path) == path else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            self.give_up_on(path, why_unreadable(error, path))
            return None

    def give_up_on(self, path: str, reason: str) -> None:
        """Report a file or folder as failed, and keep whatever came from it."""
        self._unknown.append(path)
        self._report.note_skipped(self._places.id_of(path), reason, is_failure=True)

    def gone(self) -> list[str]:
        """Return the files that the store has read, and that no longer belong in it."""
        if not self._unknown:
            return list(self._unmet)
        paths = {id: self._places.path_of(id) for id in self._unmet}
        return [id for id, path in paths.items() if not any(is_within(path, kept) for kept in self._unknown)]
