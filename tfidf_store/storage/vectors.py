"""Each settled document's tokens and counts."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from tfidf_store.errors import CorruptStoreError
from tfidf_store.storage.runs import Runs
from tfidf_store.storage.schema import vectors
from tfidf_store.storage.sql import Sql, Statement, column_of, each

_listed = each("listed")
_READ = Statement(
    lambda: select(vectors.c.run).outerjoin_from(_listed, vectors, vectors.c.document == _listed.c.value)
)
_DELETE = Statement(lambda: delete(vectors).where(vectors.c.document.in_(select(_listed.c.value))))


def read(sql: Sql, documents: list[int]) -> list[bytes]:
    """Return the documents' runs, in the order asked."""
    runs = column_of(sql.rows(_READ, listed=str(documents)))
    if None in runs:
        raise CorruptStoreError("a document's vector is missing")
    return runs


def add(sql: Sql, documents: Sequence[int], runs: Runs) -> None:
    sql.insert(
        vectors, document=documents, run=runs.split(bytearray)
    )  # The driver binds a bytearray fastest.


def remove(sql: Sql, documents: list[int]) -> None:
    sql.rows(_DELETE, listed=str(documents))
