"""Stopping before the files of a renamed folder come in without its labels and exclusions.

A rename is not followed, since no sign of one is sure: a wrong guess would give files another's labels.
"""

import os

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, is_within, real_path
from tfidf_store.ingest.reading import Candidate
from tfidf_store.tables import origins

_ALL_IDS = [("", "\U0010ffff" * 2)]


def refuse_lost_options(
    sql: Sql, paths: Paths, folders: Folders, tops: list[str], new: list[Candidate]
) -> None:
    """Raise if a folder or file with labels or patterns of its own has gone, and may be among the new files.

    One that lay under `tops` may be any of them. Otherwise a file must have come with its name and time.
    """
    named = {
        paths.path_of(id): Options.from_json(saved)
        for id, saved in origins.own_options(sql, _ALL_IDS).items()
    }
    for path, options in (folders.own_options | named).items():
        if not (options.metadata or options.include or options.exclude):
            continue
        earlier = {paths.path_of(id): time for id, time in origins.times(sql, paths.spans(path)).items()}
        if not earlier or any(map(_is_there, earlier)):
            continue
        was_under_tops = any(is_within(path, top) for top in tops) and not _is_there(path)
        marks = {(os.path.basename(file), time) for file, time in earlier.items()}
        for file in new:
            if is_within(file.path, path) or _is_added_in_its_stead(file, path, earlier, folders):
                continue
            if was_under_tops or (os.path.basename(file.path), file.modified) in marks:
                id = paths.id_of(path)
                raise InvalidInputError(
                    f"{id} had options of its own ({options.described()}) and is gone, while {file.id} is"
                    f" new; if it was renamed, add it under its new name with those options; then remove {id}"
                    " or sync with --force"
                )


def _is_there(path: str) -> bool:
    return os.path.lexists(path) and real_path(path) == path


def _is_added_in_its_stead(
    file: Candidate, lost: str, earlier: dict[str, int | None], folders: Folders
) -> bool:
    """Say whether the user has added the renamed folder itself, and so chosen its options."""
    folder = folders.nearest(file.path)
    if folder is None or is_within(lost, folder):
        return False
    return any(os.path.lexists(os.path.join(folder, os.path.relpath(path, lost))) for path in earlier)
