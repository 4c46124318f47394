"""Each settled document's tokens and counts."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from tfidf_store.database.sql import LISTED, Sql, Statement, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.runs import Runs
from tfidf_store.tables.schema import vectors

_READ = Statement(
    lambda: select(vectors.c.run).outerjoin_from(LISTED, vectors, vectors.c.document == LISTED.c.value)
)
_DELETE = Statement(lambda: delete(vectors).where(vectors.c.document.in_(select(LISTED.c.value))))


def read(sql: Sql, documents: list[int]) -> list[bytes]:
    """Return the documents' runs, in the order asked."""
    runs = column_of(sql.rows_for(_READ, documents))
    if None in runs:
        raise CorruptStoreError("a document's vector is missing")
    return runs


def add(sql: Sql, documents: Sequence[int], runs: Runs) -> None:
    sql.insert(
        vectors, document=documents, run=runs.split(bytearray)
    )  # The driver binds a bytearray fastest.


def remove(sql: Sql, documents: list[int]) -> None:
    sql.rows_for(_DELETE, documents)
