"""Syncing again whenever files change."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from watchfiles import watch

from tfidf_store import InvalidInputError, Report, Store, StoreBusyError, UnreadableFileError
from tfidf_store.cli.failures import complain
from tfidf_store.cli.output import notice

_FOLDER_CHECK_MILLISECONDS = 1000


def sync_on_changes(store: Store, folder: str | None, last: Report, database: str) -> Iterator[Report]:
    """Sync a folder, or all, after each change, and yield the reports that tell something new."""
    sys.stdout.flush()
    notice("watching for changes; Ctrl-C stops")
    path = folder and os.path.realpath(os.path.expanduser(folder))
    for _ in _changes((lambda: [path]) if path else store.folders, database):
        report = _synced(store, path)
        report.skipped_before |= {id for id, _ in last.skipped.items() & report.skipped.items()}
        if report.changes or report.skipped.keys() - report.skipped_before:
            yield report
            sys.stdout.flush()
        last = report


def _synced(store: Store, folder: str | None) -> Report:
    """Neither a busy store nor a folder that is away for a while ends the watch."""
    while True:
        try:
            return store.sync(folder)
        except StoreBusyError:
            complain("the store is busy; trying again")
        except (UnreadableFileError, InvalidInputError) as error:
            report = Report()
            report.note_skipped(store.file_id(folder or os.curdir), str(error), is_failure=True)
            return report


def _changes(folders: Callable[[], list[str]], database: str) -> Iterator[None]:
    """Yield once the folders are being watched, and then after each burst of changes, for ever.

    The folders are asked for again every second, for one may be added, or a drive mounted.
    """

    def matters(_: object, path: str) -> bool:
        is_own = path.removeprefix(database) in ("", "-wal", "-shm", "-journal")
        return not is_own and f"{os.sep}.git{os.sep}" not in path

    def present() -> dict[str, tuple[int, ...]]:
        """Return each folder with its inode and device."""
        return {path: os.stat(path)[1:3] for path in folders() if os.path.isdir(path)}

    while True:
        with suppress(FileNotFoundError):  # A folder went just as its watch began.
            watched = present()
            bursts = watch(
                *watched or [database],
                watch_filter=matters,
                rust_timeout=_FOLDER_CHECK_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            for number, burst in enumerate(bursts):
                if present() != watched:
                    break
                if burst or not number:
                    yield
