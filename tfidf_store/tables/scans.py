"""All of a collection's documents, read without the index, for `check` and `reindex`."""

from collections.abc import Iterator

from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.compiled import scans as statements
from tfidf_store.tables.format import first_number
from tfidf_store.thresholds import THRESHOLDS

_MOST_DOCUMENTS_PER_BATCH = 5000
_DISORDER = "the table of documents is in disorder"


def batches(sql: Sql) -> Iterator[tuple[list[int], list[Row]]]:
    """Yield the documents' numbers and rows, oldest first.

    A row is as in `documents.rows`, but its id is bytes too: the driver fails on text that is not UTF-8.
    """
    for numbers in _numbers_in_batches(sql):
        rows = sql.rows(statements.BETWEEN, low=numbers[0], high=numbers[-1])
        if len(rows) != len(numbers):
            raise CorruptStoreError(_DISORDER)
        yield numbers, rows


def _numbers_in_batches(sql: Sql) -> Iterator[list[int]]:
    """Cut the documents into batches that fit in memory, before any is read."""
    last = first_number(sql.collection)
    while sizes := sql.rows(statements.SIZES, after=last, count=_MOST_DOCUMENTS_PER_BATCH):
        numbers, total = [], 0
        for number, size in sizes:
            if number <= last:
                raise CorruptStoreError(_DISORDER)
            numbers.append(last := number)
            total += size
            if total >= THRESHOLDS.batch_characters:
                yield numbers
                numbers, total = [], 0
        if numbers:
            yield numbers


def metadata_count(sql: Sql) -> int:
    total: int = sql.rows(statements.METADATA_COUNT)[0][0]
    return total


def logged_tokens(sql: Sql, after: int) -> list[Row]:
    """Return the stream and the list of tokens of each later log entry that adds a document."""
    return sql.rows(statements.LOGGED_TOKENS, after=after)
