"""Adding files and folders, and syncing a folder."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.ingest import home
from tfidf_store.ingest.failed_files import relabel
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.loading import Loader
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import ALL_IDS, AnyPath, is_within, real_path, typed_path
from tfidf_store.ingest.renames import lost_places, possible_renames
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.scan import Scan
from tfidf_store.ingest.sources import saved_folders
from tfidf_store.ingest.unmounted import unmounted_folders
from tfidf_store.models import Progress
from tfidf_store.tables import origins
from tfidf_store.writing.writer import WriterState, writing

_MISSING = "the folder is missing from {}; bring it back, or remove that path from the store"
_UNMOUNTED = "has lost its files, as an unmounted drive would; use --force to remove its documents"


def add_files(
    database: ScopedDatabase,
    state: WriterState,
    paths: Iterable[AnyPath],
    given: Options,
    progress: Progress | None,
) -> Report:
    listings: dict[str, dict[str, str]] = {}
    named = dict.fromkeys(real_path(path, listings) for path in paths)
    tops = list(filter(os.path.isdir, named))
    with _Call(database, state, list(named)).noting_interruption() as call:
        for top in tops:
            call.set_options(top, given)
        for path in named:
            if path not in tops:
                call.scan.name(path, given.for_reading())
        for top in tops:
            call.scan.walk_if_readable(top)
        call.scan_what_was_added_apart(tops)
        call.refuse_lost_options(tops)
        call.save(forget_mounts=False)
        Loader(database, state, call.report, progress, dry_run=False).load(call.scan.candidates, [])
        call.relabel_what_failed()
    return call.report


def sync(
    database: ScopedDatabase,
    state: WriterState,
    folder: AnyPath,
    given: Options,
    force: bool,
    dry_run: bool,
    progress: Progress | None,
) -> Report:
    top = real_path(folder)
    if os.path.exists(top) and not os.path.isdir(top):
        raise UnreadableFileError(f"{top} is not a folder; sync the folder that holds it, or add it")
    with _Call(database, state, [top]).noting_interruption(dry_run) as call:
        if (typed := typed_path(folder)) != top and typed in call.folders.own_options:
            raise UnreadableFileError(_now_a_link(typed, top, call.folders.own_options[typed]))
        if given != Options() or not call.folders.covers(top):
            call.set_options(top, given)
        call.scan.walk(top)
        call.scan_what_was_added_apart([top])
        if not force:
            call.keep_unmounted(top)
            call.refuse_lost_options([top])
        if not dry_run:
            call.save(forget_mounts=force)
        Loader(database, state, call.report, progress, dry_run).load(call.scan.candidates, call.scan.gone())
        if not dry_run:
            call.relabel_what_failed()
    return call.report


def sync_all(
    database: ScopedDatabase,
    state: WriterState,
    given: Options,
    force: bool,
    dry_run: bool,
    progress: Progress | None,
) -> Report:
    """Sync each added folder, going on past one that fails, and update the files that were added apart."""
    if given != Options():
        raise InvalidInputError("options are saved for each folder; name the folder that they are for")
    with database.reading() as sql:
        paths = home.paths_of(sql, database.file)
        folders = saved_folders(sql, database.file)
        named = list(map(paths.path_of, origins.own_options(sql, ALL_IDS)))
    tops = [path for path in folders if not any(path != each and is_within(path, each) for each in folders)]
    moves = {} if force or len(tops) < 2 else _moves_between(database, state, tops)
    apart = [path for path in named if not any(is_within(path, top) for top in tops)]
    with _Call(database, state, apart).noting_interruption(dry_run) as call:
        call.scan.revisit_named_files()
        # With no folder to compare, a missing file cannot be told from an unmounted drive, so it stays.
        Loader(database, state, call.report, None, dry_run).load(call.scan.candidates, [])
    for top in tops:
        try:
            if top in moves:  # Syncing it would remove the very records by which the move is noticed.
                raise InvalidInputError(moves[top])
            call.report.include(sync(database, state, top, given, force, dry_run, progress))
        except (UnreadableFileError, InvalidInputError) as error:
            reason = (
                str(error).removeprefix(top).lstrip(": ") if os.path.lexists(top) else _MISSING.format(top)
            )
            call.report.note_skipped(paths.id_of(top), reason, is_failure=True)
    return call.report


def _moves_between(database: ScopedDatabase, state: WriterState, tops: list[str]) -> dict[str, str]:
    """Return a message for each folder that a part with options of its own may have left for another."""
    with database.reading() as sql:
        paths = home.paths_of(sql, database.file)
        if not any(lost_places(sql, paths, Folders(sql, paths, database.file))):
            return {}
    call = _Call(database, state, tops)
    for top in tops:
        call.scan.walk_if_readable(top)
    renames = call.possible_renames([]).items()
    return {top: message for path, message in renames for top in tops if is_within(path, top)}


def _now_a_link(folder: str, target: str, options: Options) -> str:
    alike = f" with the same options ({options.described()})" if options.restricts else ""
    return f"{folder} now leads to {target}; add that folder{alike}, then remove this one from the store"


class _Call:
    """One call of `add_files` or `sync`, on some paths. Those of them that are folders are its *tops*."""

    def __init__(self, database: ScopedDatabase, state: WriterState, named: list[str]) -> None:
        self._database, self._state = database, state
        self.report = Report()
        with database.reading() as sql:
            self._paths = paths = home.paths_of(sql, database.file)
            self._is_home_saved = home.is_saved(sql, paths, database.file)
            self.folders = Folders(sql, paths, database.file)
            spans = [span for path in named for span in paths.spans(path)]
            self._mounts = {paths.path_of(id) for id in origins.mounts(sql, spans)}
            self.scan = Scan(sql, paths, self.folders, spans, database.file, self.report)
        self._changed: set[str] = set()
        self._relabelled: list[str] = []

    def set_options(self, folder: str, given: Options) -> None:
        """Put the given options over a folder's saved ones, until `save` writes them."""
        own = self.folders.own_options
        options = own.get(folder, Options()).overridden_by(given.with_patterns_from(folder))
        if folder not in own or (options.metadata or {}) != (own[folder].metadata or {}):
            self._relabelled.append(folder)
        if folder not in own or options.to_json() != own[folder].to_json():
            own[folder] = options
            self._changed.add(folder)

    def scan_what_was_added_apart(self, tops: list[str]) -> None:
        """Scan the folders and files under `tops` that were added on their own, with their own options."""
        for path in self.folders.own_options:
            if path not in tops and any(is_within(path, top) for top in tops):
                status = self.scan.status(path)
                if status and stat.S_ISDIR(status.st_mode):
                    self.scan.walk_if_readable(path)
        self.scan.revisit_named_files()

    def keep_unmounted(self, top: str) -> None:
        """Keep the documents of each subfolder that looks like an unmounted drive. Raise if `top` does."""
        if not self.scan.gone():
            return
        with self._database.reading() as sql:
            folders = unmounted_folders(sql, self.scan, top, self._mounts)
        if top in folders:
            raise UnreadableFileError(f"{top} {_UNMOUNTED}")
        for folder in folders:
            self.scan.give_up_on(folder, f"the folder {_UNMOUNTED}")

    def refuse_lost_options(self, tops: list[str]) -> None:
        if messages := list(self.possible_renames(tops).values()):
            raise InvalidInputError(messages[0])

    def possible_renames(self, tops: list[str]) -> dict[str, str]:
        if not (new := self.scan.new_files()):
            return {}
        with self._database.reading() as sql:
            return possible_renames(sql, self._paths, self.folders, tops, new)

    def save(self, forget_mounts: bool) -> None:
        """Options are saved before any file is read, so that a plain sync finishes an interrupted run."""
        id_of, own = self._paths.id_of, self.folders.own_options
        mounted = self.scan.mounts - self._mounts
        unmounted = self._mounts - self.scan.mounts if forget_mounts else set()
        has_disk_changed = not self._is_home_saved or mounted or unmounted
        if self._changed or (has_disk_changed and not self._database.readonly):
            with self._database.writing() as sql:
                home.save(sql, self._paths, self._database.file)
                origins.change_mounts(sql, list(map(id_of, mounted)), list(map(id_of, unmounted)))
                for path in self._changed:
                    origins.save_folder(sql, id_of(path), own[path].to_json())

    def relabel_what_failed(self) -> None:
        failed = [
            id
            for id in self.report.failed
            if any(is_within(self._paths.path_of(id), folder) for folder in self._relabelled)
        ]
        if failed:
            with self._database.writing() as sql, writing(sql, self._state) as writer:
                relabel(writer, self._paths, self.folders, failed)

    @contextmanager
    def noting_interruption(self, dry_run: bool = False) -> Iterator["_Call"]:
        """On Ctrl-C, add a note of how many files' changes were committed."""
        try:
            yield self
        except KeyboardInterrupt as error:
            kept = 0 if dry_run or self._database.is_writing else len(self.report.changes)
            error.add_note(f"Kept the changes to {kept:,} file{'s' * (kept != 1)}; run it again to finish.")
            raise
