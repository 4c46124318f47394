"""Adding files and folders, and syncing a folder.

A file follows the options of the nearest folder that was added, or its own if it was added by name.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tfidf_store.database.database import Database
from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.ingest.loading import Loader
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.places import AnyPath, Places, is_within, real_path
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.survey import Survey
from tfidf_store.ingest.walk import Walk
from tfidf_store.models import Progress
from tfidf_store.tables import origins

_EMPTY = "is empty, as an unmounted drive would be; use --force to remove its documents"


def add_files(
    database: Database, paths: Iterable[AnyPath], given: Options, progress: Progress | None
) -> Report:
    named = [real_path(path) for path in paths]
    tops = dict.fromkeys(filter(os.path.isdir, named), given)
    with _Run(database, list(tops), given).telling_what_was_kept() as run:
        for path in named:
            if path not in tops:
                run.survey.name(path, given)
        run.folders |= tops
        for top in tops:
            run.survey.walk_if_readable(run.walk(top), given)
        run.survey_what_was_added_apart(force=True)
        run.save_folders()
        Loader(database, run.report, progress, dry_run=False).load(run.survey.candidates, [])
    return run.report


def sync(
    database: Database, folder: AnyPath, given: Options, force: bool, dry_run: bool, progress: Progress | None
) -> Report:
    top = real_path(folder)
    if os.path.exists(top) and not os.path.isdir(top):
        raise UnreadableFileError(f"{top} is not a folder; sync the folder that holds it, or add it")
    with _Run(database, [top], given).telling_what_was_kept(dry_run) as run:
        run.survey.walk(*run.walk_to_sync(top))
        if not force and run.looks_unmounted(top):
            raise UnreadableFileError(f"{top} {_EMPTY}")
        run.survey_what_was_added_apart(force)
        if not dry_run:
            run.save_folders()
        Loader(database, run.report, progress, dry_run).load(run.survey.candidates, run.survey.gone())
    return run.report


class _Run:
    """One call, on the folders `tops`. Options for reading that it gives apply to all that is under them."""

    def __init__(self, database: Database, tops: list[str], given: Options) -> None:
        self._database, self._given = database, given
        self._places = places = Places(database.path)
        self.report = Report()
        with database.reading() as sql:
            self._saved = origins.saved_folders(sql) if tops else {}
            self.survey = Survey(sql, places, tops, given.for_reading(), self.report)
        self.folders = {places.path_of(id): Options.from_json(saved) for id, saved in self._saved.items()}
        self._nested = [
            path for path in self.folders if path not in tops and any(is_within(path, top) for top in tops)
        ]
        for path in self._nested:
            self.folders[path] = self.folders[path].overridden_by(given.for_reading())

    def walk(self, folder: str) -> Walk:
        options = self.folders[folder]
        return Walk(
            folder,
            include=options.include or (),
            exclude=options.exclude or (),
            never_open=self._places.own_files,
            walked_apart=self.folders.keys(),
        )

    def walk_to_sync(self, top: str) -> tuple[Walk, Options]:
        """A folder that was not added itself is synced as a part of the one that it was added with."""
        outer = max((path for path in self.folders if is_within(top, path)), key=len, default=top)
        options = self.folders.get(outer, Options())
        if outer != top:
            part = self.walk(outer)
            if not part.narrow_to(top):
                options = options.for_reading()
            elif self._given == Options():
                return part, options
            elif options.include or options.exclude:
                raise InvalidInputError(
                    f"{top} follows the patterns of {outer}; sync that with the new options,"
                    " or add this folder with its own"
                )
        self.folders[top] = options.overridden_by(self._given)
        return self.walk(top), self.folders[top]

    def survey_what_was_added_apart(self, force: bool) -> None:
        for path in self._nested:
            status = self.survey.status(path)
            if status and stat.S_ISDIR(status.st_mode):
                if not force and self.looks_unmounted(path):
                    self.survey.give_up_on(path, f"the folder {_EMPTY}")
                else:
                    self.survey.walk_if_readable(self.walk(path), self.folders[path])
        self.survey.revisit_named_files()

    def looks_unmounted(self, folder: str) -> bool:
        """Say whether a folder that documents came from now holds nothing at all, the store aside."""
        try:
            with os.scandir(folder) as entries:
                if not all(self._places.is_own(entry.path) for entry in entries):
                    return False
        except OSError:
            return False  # The walk reports it.
        with self._database.reading() as sql:
            return bool(origins.read_from(sql, self._places.spans(self._places.id_of(folder))))

    def save_folders(self) -> None:
        """Options are saved before any file is read, so that a plain sync finishes an interrupted run."""
        now = {self._places.id_of(path): options.to_json() for path, options in self.folders.items()}
        if changed := now.items() - self._saved.items():
            with self._database.writing() as sql:
                for id, options in changed:
                    origins.save_folder(sql, id, options)

    @contextmanager
    def telling_what_was_kept(self, dry_run: bool = False) -> Iterator["_Run"]:
        try:
            yield self
        except KeyboardInterrupt as error:
            kept = 0 if dry_run or self._database.is_writing else len(self.report.changes)
            error.add_note(f"Kept the changes to {kept:,} file{'s' * (kept != 1)}; run it again to finish.")
            raise
