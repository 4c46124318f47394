"""Adding files and folders, and syncing folders."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from tfidf_store import validation
from tfidf_store.collection import Collection
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.ingest import home
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import ALL_IDS, AnyPath, Paths, nearest, real_path, span_of, typed_path, upwards
from tfidf_store.ingest.report import Change, Report
from tfidf_store.ingest.sync.changes import OutdatedScanError
from tfidf_store.ingest.sync.folders import Folders
from tfidf_store.ingest.sync.identity import identity
from tfidf_store.ingest.sync.loader import Loader
from tfidf_store.ingest.sync.renames import Renames
from tfidf_store.ingest.sync.scan import Scan, unmounted_folders
from tfidf_store.ingest.sync.walk import is_excluded
from tfidf_store.models import Progress
from tfidf_store.tables import documents, origins
from tfidf_store.wording import counted
from tfidf_store.writing.writer import Writer

_MISSING = "the folder is missing from {}; bring it back, or remove that path from the store"
_LINK = "the folder now leads to {}; add that folder, then remove this one from the store"
_NOT_ADDED = "the folder was removed from the store or excluded; add it again to sync it"
_STAYS = "it was added by name, so excluding it is not enough; remove it too"
_UNMOUNTED = (
    "the folder has lost its files, as an unmounted drive would; use `force=True` to remove its documents"
)


def add_files(
    collection: Collection,
    paths: Iterable[AnyPath],
    given: Options,
    progress: Progress | None,
) -> Report:
    listings: dict[str, dict[str, str]] = {}
    named = list(dict.fromkeys(real_path(path, listings) for path in paths))
    return _Call(collection, named, given, progress).run()


def sync(
    collection: Collection,
    folder: AnyPath,
    given: Options,
    force: bool,
    dry_run: bool,
    progress: Progress | None,
    added_only: bool,
) -> Report:
    if added_only and given != Options():
        raise InvalidInputError("added_only keeps a folder's saved options; give no others with it")
    top = real_path(folder)
    if os.path.exists(top) and not os.path.isdir(top):
        raise UnreadableFileError(f"{top} is not a folder; sync the folder that holds it, or add it")
    if (typed := typed_path(folder)) != top:
        with collection.tables() as sql:
            if home.paths_of(sql, collection.file).id_of(typed) in origins.saved_folders(sql):
                raise UnreadableFileError(f"{typed}: {_LINK.format(top)}")
    return _Call(collection, [top], given, progress, True, force, dry_run, added_only).run()


def sync_all(
    collection: Collection,
    given: Options,
    force: bool,
    dry_run: bool,
    progress: Progress | None,
) -> Report:
    """Sync each added folder, going on past one that fails, and update the files that were added apart."""
    if given != Options():
        raise InvalidInputError("options are saved for each folder; name the folder that they are for")
    return _Call(collection, None, given, progress, True, force, dry_run, added_only=True).run()


@dataclass
class _Call:
    """One call of `add_files` or `sync`. The folders that it covers are its *tops*."""

    collection: Collection
    named: list[str] | None
    """The paths that were given, or None for all that were ever added."""
    given: Options
    progress: Progress | None
    is_sync: bool = False
    force: bool = False
    dry_run: bool = False
    added_only: bool = False
    """Whether to leave the folders and their options as they are saved."""
    _report: Report = field(default_factory=Report)
    _relabelled: set[str] = field(default_factory=set)

    def run(self) -> Report:
        """Begin again whenever someone else changes which files belong in the store."""
        earlier: dict[str, Change] = {}
        try:
            while not self._try():
                earlier |= self._report.changes
        except KeyboardInterrupt as error:
            is_uncommitted = self.dry_run or self.collection.database.is_writing
            kept = 0 if is_uncommitted else len(earlier | self._report.changes)
            error.add_note(f"Kept the changes to {counted(kept, 'file')}; run it again to finish.")
            raise
        for id in earlier.keys() - self._report.changes.keys():
            self._report.note_change(id, earlier[id])
            self._report.unchanged -= bool(self._report.unchanged and earlier[id] != "removed")
        return self._report

    def _try(self) -> bool:
        self._begin()
        scan = self._scan_following_renames()
        self._report_what_outlasts_new_excludes(scan)
        gone = self._gone(scan) if self.is_sync else []
        try:
            if not self.dry_run:
                self._save(scan)
            loader = Loader(self.collection, scan.report, self.progress, self.dry_run, self._verify)
            loader.load(scan.candidates, gone)
            if not self.dry_run:
                self._relabel_what_failed()
        except OutdatedScanError:
            return False
        return True

    def _begin(self) -> None:
        with self.collection.tables() as sql:
            self._paths = paths = home.settled(sql, self.collection.file, self.named or ())
            self._is_home_saved = home.is_saved(sql, paths, self.collection.file)
            self._folders = folders = Folders(sql, paths, self.collection.file)
            spans = [span for path in self.named or () for span in paths.spans(path)]
            self._spans = ALL_IDS if self.named is None else spans
            self._mounts = {paths.path_of(id) for id in origins.mounts(sql, self._spans)}
        added = folders.own_options
        if self.named is None:
            tops = sorted(path for path in added if sum(each in added for each in upwards(path)) == 1)
        else:
            tops = self.named if self.is_sync else list(filter(os.path.isdir, self.named))
        self._tops = dict.fromkeys(tops)
        for top in () if self.added_only else tops:
            if not self.is_sync or self.given != Options() or not folders.covers(top):
                self._set_options(top, added.get(top, Options()))

    def _set_options(self, folder: str, options: Options) -> None:
        """Change a folder's own options, until `_save` writes them. Those that were given win."""
        if folder in self._tops and not self.added_only:
            options = options.overridden_by(self.given.with_patterns_from(folder))
        own = self._folders.own_options
        if folder not in own or (options.metadata or {}) != (own[folder].metadata or {}):
            self._relabelled.add(folder)
        own[folder] = options

    def _scan_following_renames(self) -> Scan:
        scan, renames = self._scan()
        saved = {self._paths.path_of(id): options for id, options in self._folders.saved.items()}
        new_paths = {old: new for new, old in renames.folders.items()}
        self._followed = {
            new_paths[old] + path.removeprefix(old): path
            for path in saved
            if (old := nearest(path, new_paths))
        }
        for new, old in self._followed.items():
            self._set_options(new, Options.from_json(saved[old]))
        if self._followed:
            scan, renames = self._scan()
        olds = renames.files
        scan.candidates = [scan.renamed(f, olds[f.path]) if f.path in olds else f for f in scan.candidates]
        return scan

    def _scan(self) -> tuple[Scan, Renames]:
        with self.collection.tables() as sql:
            scan = Scan(sql, self._paths, self._folders, self._spans, self.collection.file)
        self._report = scan.report
        for path in self.named or ():
            if path not in self._tops:
                scan.name(path, self.given.for_reading())
        for top in self._tops:
            self._walk(scan, top)
        walked = set(scan.walked)
        scan.revisit(
            path for path in self._folders.own_options if path not in self._tops and nearest(path, walked)
        )
        scan.revisit_named_files()
        with self.collection.tables() as sql:
            scan.settle_candidates(sql)
            return scan, Renames(sql, self._paths, self._folders, scan.candidates)

    def _walk(self, scan: Scan, top: str) -> None:
        if self.named is None and not os.path.lexists(top):
            self._fail(scan, top, _MISSING.format(top))
        elif self.named is None and (target := real_path(top)) != top:
            self._fail(scan, top, _LINK.format(target))
        elif self.added_only and os.path.isdir(top) and not self._folders.covers(top):
            self._fail(scan, top, _NOT_ADDED)
        elif self.is_sync and self.named:
            scan.walk(top)
        else:
            scan.walk_if_readable(top)

    def _fail(self, scan: Scan, folder: str, reason: str) -> None:
        """Raise if this is the one folder to sync. Otherwise keep its documents, and go on."""
        if self.is_sync and self.named == [folder]:
            raise UnreadableFileError(f"{folder}: {reason}")
        scan.give_up_on(folder, reason)

    def _report_what_outlasts_new_excludes(self, scan: Scan) -> None:
        """What was added by name stays. Whoever excludes it must not think that it is gone."""
        for top in self._tops if self.given.exclude else ():
            saved = Options.from_json(self._folders.saved.get(self._paths.id_of(top)) or "{}")
            given = self.given.with_patterns_from(top)
            for path in scan.named_before():
                if path in self._tops or not (nearest(path, {top}) and os.path.lexists(path)):
                    continue
                before, now = (is_excluded(path, top, each.exclude or ()) for each in (saved, given))
                if now and not before:
                    scan.report.note_skipped(self._paths.id_of(path), _STAYS, is_failure=True)

    def _gone(self, scan: Scan) -> list[str]:
        """With no folder to compare, a missing file cannot be told from an unmounted drive, so it stays."""
        if scan.gone() and not self.force:
            with self.collection.tables() as sql:
                unmounted = unmounted_folders(sql, scan, set(self._folders.own_options), self._mounts)
            for folder in unmounted:
                self._fail(scan, folder, _UNMOUNTED)
        return [id for id in scan.gone() if nearest(self._paths.path_of(id), self._tops)]

    def _verify(self, sql: Sql) -> None:
        if origins.saved_folders(sql) != self._folders.saved:
            raise OutdatedScanError

    def _save(self, scan: Scan) -> None:
        """Options are saved before any file is read, so that a plain sync finishes an interrupted run."""
        id_of, folders = self._paths.id_of, self._folders
        options = {path: own.to_json() for path, own in folders.own_options.items()}
        changed = {path for path in options if options[path] != _normalized(folders.saved.get(id_of(path)))}
        identities = dict.fromkeys(self._followed.values(), "")
        identities |= {path: identity(path) for path in [*scan.walked, *self._followed] if path in options}
        remade = {path for path in identities if identities[path] != folders.identities.get(path)}
        mounted = scan.mounts - self._mounts
        unmounted = self._mounts - scan.mounts if self.force else set()
        has_moved = not self._is_home_saved and (scan.walked or scan.candidates or scan.report.unchanged)
        if changed or (
            (has_moved or remade or mounted or unmounted) and not self.collection.database.readonly
        ):
            with self.collection.transaction() as sql:
                self._verify(sql)
                home.save(sql, self._paths, self.collection.file)
                origins.change_mounts(sql, list(map(id_of, mounted)), list(map(id_of, unmounted)))
                for path in changed | remade:
                    origins.save_folder(sql, id_of(path), options[path], identities.get(path))
                folders.saved = origins.saved_folders(sql)
        self.added_only = True

    def _relabel_what_failed(self) -> None:
        failed = [id for id in self._report.failed if nearest(self._paths.path_of(id), self._relabelled)]
        if failed:
            with self.collection.write() as writer:
                _relabel(writer, self._paths, Folders(writer.sql, self._paths, self.collection.file), failed)


def _normalized(saved: str | None) -> str | None:
    return saved and Options.from_json(saved).to_json()


def _relabel(writer: Writer, paths: Paths, folders: Folders, failed: list[str]) -> None:
    """`failed` holds the ids of files and folders. Other keys, and those set by hand, stay as they are."""
    sql = writer.sql
    ids = origins.times(sql, [span for id in failed for span in paths.spans(paths.path_of(id))])
    for file in origins.saved_files(sql, list(ids)).values():
        own = Options.from_json(file.options or "{}")
        labels = folders.options_of_file(paths.path_of(file.id), own).metadata or {}
        numbers = origins.read_from(sql, [span_of(file.id)])
        stored = documents.field_values(sql, "metadata", numbers)
        set_keys = documents.field_values(sql, "set_keys", numbers)
        encoded = {}
        for number, metadata, keys in sorted(zip(numbers, stored, set_keys, strict=True)):
            old = metadata or {}
            new = old | {key: value for key, value in labels.items() if key not in (keys or ())}
            if new != old:
                encoded[number] = validation.encode_metadata(new, file.id)
        writer.set_metadata(encoded)
