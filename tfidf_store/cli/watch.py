"""Syncing again whenever files change.

The system's notices only make a sync come sooner. One runs at intervals too, which finds what they miss:
files added by name, git's own rules, network drives, and folders that the system refuses to watch.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from watchfiles import watch

from tfidf_store import InvalidInputError, Report, Store, StoreBusyError, UnreadableFileError
from tfidf_store.cli.failures import complain
from tfidf_store.cli.output import notice
from tfidf_store.cli.views.reports import summary

_TICK_SECONDS = 1
_REST_WITH_NOTICES, _REST_WITHOUT = 50, 10
"""How many times the cost of a sync that finds nothing passes before the next."""
_LOG_TAIL_BYTES = 65_536


def sync_on_changes(
    store: Store, folder: str | None, last: Report, database: str, name_of: Callable[[str], str]
) -> Iterator[Report]:
    """Sync a folder, or all, after each change, and yield the reports that tell something new."""
    sys.stdout.flush()
    notice("watching for changes; Ctrl-C stops")
    path = folder and os.path.realpath(os.path.expanduser(folder))
    told, cost, ended = last, 0.0, time.monotonic()
    for rest in _ticks((lambda: [path]) if path else store.folders, database):
        if time.monotonic() < ended + rest * cost:
            continue
        began = time.process_time()
        report = _synced(store, path)
        cost, ended = cost if report.changes else time.process_time() - began, time.monotonic()
        report.skipped_before |= {id for id, _ in last.skipped.items() & report.skipped.items()}
        has_changes = not all(_is_log(name_of(id), told) for id in report.changes)
        if has_changes or report.skipped.keys() - report.skipped_before:
            yield (told := report)
            sys.stdout.flush()
        last = report


def _synced(store: Store, folder: str | None) -> Report:
    """Neither a busy store nor a folder that is away for a while ends the watch."""
    while True:
        try:
            return store.sync(folder, added_only=True)
        except StoreBusyError:
            complain("the store is busy; trying again")
        except (UnreadableFileError, InvalidInputError) as error:
            report, reason = Report(), str(error).removeprefix(f"{folder}: ")
            report.note_skipped(store.file_id(folder or os.curdir), reason, is_failure=True)
            return report


def _is_log(path: str, told: Report) -> bool:
    """Say whether a file holds our last report. To tell of its change would change it again, for ever."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(0, os.path.getsize(path) - _LOG_TAIL_BYTES))
                tail = file.read().decode(errors="replace")
            as_json = f'"changes": {json.dumps(told.changes, ensure_ascii=False)}'
            return as_json in tail or any(line.endswith(summary(told)) for line in tail.splitlines())
    return False


def _ticks(folders: Callable[[], list[str]], database: str) -> Iterator[int]:
    """Yield how long a rest may come before the next sync: every second, and 0 after a burst of changes."""

    def matters(_: object, path: str) -> bool:
        is_own = path.removeprefix(database) in ("", "-wal", "-shm", "-journal")
        return not is_own and (f"{os.sep}.git{os.sep}" not in path or path.endswith("exclude"))

    def present() -> dict[str, tuple[int, ...]]:
        """Return each folder with its inode and device, for one may be added, or a drive mounted."""
        found: dict[str, tuple[int, ...]] = {}
        for path in folders():
            with suppress(OSError):
                found[path] = os.stat(path)[1:3]
        return found

    while True:
        watched, has_begun = present(), False
        try:
            for burst in watch(
                *watched or [database],
                watch_filter=matters,
                rust_timeout=_TICK_SECONDS * 1000,
                yield_on_timeout=True,
                ignore_permission_denied=False,  # It would hide every failure to set up.
            ):
                if present() != watched:
                    break
                yield _REST_WITH_NOTICES if has_begun and not burst else 0
                has_begun = True
        except (OSError, RuntimeError, UnicodeError) as error:
            if has_begun:  # A name that is not UTF-8 ends a watch, but does not stop the next.
                continue
            notice(f"the system will not tell of changes ({error}); looking for them at intervals instead")
            while present() == watched:
                yield _REST_WITHOUT
                time.sleep(_TICK_SECONDS)
