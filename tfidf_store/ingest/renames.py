"""Stopping before the files of a renamed folder come in without its labels and exclusions.

A rename is not followed, since no sign of one is sure: a wrong guess would give files another's labels.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from tfidf_store.database.sql import Sql
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import ALL_IDS, Paths, is_within, real_path, time_of
from tfidf_store.ingest.reading import Candidate
from tfidf_store.tables import origins


class Lost(NamedTuple):
    """A folder or named file with labels or patterns of its own, which no longer holds most of its files."""

    path: str
    options: Options
    files: dict[str, int | None]
    """The path and modification time of each file that has gone from it."""


def lost_places(sql: Sql, paths: Paths, folders: Folders) -> Iterator[Lost]:
    named = {
        paths.path_of(id): Options.from_json(saved) for id, saved in origins.own_options(sql, ALL_IDS).items()
    }
    for path, options in (folders.own_options | named).items():
        if not options.restricts:
            continue
        files = {paths.path_of(id): time for id, time in origins.times(sql, paths.spans(path)).items()}
        if path not in named:
            files = {
                file: time
                for file, time in files.items()
                if folders.nearest(file) == path and file not in named
            }
        if _is_there(path):
            # A file of the same name with another time may be a new one, in a folder that was made afresh.
            now = {file: time_of(file) for file in files}
            kept = sum(now[file] is not None and time in (None, now[file]) for file, time in files.items())
            files = {
                file: time for file, time in files.items() if now[file] is None and 2 * kept < len(files)
            }
        if files:
            yield Lost(path, options, files)


def possible_renames(
    sql: Sql, paths: Paths, folders: Folders, tops: list[str], new: list[Candidate]
) -> dict[str, str]:
    """Return the path of each lost place whose files may be among the new ones, with a message."""
    found = {}
    for lost in lost_places(sql, paths, folders):
        for file in _suspects(lost, tops, new):
            if not (is_within(file.path, lost.path) or _is_added_instead(file, lost, folders)):
                id = paths.id_of(lost.path)
                found[lost.path] = (
                    f"{id} had options of its own ({lost.options.described()}) and is gone,"
                    f" while {file.id} is new; if it was renamed, add it under its new name with those"
                    f" options; then remove {id} or sync with --force"
                )
                break
    return found


def _suspects(lost: Lost, tops: list[str], new: list[Candidate]) -> list[Candidate]:
    """What lay under `tops` may be any new file. Otherwise a file must bear some sign of where it is from.

    The signs are its name and time, its path in a folder of the same name, and a link that leads to it.
    """
    is_missing = not _is_there(lost.path)
    if is_missing and any(is_within(lost.path, top) for top in tops):
        return new
    link_target = real_path(lost.path)
    times = {(os.path.basename(file), time) for file, time in lost.files.items()}
    own_name = f"{os.sep}{os.path.basename(lost.path)}{os.sep}"
    return [
        file
        for file in new
        if (os.path.basename(file.path), file.modified) in times
        or (is_missing and f"{lost.path}{os.sep}{file.path.rpartition(own_name)[2]}" in lost.files)
        or is_within(file.path, link_target)
    ]


def _is_there(path: str) -> bool:
    return os.path.lexists(path) and real_path(path) == path


def _is_added_instead(file: Candidate, lost: Lost, folders: Folders) -> bool:
    """Say whether the user has added the renamed folder itself, with options of the kinds that it had."""
    folder = folders.nearest(file.path)
    if folder is None:
        return False
    had_file = os.path.join(lost.path, os.path.relpath(file.path, folder)) in lost.files
    if not (had_file or folder == real_path(lost.path)):
        return False
    given, options = folders.own_options[folder], lost.options
    return all(getattr(given, name) for name in ("metadata", "include", "exclude") if getattr(options, name))
