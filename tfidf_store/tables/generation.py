"""The state of the index at its last flush: a few numbers, and flat arrays in pages."""

from array import array
from enum import Enum
from typing import Any, NamedTuple

from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.catalog import read_settings
from tfidf_store.tables.compiled import segments as statements
from tfidf_store.tables.format import ARRAY_PAGE_BYTES, KEY_SPAN, first_number

_PAGES_PER_READ = 8


class Header(NamedTuple):
    version: int
    """The number of the log entry that marks the flush."""
    stamp: int
    """That entry's stamp."""
    doc_count: int = 0
    """How many doc ids there are, counting those of removed documents."""
    live_count: int = 0
    total_length: int = 0
    token_count: int = 0
    """All tokens have lower numbers."""
    run_count: int = 0
    floor: float = 1.0
    least_reference: float = 1.0
    is_exact: int = True
    """Whether the saved norms are the true ones."""


class Saved(Enum):
    """The arrays, each with its number and the `array` module's code for its elements."""

    FIRST_DOCS = 1, "I"
    FIRST_NUMBERS = 2, "Q"
    LIVE = 3, "B"
    LENGTHS = 4, "I"
    SQUARES = 5, "d"
    DFS = 6, "I"
    REFERENCES = 7, "f"


def read_header(sql: Sql) -> Header:
    rows = sql.rows(statements.GENERATION)
    if len(rows) != 1 or list(map(type, rows[0])) != [*[int] * 7, float, float, int]:
        read_settings(sql)  # It says so if the collection has been dropped.
        raise CorruptStoreError("the record of its last flush is missing or unreadable")
    header = Header._make(rows[0])
    if min(header) < 0 or header.live_count > header.doc_count or not header.least_reference > 0:
        raise CorruptStoreError("the record of its last flush is impossible")
    return header


def write_header(sql: Sql, header: Header) -> None:
    sql.rows(statements.CLEAR_GENERATION)
    sql.rows(statements.ADD_GENERATION, **header._asdict())


def read_array(sql: Sql, which: Saved, size: int) -> "array[Any]":
    """Return an array that is known to have `size` elements."""
    number, code = which.value
    values, low = array(code), first_number(sql.collection) + number * KEY_SPAN
    while len(values) < size and (
        pages := sql.rows(statements.PAGES, low=low, high=low + _PAGES_PER_READ - 1)
    ):
        for (page,) in pages:
            if type(page) is not bytes or len(page) % values.itemsize:
                break
            values.frombytes(page)
        low += _PAGES_PER_READ
    if len(values) != size:
        raise CorruptStoreError(f"the array of {which.name.lower()} has the wrong size")
    return values


def write_array(sql: Sql, which: Saved, values: Any, saved: Any) -> None:
    """Store an array, writing only the pages in which it differs from what is saved."""
    if values is saved:
        return
    new, old = memoryview(values).cast("B"), memoryview(saved).cast("B")
    base = first_number(sql.collection) + which.value[0] * KEY_SPAN
    page_count = -(-len(new) // ARRAY_PAGE_BYTES)
    for page in range(page_count):
        span = slice(page * ARRAY_PAGE_BYTES, (page + 1) * ARRAY_PAGE_BYTES)
        if (data := bytearray(new[span])) != old[span]:
            sql.rows(statements.SAVE_PAGE, key=base + page, page=data)
    sql.rows(statements.DROP_PAGES, low=base + page_count, high=base + KEY_SPAN - 1)
