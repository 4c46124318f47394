"""A collection's vectors in memory, and a query's cosine with each document's nearest passage."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numkong
import numpy as np

from tfidf_store.database.sql import Row
from tfidf_store.index.context import Context
from tfidf_store.meaning.model import unit
from tfidf_store.tables import passages
from tfidf_store.tables.passages import DamagedVectorsError, SavedModel
from tfidf_store.thresholds import THRESHOLDS

_PASSAGE = np.dtype([("document", np.int64), ("start", np.int32), ("stop", np.int32)])


class _Block(NamedTuple):
    """Passages in a row of the table, up to the one with this number and stamp. It never changes."""

    number: int
    stamp: int
    vectors: Any
    inverse_lengths: Any
    passages: Any


class Vectors:
    """Every passage that one snapshot sees. It shares all but its last block with the one before."""

    def __init__(self, context: Context, saved: SavedModel, blocks: Iterable[_Block]) -> None:
        self._blocks, self._level = list(blocks), saved.level
        self._dimensions, self._doc_count = len(saved.probe), context.snapshot.doc_count
        while self._blocks and not passages.holds(context.sql, *self._blocks[-1][:2]):
            self._blocks.pop()
        for rows in passages.batches(context.sql, self._blocks[-1].number if self._blocks else 0):
            self._append(rows)
        numbers = [np.zeros(0, np.int64), *(block.passages["document"] for block in self._blocks)]
        if sum(map(len, numbers)) != saved.passage_count:
            raise DamagedVectorsError("some passages are missing; run embed to mend them")
        self._docs = _doc_ids(context, np.concatenate(numbers))
        self._counts = np.bincount(self._docs, minlength=self._doc_count + 1).astype(np.int32)
        self._stops = np.zeros(self._doc_count + 1, np.int32)
        np.maximum.at(self._stops, self._docs, np.arange(1, len(self._docs) + 1, dtype=np.int32))

    @classmethod
    def of(cls, context: Context, saved: SavedModel) -> "Vectors":
        """Return those of the context's snapshot, reading only the passages that are new."""
        sql, key = context.sql, (None, context.sql.collection, "meaning")
        state = saved.epoch, context.snapshot.stamp, passages.last_stamp(sql)
        held: tuple[tuple[int, int, int | None], Vectors] | None = context.cache.get(key)
        if held and held[0] == state:
            return held[1]
        new = cls(context, saved, held[1]._blocks if held and held[0][0] == saved.epoch else ())
        # Every search needs all of them, so they may outgrow the cache, and must not crowd the rest out.
        size = min(len(new._docs) * new._dimensions, THRESHOLDS.cache_bytes // 4)
        context.cache.put(key, (state, new), size)
        return new

    def cosines(self, query: Any) -> Any:
        """Return for each doc id the cosine of an 8-bit vector and the nearest passage, from 0 to 1."""
        products, start = np.empty(len(self._docs)), 0
        for block in self._blocks:
            own = products[start : (start := start + len(block.vectors))]
            numkong.cdist(query[None], block.vectors, metric="dot", out=own[None])
            own *= block.inverse_lengths
        best = np.zeros(self._doc_count + 1)
        np.maximum.at(best, self._docs, products)
        best *= _inverse_lengths(query[None])[0] / (1 - self._level)
        if self._level:
            best -= self._level / (1 - self._level)
        return np.clip(best, 0, 1, out=best)[:-1]

    def rows_of(self, doc: int) -> range:
        """Return the rows of a document's passages, which were appended together."""
        stop = int(self._stops[doc])
        return range(stop - int(self._counts[doc]), stop)

    def nearest(self, query: Any, doc: int) -> int | None:
        """Return the row of a document's nearest passage, or None if it is pending."""
        rows = self.rows_of(doc)
        return rows[int(np.argmax(self.units(rows) @ query))] if len(rows) > 1 else max(rows, default=None)

    def span(self, row: int) -> tuple[int, int]:
        block, place = divmod(row, THRESHOLDS.passages_per_block)  # Every block but the last is full.
        _, start, stop = self._blocks[block].passages[place].item()
        return start, stop

    def units(self, rows: Sequence[int]) -> Any:
        """Return some passages' vectors, each of length 1."""
        places = (divmod(row, THRESHOLDS.passages_per_block) for row in rows)
        vectors = np.array([self._blocks[block].vectors[place] for block, place in places], np.float64)
        return unit(vectors.reshape(-1, self._dimensions))

    def _append(self, rows: Sequence[Row]) -> None:
        if not all(passages.is_sound(row) and len(row[5]) == self._dimensions for row in rows):
            raise DamagedVectorsError("a vector is missing or has changed; run embed to compute it again")
        last = self._blocks[-1] if self._blocks else None
        room = THRESHOLDS.passages_per_block - len(last.vectors) if last else 0
        if last and room:
            more = _block(rows[:room])
            self._blocks[-1] = _Block(*more[:2], *map(np.concatenate, zip(last[2:], more[2:], strict=True)))
        if rows[room:]:
            self._blocks.append(_block(rows[room:]))


def _block(rows: Sequence[Row]) -> _Block:
    vectors = np.frombuffer(b"".join([row[5] for row in rows]), np.int8).reshape(len(rows), -1)
    places = np.array([row[2:5] for row in rows], _PASSAGE)
    return _Block(rows[-1][0], rows[-1][1], vectors, _inverse_lengths(vectors), places)


def _inverse_lengths(vectors: Any) -> Any:
    return 1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32), 1))


def _doc_ids(context: Context, numbers: Any) -> Any:
    """Return the doc id of each document's number. One that has left the index gets `doc_count`."""
    doc_ids = context.snapshot.doc_ids
    if not doc_ids.doc_count:
        return np.zeros(len(numbers), np.intp)
    first_docs, first_numbers = (
        np.array(each, np.int64) for each in (doc_ids.first_docs, doc_ids.first_numbers)
    )
    runs = np.searchsorted(first_numbers, numbers, side="right") - 1
    docs = (first_docs - first_numbers)[runs] + numbers
    is_there = (runs >= 0) & (docs < np.append(first_docs[1:], doc_ids.doc_count)[runs])
    return np.where(is_there, docs, doc_ids.doc_count)
