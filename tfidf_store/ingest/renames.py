"""Stopping before the files of a renamed folder come in without its labels and exclusions.

A rename is not followed, since no sign of one is sure: a wrong guess would give files another's labels.
"""

import os
from collections.abc import Container

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import ALL_IDS, Paths, is_within, real_path
from tfidf_store.ingest.reading import Candidate
from tfidf_store.tables import origins


def refuse_lost_options(
    sql: Sql, paths: Paths, folders: Folders, tops: list[str], new: list[Candidate]
) -> None:
    """Raise if a folder or file with labels or patterns of its own has gone, and may be among the new files.

    One that lay under `tops` may be any of them. Otherwise a file must have come with its name and time.
    """
    named = {
        paths.path_of(id): Options.from_json(saved) for id, saved in origins.own_options(sql, ALL_IDS).items()
    }
    for path, options in (folders.own_options | named).items():
        if not options.restricts:
            continue
        earlier = {paths.path_of(id): time for id, time in origins.times(sql, paths.spans(path)).items()}
        if path not in named:
            earlier = {
                file: time
                for file, time in earlier.items()
                if folders.nearest(file) == path and file not in named
            }
        if not earlier or any(map(_is_there, earlier)):
            continue
        was_under_tops = any(is_within(path, top) for top in tops) and not _is_there(path)
        marks = {(os.path.basename(file), time) for file, time in earlier.items()}
        for file in new:
            is_suspect = was_under_tops or (os.path.basename(file.path), file.modified) in marks
            if is_suspect and not (
                is_within(file.path, path) or _is_added_instead(file, path, options, earlier, folders)
            ):
                id = paths.id_of(path)
                raise InvalidInputError(
                    f"{id} had options of its own ({options.described()}) and is gone, while {file.id} is"
                    f" new; if it was renamed, add it under its new name with those options; then remove {id}"
                    " or sync with --force"
                )


def _is_there(path: str) -> bool:
    return os.path.lexists(path) and real_path(path) == path


def _is_added_instead(
    file: Candidate, lost: str, options: Options, earlier: Container[str], folders: Folders
) -> bool:
    """Say whether the user has added the renamed folder itself, with options of the kinds that it had."""
    folder = folders.nearest(file.path)
    if folder is None or os.path.join(lost, os.path.relpath(file.path, folder)) not in earlier:
        return False
    given = folders.own_options[folder]
    return all(getattr(given, name) for name in ("metadata", "include", "exclude") if getattr(options, name))
