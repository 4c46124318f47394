"""Reads documents' vectors: the flushed ones from their segments, and the recent ones from the snapshot."""

from collections.abc import Iterator, Sequence
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.index.generation import vector_rows
from tfidf_store.kernel import decode_vector
from tfidf_store.thresholds import THRESHOLDS

Vector = tuple[Any, Any]
"""An array of token numbers in ascending order, unscored ones among them, and an array of their counts."""


def vectors_of(context: Context, docs: Sequence[int]) -> Iterator[Vector]:
    """Yield the vector of each doc id."""
    snapshot, step = context.snapshot, THRESHOLDS.rows_per_read
    generation = snapshot.generation
    for start in range(0, len(docs), step):
        some = docs[start : start + step]
        flushed = [doc for doc in some if doc < snapshot.flushed_count]
        rows = iter(vector_rows(context.sql, generation.segments, flushed) if flushed else ())
        for doc in some:
            if doc < snapshot.flushed_count:
                place, row = next(rows)
                yield decode_vector(row, place, generation.header.token_count)
            else:
                yield snapshot.recent.vector(doc)
