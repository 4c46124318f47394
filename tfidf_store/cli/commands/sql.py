"""The command that reads a store's file with SQL."""

from contextlib import closing
from typing import Annotated, Any

import typer

from tfidf_store import InvalidInputError
from tfidf_store.cli import options
from tfidf_store.cli.output import is_terminal, print_json_array, print_lines, print_rows, safe
from tfidf_store.cli.stores import Db, reading
from tfidf_store.cli.views.lines import GAP, width
from tfidf_store.cli.views.tables import padded

_WIDEST_PADDING = 60


def sql(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="One SELECT.")],
    *,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Read the file with SQL, which may call tfidf_search and tfidf_postings."""
    from tfidf_store.integrations.sql import read

    with reading(db) as store, closing(read(store, db.real_path, statement)) as result:
        names, rows = next(result), ([_plain(value) for value in row] for row in result)
        if as_json:
            if twice := [name for name in names if names.count(name) > 1]:
                raise InvalidInputError(f"two columns are called {twice[0]!r}; rename one with AS")
            print_json_array(dict(zip(names, row, strict=True)) for row in rows)
            return
        cells = (["" if value is None else str(value) for value in row] for row in rows)
        if is_terminal():
            table = [list(map(safe, row)) for row in (names, *cells)]
            widths = [min(max(map(width, column)), _WIDEST_PADDING) for column in zip(*table, strict=True)]
            print_lines(GAP.join(map(padded, row, widths)).rstrip() for row in table)
        else:
            print_rows(cells)


def _plain(value: Any) -> Any:
    """JSON has no bytes and no infinity."""
    return value.hex() if isinstance(value, bytes) else str(value) if value in (1e999, -1e999) else value
