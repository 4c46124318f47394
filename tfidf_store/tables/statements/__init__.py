"""Every statement, in SQLAlchemy Core. Nothing imports these at run time.

SQLAlchemy takes longer to import than a search command takes in all, and going through its engine costs
several times what SQLite needs for a short statement. So `scripts/compile-statements` writes each constant
here as SQL, under the same name, into `tables/compiled/`. A test fails when that is out of date.
"""

from collections.abc import Callable
from typing import Any

from sqlalchemy import BindParameter, ClauseElement, bindparam, func
from sqlalchemy.dialects import sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler

DIALECT = sqlite.dialect(paramstyle="named")

LISTED = func.json_each(bindparam("listed")).table_valued("value")
"""The values that are given to `Sql.rows_for`, as a table."""


class _Compiler(SQLiteCompiler):
    def visit_bindparam(self, bindparam: BindParameter[Any], *arguments: Any, **options: Any) -> Any:
        options["literal_binds"] = not bindparam.required
        return super().visit_bindparam(bindparam, *arguments, **options)  # type: ignore[no-untyped-call]


def text_of(statement: ClauseElement) -> str:
    """Return the SQL on one line, with the statement's constants written into it."""
    return " ".join(str(_Compiler(DIALECT, statement)).split())


def Statement(build: Callable[[], ClauseElement]) -> str:
    return text_of(build())
