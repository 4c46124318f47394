"""Going through the documents that pass a filter, a batch at a time."""

import copy
from collections.abc import Callable, Iterator

from tfidf_store.database.sql import Row
from tfidf_store.index.context import Context
from tfidf_store.models import Document, Where
from tfidf_store.search.filters.passing import passing_docs, passing_numbers
from tfidf_store.tables import documents, ownership


def from_snapshot(context: Context, where: Where | None) -> Iterator[Document]:
    """The filter is applied at once. The context must stay open until the last document has been read."""
    batches = _numbers_in_batches(context, where)
    return documents.sound_documents(
        row for numbers in batches for row in documents.rows(context.sql, numbers)
    )


def while_changing(reading: Callable[[], Context], where: Where | None) -> Iterator[Document]:
    """The documents are chosen at once. No transaction is open while the caller looks at one."""
    with reading() as context:
        batches = _numbers_in_batches(context, where)
        ids = [documents.field_values(context.sql, "whole", numbers) for numbers in batches]
    return documents.sound_documents(_current(reading, ids, copy.deepcopy(where)))


def _current(reading: Callable[[], Context], batches: list[list[str]], where: Where | None) -> Iterator[Row]:
    """Yield texts as they are by now, whole or in chunks, if they still pass the filter."""
    done: set[str] = set()
    for ids in batches:
        with reading() as context:
            due = [id for id in dict.fromkeys(ids) if id not in done and id not in context.snapshot.left_out]
            numbers = ownership.with_chunks(context.sql, due)
            if where is not None:
                passing = set(passing_numbers(context, where, sorted(numbers)))
                numbers = [number for number in numbers if number in passing]
            rows = documents.rows(context.sql, numbers)
        done.update(ids)
        yield from rows


def _numbers_in_batches(context: Context, where: Where | None) -> list[list[int]]:
    docs = passing_docs(context, where)
    return list(map(context.snapshot.doc_ids.numbers, context.in_batches(docs)))
