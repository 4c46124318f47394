"""Segments, and the rows that hold their postings, positions and vectors. The kernel has the byte formats."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple

from tfidf_store.database.sql import Row, Sql, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.compiled import segments as statements
from tfidf_store.tables.format import KEY_SPAN
from tfidf_store.tables.inserts import insert_rows
from tfidf_store.thresholds import THRESHOLDS

_NUMBER_STOP = 1 << 31


class Segment(NamedTuple):
    """The index of a range of doc ids. Its postings and positions take `size` bytes."""

    number: int
    first_doc: int
    doc_stop: int
    size: int


def read_all(sql: Sql) -> list[Segment]:
    """Return the segments, oldest documents first."""
    return list(map(Segment._make, sql.rows(statements.ALL)))


def write_all(sql: Sql, listed: Sequence[Segment]) -> None:
    """Replace the list of segments."""
    sql.rows(statements.CLEAR)
    for segment in listed:
        sql.rows(statements.ADD, **segment._asdict())


def new_numbers(sql: Sql) -> Iterator[int]:
    """Return numbers that no segment of any collection has."""
    [(last,)] = sql.rows(statements.LAST_NUMBER)
    if last is not None and not 0 <= last < _NUMBER_STOP // 2:
        raise CorruptStoreError("a segment has an impossible number")
    return count((last or 0) + 1)


def drop_rows(sql: Sql, first: int, last: int) -> None:
    """Delete the rows of a range of segments."""
    for statement in statements.DROP_ROWS:
        sql.rows(statement, low=first * KEY_SPAN, high=last * KEY_SPAN + KEY_SPAN - 1)


def drop_all_rows(sql: Sql) -> None:
    """Delete every row that is not another collection's, so that none outlasts a damaged list of segments."""
    others = [number for (number,) in sql.rows(statements.OTHERS) if 0 <= number < _NUMBER_STOP]
    for before, after in pairwise([-_NUMBER_STOP - 1, *others, _NUMBER_STOP]):
        if after - before > 1:
            drop_rows(sql, before + 1, after - 1)


def add_postings(sql: Sql, segment: int, rows: list[tuple[int, bytearray, bytearray]]) -> int:
    """Store rows, each as its first token, its postings and its positions. Return their size."""
    if not rows:
        return 0
    firsts, postings, positions = zip(*rows, strict=True)
    keys = _keys(segment, firsts)
    insert_rows(sql, statements.ADD_POSTINGS, key=keys, lists=postings)
    insert_rows(sql, statements.ADD_POSITIONS, key=keys, lists=positions)
    return sum(map(len, postings + positions))


def add_vectors(sql: Sql, segment: int, rows: list[tuple[int, bytearray]]) -> None:
    """Store rows, each as its first document's place in the segment, and its vectors."""
    if rows:
        firsts, vectors = zip(*rows, strict=True)
        insert_rows(sql, statements.ADD_VECTORS, key=_keys(segment, firsts), vectors=vectors)


def rows_by_name(sql: Sql, names: list[str]) -> list[Row]:
    """Return the row that may hold each token's list in each segment, for the kernel's `flushed_terms`."""
    return sql.rows_for(statements.ROWS_BY_NAME, names)


def rows_with_positions(sql: Sql, listed: Sequence[Segment], token: int) -> list[Row]:
    """Return the rows that may hold a token: each one's first token, its postings and its positions."""
    rows = sql.rows_for(statements.POSITIONS_AT, [segment.number * KEY_SPAN + token for segment in listed])
    return [row for row in rows if row[0] is not None]


def rows_with_tokens(sql: Sql, segment: int, tokens: Sequence[int]) -> list[Any]:
    """Return each row that may hold some of these tokens, once: its first token and its postings."""
    return sql.rows_for(statements.POSTINGS_AT, _keys(segment, tokens))


def first_tokens(sql: Sql, segment: int) -> "array[int]":
    """Return the first token of each of a segment's rows, ascending."""
    base = segment * KEY_SPAN
    [(listed,)] = sql.rows(statements.FIRST_TOKENS, low=base, high=base + KEY_SPAN - 1)
    return array("I", sorted(json.loads(listed)))


def rows_beginning(sql: Sql, segment: int, firsts: list[int]) -> list[Any]:
    """Return the rows that have these first tokens, as `rows_with_tokens` does."""
    rows = sql.rows_for(statements.POSTINGS_LISTED, _keys(segment, firsts))
    return list(zip(firsts, column_of(rows), strict=True))


def vector_rows(sql: Sql, places: list[tuple[int, int]]) -> list[Any]:
    """Given segments and documents' places in them, return each one's place in its row, and the row."""
    rows = sql.rows_for(statements.VECTORS_AT, [segment * KEY_SPAN + place for segment, place in places])
    if any(type(row) is not bytes for _, row in rows):
        raise CorruptStoreError("a document's vector is missing")
    return rows


def scan_postings(sql: Sql, segment: int) -> Iterator[Row]:
    """Yield all of a segment's rows: each one's first token, its postings and its positions."""
    return _scan(sql, statements.POSTINGS_BETWEEN, segment)


def scan_vectors(sql: Sql, segment: int) -> Iterator[Row]:
    """Yield all of a segment's rows of vectors: each one's first document in the segment, and its bytes."""
    return _scan(sql, statements.VECTORS_BETWEEN, segment)


def _scan(sql: Sql, statement: str, segment: int) -> Iterator[Row]:
    base, start = segment * KEY_SPAN, 0
    while rows := sql.rows(
        statement, low=base + start, high=base + KEY_SPAN - 1, count=THRESHOLDS.rows_per_read
    ):
        if rows[-1][0] < start or any(
            type(row[1]) is not bytes or type(row[-1]) is not bytes for row in rows
        ):
            raise CorruptStoreError("a segment's rows are missing or out of order")
        yield from rows
        start = rows[-1][0] + 1


def _keys(segment: int, firsts: Iterable[int]) -> list[int]:
    return list(map((segment * KEY_SPAN).__add__, firsts))
