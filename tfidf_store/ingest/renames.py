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
    """A folder or named file with labels or patterns of its own, none of whose files is as it was."""

    path: str
    options: Options
    files: dict[str, int | None]
    """The path and modification time of each of those files."""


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
        now = ((time_of(file), time) for file, time in files.items()) if _is_there(path) else ()
        if files and not any(found is not None and time in (None, found) for found, time in now):
            yield Lost(path, options, files)


def possible_renames(
    sql: Sql, paths: Paths, folders: Folders, tops: list[str], new: list[Candidate]
) -> dict[str, str]:
    """Return the path of each lost place whose files may be among the new ones, with a message."""
    found = {}
    for lost in lost_places(sql, paths, folders):
        suspects = _suspects(lost, folders, tops, new)
        successors = {
            folders.nearest(file.path) for file in suspects if _is_added_instead(file, lost, folders)
        }
        for file in suspects:
            if not (is_within(file.path, lost.path) or folders.nearest(file.path) in successors):
                id = paths.id_of(lost.path)
                found[lost.path] = (
                    f"{id} had options of its own ({lost.options.described()}) and is gone,"
                    f" while {file.id} is new; if it was renamed, add it under its new name with those"
                    f" options; then remove {id} or sync with --force"
                )
                break
    return found


def _suspects(lost: Lost, folders: Folders, tops: list[str], new: list[Candidate]) -> list[Candidate]:
    """Return the new files that may have come from a lost place."""
    marks = {_mark(file, time): file for file, time in lost.files.items()}
    moved = [file for file in new if _mark(file.path, file.modified) in marks]
    if _is_there(lost.path):
        # If some files are still there by name, they were edited, unless one of them has turned up elsewhere.
        namesakes = {mark for mark, file in marks.items() if os.path.lexists(file)}
        is_begun_afresh = any(_mark(file.path, file.modified) in namesakes for file in moved)
        return moved if is_begun_afresh or not namesakes else []
    if any(is_within(lost.path, top) for top in tops):
        return new
    return moved + _behind_link(lost, folders, new) + _in_folder_of_same_name(lost, folders, new)


def _mark(path: str, time: int | None) -> tuple[str, int | None]:
    """Return what a file keeps when it moves."""
    return os.path.basename(path), time


def _behind_link(lost: Lost, folders: Folders, new: list[Candidate]) -> list[Candidate]:
    """Return the files that a lost place leads to as a link, but for those of an added folder inside."""
    target = real_path(lost.path)
    around = folders.nearest(target)
    return [file for file in new if is_within(file.path, target) and folders.nearest(file.path) == around]


def _in_folder_of_same_name(lost: Lost, folders: Folders, new: list[Candidate]) -> list[Candidate]:
    """A name counts only if the added folder around the lost one is there. Else a drive may be unplugged."""
    outer = folders.nearest(os.path.dirname(lost.path))
    if outer is None or not _is_there(outer):
        return []
    name = f"{os.sep}{os.path.basename(lost.path)}{os.sep}"
    return [file for file in new if f"{lost.path}{os.sep}{file.path.rpartition(name)[2]}" in lost.files]


def _is_there(path: str) -> bool:
    return os.path.lexists(path) and real_path(path) == path


def _is_added_instead(file: Candidate, lost: Lost, folders: Folders) -> bool:
    """Say whether the user has added the renamed folder itself, with options of the kinds that it had."""
    folder = folders.nearest(file.path)
    if folder is None or is_within(lost.path, folder):
        return False
    had_file = os.path.join(lost.path, os.path.relpath(file.path, folder)) in lost.files
    if not (had_file or folder == real_path(lost.path)):
        return False
    given, options = folders.own_options[folder], lost.options
    return all(getattr(given, name) for name in ("metadata", "include", "exclude") if getattr(options, name))
