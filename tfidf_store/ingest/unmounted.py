"""Telling a drive that is not mounted from files that were deleted."""

import os

from tfidf_store.database.sql import Sql
from tfidf_store.ingest import databases
from tfidf_store.ingest.paths import upwards
from tfidf_store.ingest.scan import Scan
from tfidf_store.tables import origins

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
