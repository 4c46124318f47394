"""The folders that were added, and the options that hold in each.

A folder or a named file takes the options of the added folder around it, and its own win over those.
"""

import os
from collections.abc import Iterable

from tfidf_store.database.sql import Sql
from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest import databases
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, as_text, nearest
from tfidf_store.ingest.sync.walk import Listings, Walk
from tfidf_store.tables import origins


class Folders:
    def __init__(self, sql: Sql, paths: Paths, database: str | None) -> None:
        self.saved = origins.saved_folders(sql)
        self.own_options = {paths.path_of(id): Options.from_json(saved) for id, saved in self.saved.items()}
        """What each added folder was given itself, by its path."""
        self.identities = {paths.path_of(id): each for id, each in origins.folder_identities(sql).items()}
        self._own_files = databases.own_files(database)
        self._listings: Listings = {}

    def nearest(self, path: str) -> str | None:
        """Return the added folder that a path is, or else the nearest one around it."""
        return nearest(path, self.own_options)

    def options(self, folder: str) -> Options:
        """Return how the files of a folder are read."""
        return _combined(self.own_options[each] for each in self._chain(folder))

    def options_of_file(self, path: str, own: Options) -> Options:
        return own.check_overlap() if own.stands_alone else _combined([self.options(path), own])

    def walk(self, folder: str) -> Walk:
        """Return the walk of a folder, under the patterns of the added folders around it too."""
        outermost, *inner = self._chain(folder) or [folder]
        first = self.own_options.get(outermost, Options())
        walk = Walk(
            outermost,
            include=first.include or (),
            exclude=first.exclude or (),
            never_open=self._own_files,
            walked_apart=self.own_options.keys(),
            listings=self._listings,
        )
        for path in inner:
            walk.narrow_to(path)
            walk.add_patterns(self.own_options[path].include or (), self.own_options[path].exclude or ())
        walk.narrow_to(folder)
        return walk

    def covers(self, path: str) -> bool:
        """Say whether a file or folder is an added folder, or is met in the walk of one."""
        nearest = self.nearest(path)
        if nearest is None or nearest == path:
            return nearest == path
        try:
            return self.walk(nearest).meets(path)
        except UnreadableFileError:
            return True  # It may be met once the folder can be read.

    def name_of(self, folder: str) -> str:
        """Return a folder's path, beginning with the name of the nearest added folder: `notes/drafts`."""
        name = os.path.relpath(folder, os.path.dirname(self.nearest(folder) or folder))
        return "" if name == os.curdir else as_text(name.replace(os.sep, "/"))

    def _chain(self, path: str) -> list[str]:
        """Return the added folders whose options reach a path, the outermost first."""
        folder = self.nearest(path)
        if folder is None:
            return []
        parent = os.path.dirname(folder)
        if parent == folder or self.own_options[folder].stands_alone:
            return [folder]
        return [*self._chain(parent), folder]


def _combined(outermost_first: Iterable[Options]) -> Options:
    combined = Options()
    for options in outermost_first:
        labels = (combined.metadata or {}) | (options.metadata or {})
        combined = combined.overridden_by(options).overridden_by(Options(metadata=labels))
    return combined.for_reading().check_overlap()
