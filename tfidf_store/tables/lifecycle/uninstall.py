"""Taking the store out of a database."""

from tfidf_store.database.erasure import quoted
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.tables.compiled.catalog import COLUMNS
from tfidf_store.tables.format import VERSION_TABLE
from tfidf_store.tables.lifecycle.dependents import THE_APPS, outcomes

_OURS = """SELECT type, name FROM sqlite_master WHERE name GLOB 'tfidf_*' AND type != 'index'
ORDER BY type = 'table'"""
_KNOWN_TABLES = {*COLUMNS, VERSION_TABLE, "tfidf_files", "tfidf_snapshot"}
"""The last two are those of earlier formats."""


def drop_everything(sql: Sql) -> None:
    """Drop our triggers, views and tables, unless something of the app's would then be broken."""
    ours = sql.run(_OURS)
    if unknown := [name for kind, name in ours if kind == "table" and name not in _KNOWN_TABLES]:
        raise InvalidInputError(
            f"the table {unknown[0]} is named like the store's, but is none of this release's; "
            "rename it or drop it first"
        )
    objects = [each for each in sql.run(THE_APPS) if not each[2].lower().startswith("tfidf_")]
    before = outcomes(sql, objects)
    # Dropping a table deletes its rows, which a foreign key may carry into the app's.
    if not (needing := [name for name in before if name.startswith("foreign key")]):
        for kind, name in ours:
            sql.run(f"DROP {kind} main.{quoted(name)}")
        needing = [name for name, outcome in outcomes(sql, objects).items() if outcome != before[name]]
    if needing:
        raise InvalidInputError(f"the app's {' and '.join(needing)} needs the store; drop that first")
