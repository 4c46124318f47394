"""Telling a drive that is not mounted from files that were deleted."""

import os
from functools import cache

from tfidf_store.database.sql import Sql
from tfidf_store.ingest import databases
from tfidf_store.ingest.paths import is_within
from tfidf_store.ingest.scan import Scan
from tfidf_store.tables import origins

_LEFT_BY_SYSTEMS = {"thumbs.db", "desktop.ini", "lost+found", "$recycle.bin", "system volume information"}


def unmounted_folders(sql: Sql, scan: Scan, top: str, earlier_mounts: set[str]) -> list[str]:
    """Return the folders that have lost files, and that hold nothing now or are no longer mount points."""
    path_of = scan.paths.path_of
    moved = {(os.path.basename(file.path), file.modified) for file in scan.new_files()}
    times = origins.times(sql, scan.paths.spans(top))
    lost = [
        path
        for id in times.keys() & scan.gone()
        if not os.path.lexists(path := path_of(id)) and (os.path.basename(path), times[id]) not in moved
    ]
    unmounted = {
        mount
        for mount in earlier_mounts
        if not os.path.ismount(mount) and any(is_within(path, mount) for path in lost)
    }

    @cache
    def nearest_that_exists(folder: str) -> str:
        return (
            folder if folder == top or os.path.isdir(folder) else nearest_that_exists(os.path.dirname(folder))
        )

    for folder in {nearest_that_exists(os.path.dirname(path)) for path in lost}:
        if _is_bare(folder, scan) and not scan.has_met_files_in(sql, folder):
            unmounted.add(folder)
    return sorted(unmounted)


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
