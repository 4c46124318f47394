"""One field of many documents, for filters, facets, ordering and boosts."""

import os
from collections.abc import Sequence

from tfidf_store.database.sql import Sql
from tfidf_store.tables.compiled import field_values as statements


def metadata_lines(sql: Sql, numbers: Sequence[int], *, are_neighbours: bool) -> tuple[bytes | None, bytes]:
    """Return the numbers of the documents that have metadata, with commas, and a line of JSON for each.

    None may stand for all the numbers. They ascend, and are neighbours if no other document lies between.
    """
    if are_neighbours:
        span = {"low": numbers[0], "high": numbers[-1], "count": len(numbers)}
        [(listed, lines)] = sql.rows(statements.METADATA_BETWEEN, **span, newline="\n")
    else:
        [(listed, lines)] = sql.rows_for(statements.METADATA_LISTED, list(numbers))
    return (b"", b"") if listed is lines is None else (listed, lines or b"")


def files_of(sql: Sql, numbers: list[int]) -> list[tuple[str | None, int | None]]:
    """Return the id and the modification time of the file that each document was read from, if any."""
    return sql.rows_for(statements.FILES, numbers)


def home_folder(sql: Sql) -> str:
    """Return the folder that relative ids start from, or "" if there is none."""
    return next((os.fsdecode(folder) for (folder,) in sql.rows(statements.HOME_FOLDER)), "")
