"""The files and folders on disk behind a store's documents. Nothing here reads a file."""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest import home
from tfidf_store.ingest.paths import modification_time
from tfidf_store.tables import documents, origins

_EXTRACTED = ".html", ".htm", ".xhtml", ".docx", ".pdf"
"""An upgraded store has lines for such files' chunks until its next sync. They are not the files' lines."""


class SourceFile(NamedTuple):
    """The file that a document came from."""

    id: str
    path: str
    line: int | None
    """The file's line on which the document begins, or None if its text is not made of the file's lines."""
    is_imported: bool
    change: Literal["changed", "gone"] | None
    """What has become of the file since it was read. Imported files are not followed."""


def files_of(sql: Sql, database: str | None, ids: Iterable[str]) -> dict[str, SourceFile]:
    if isinstance(ids, str):
        raise InvalidInputError("files_of takes several ids; put a single one in a list")
    rows = origins.files_of(sql, documents.storable_names(ids))
    if not rows:
        return {}
    path_of, found = home.paths_of(sql, database).path_of, {}
    for id, source, line, is_imported, modified, has_failed in rows:
        path = path_of(source)
        change = None if is_imported else _change(path, modified, has_failed)
        if not is_imported and source.lower().endswith(_EXTRACTED):
            line = None
        found[id] = SourceFile(source, path, line, bool(is_imported), change)
    return found


def saved_folders(sql: Sql, database: str | None) -> list[str]:
    return sorted(map(home.paths_of(sql, database).path_of, origins.saved_folders(sql)))


def _change(path: str, modified: int | None, has_failed: bool) -> Literal["changed", "gone"] | None:
    """A file that failed when it was last read has kept the documents of an earlier state."""
    try:
        now = modification_time(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return "gone"
    except OSError:
        return None
    return "changed" if has_failed or modified not in (None, now) else None
