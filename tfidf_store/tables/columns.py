"""One field of many documents, for filters, facets, ordering and boosts."""

import os
from collections.abc import Sequence

from tfidf_store.database.sql import Sql
from tfidf_store.tables.compiled import columns as statements


def metadata_lines(sql: Sql, numbers: Sequence[int], *, are_neighbours: bool) -> tuple[bytes, bytes]:
    """Return the numbers of those documents that have metadata, with commas, and a line of JSON for each.

    The numbers ascend. They are neighbours if no other document lies between them.
    """
    if are_neighbours:
        [(listed, lines)] = sql.rows(
            statements.METADATA_BETWEEN, low=numbers[0], high=numbers[-1], newline="\n"
        )
    else:
        [(listed, lines)] = sql.rows_for(statements.METADATA_LISTED, list(numbers))
    return listed or b"", lines or b""


def files_of(sql: Sql, numbers: list[int]) -> list[tuple[str | None, int | None]]:
    """Return the id and the modification time of the file that each document was read from, if any."""
    return sql.rows_for(statements.FILES, numbers)


def home_folder(sql: Sql) -> str:
    """Return the folder that relative ids start from, or "" if there is none."""
    return next((os.fsdecode(folder) for (folder,) in sql.rows(statements.HOME_FOLDER)), "")
