"""The state of the index at its last settlement: a few numbers, and flat arrays in pages.

A page's key is its array's number × 2³² + its place in the array. A page of integers has the narrowest signed
type that holds them, which its size tells.
"""

from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, delete, select

from tfidf_store.arrays import grown
from tfidf_store.database.sql import LISTED, Sql, Statement
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.schema import INDEX_TABLES, arrays, snapshot

_PAGE_SIZE = 1000
_PAGES_PER_READ = 64
_SPAN = 1 << 32
_INTEGERS = {width: np.dtype(f"<i{width}") for width in (1, 2, 4, 8)}

_READ = Statement(lambda: select(snapshot))
_CLEAR = Statement(lambda: delete(snapshot))
_PAGES = Statement(
    lambda: (
        select(arrays.c.data)
        .where(arrays.c.page.between(bindparam("low"), bindparam("high")))
        .order_by(arrays.c.page)
    )
)
_DELETE_PAGES = Statement(lambda: delete(arrays).where(arrays.c.page.in_(select(LISTED.c.value))))


class Array(Enum):
    """The arrays, each with its number and its element type."""

    DOCUMENTS = 1, "<i8"
    LENGTHS = 2, "<i4"
    SQUARES = 3, "<f8"
    DF = 4, "<i4"
    IS_SPELLING = 5, "?"
    REFERENCE = 6, "<f8"


class Snapshot(NamedTuple):
    settled: int
    """The number of the log entry that marks this settlement."""
    stamp: int
    """Names this settlement."""
    epoch: int
    """Changes whenever documents change slots, or the settings or the format change."""
    slot_count: int
    token_count: int
    floor: float
    least_documents: int
    is_exact: bool


def read(sql: Sql) -> Snapshot:
    rows = sql.rows(_READ)
    if len(rows) != 1:
        raise CorruptStoreError("its snapshot is missing")
    return Snapshot(*rows[0])


def write(sql: Sql, state: Snapshot) -> None:
    sql.rows(_CLEAR)
    sql.insert_row(snapshot, state)


def read_array(sql: Sql, array: Array, size: int) -> NDArray[Any]:
    """Return an array that is known to have `size` elements, with room for it to grow."""
    number, dtype = array.value
    first, last = number * _SPAN, number * _SPAN + (size - 1) // _PAGE_SIZE
    cut_short = f"the array of {array.name.lower()} is cut short"
    if size < 0 or (size and not sql.rows(_PAGES, low=last, high=last)):
        raise CorruptStoreError(cut_short)
    values, filled = grown(np.zeros(0, dtype), size), 0
    for low in range(first, last + 1, _PAGES_PER_READ):
        for (page,) in sql.rows(_PAGES, low=low, high=low + _PAGES_PER_READ - 1):
            count = min(_PAGE_SIZE, size - filled)
            stored = _INTEGERS[len(page) // count] if values.dtype.kind == "i" else dtype
            values[filled : filled + count] = np.frombuffer(page, stored)
            filled += count
    if filled != size:
        raise CorruptStoreError(cut_short)
    return values


def write_array(sql: Sql, array: Array, values: NDArray[Any], saved: NDArray[Any]) -> None:
    """Store an array, writing only the pages in which it differs from what is saved."""
    number, dtype = array.value
    shared = min(len(values), len(saved)) // _PAGE_SIZE
    whole = slice(shared * _PAGE_SIZE)
    differs = (values[whole] != saved[whole]).reshape(shared, _PAGE_SIZE).any(axis=1)
    stale = [*differs.nonzero()[0].tolist(), *range(shared, -(-max(len(values), len(saved)) // _PAGE_SIZE))]
    sql.rows_for(_DELETE_PAGES, [number * _SPAN + page for page in stale])
    kept = [page for page in stale if page * _PAGE_SIZE < len(values)]
    pages = [_packed(values[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE].astype(dtype)) for page in kept]
    sql.insert(arrays, page=[number * _SPAN + page for page in kept], data=pages)


def _packed(page: NDArray[Any]) -> bytes:
    if page.dtype.kind != "i":
        return page.tobytes()
    bits = int(page.max()).bit_length() + 1  # No value is below -1.
    return page.astype(next(dtype for width, dtype in _INTEGERS.items() if 8 * width >= bits)).tobytes()


def clear_index(sql: Sql) -> None:
    """Delete everything that can be rebuilt from the documents."""
    for table in INDEX_TABLES:
        sql.rows(Statement(table.delete))
