"""Every statement, in SQLAlchemy Core. Nothing imports these at run time.

SQLAlchemy takes longer to import than a search command takes in all, and going through its engine costs
several times what SQLite needs for a short statement. So `scripts/compile-statements` writes each constant
here as SQL, under the same name, into `tables/compiled/`. A test fails when that is out of date.
"""

from typing import Any

from sqlalchemy import (
    BindParameter,
    ClauseElement,
    ColumnElement,
    FromClause,
    Insert,
    Integer,
    Table,
    and_,
    bindparam,
    func,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler

from tfidf_store.tables import schema
from tfidf_store.tables.format import COLLECTION_SPAN

DIALECT = sqlite.dialect(paramstyle="named")

LISTED = func.json_each(bindparam("listed")).table_valued("value")
"""The values that are given to `Sql.rows_for`, as a table."""

COLLECTION = bindparam("collection", type_=Integer)
"""The number of the collection at hand, which `Sql` fills in."""
BASE = COLLECTION * COLLECTION_SPAN
"""Where its range of row numbers begins."""


def is_own(table: FromClause) -> ColumnElement[bool]:
    """Say whether a row belongs to the collection, in a table that has a column for that."""
    return table.c.collection == COLLECTION


def is_in_own_range(number: ColumnElement[int]) -> ColumnElement[bool]:
    """Say the same of a row by its number."""
    return (number >= BASE) & is_below_own_end(number)


def is_below_own_end(number: ColumnElement[int]) -> ColumnElement[bool]:
    return number < BASE + COLLECTION_SPAN


def has(table: FromClause, column: str, value: Any) -> ColumnElement[bool]:
    """Say whether a row belongs to the collection and has a value, as the table's index lists them."""
    return and_(is_own(table), table.c[column] == value)


def owns(table: FromClause) -> ColumnElement[bool]:
    """Say whether a document belongs to a file or an import."""
    document, span = schema.documents.c, (table.c.first, table.c.last)
    return document.number.between(*span) | document.original.between(*span)


def insert_into(table: Table) -> Insert:
    """Return an insert with a parameter for each column, for `Sql.rows` or `insert_rows`."""
    # Our transaction undoes a failure. OR FAIL spares SQLite a copy of each page that the statement touches.
    return table.insert().prefix_with("OR FAIL")


class _Compiler(SQLiteCompiler):
    def visit_bindparam(self, bindparam: BindParameter[Any], *arguments: Any, **options: Any) -> Any:
        options["literal_binds"] = not bindparam.required
        return super().visit_bindparam(bindparam, *arguments, **options)  # type: ignore[no-untyped-call]


def text_of(statement: ClauseElement) -> str:
    """Return the SQL on one line, with the statement's constants written into it."""
    return " ".join(str(_Compiler(DIALECT, statement)).split())
