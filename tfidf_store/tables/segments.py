"""Segments, and the blocks that hold their postings and positions.

A block is one row with the runs of neighbouring tokens: about 1 KB of them, or one long run. Its key is the
segment's number × 2³² + its first token. Its directory is little-endian uint16: each token's distance from
the first, then where each one's run starts. The positions row with the same key has starts of its own.
"""

import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, bindparam, delete, func, select

from tfidf_store.arrays import Ints, bounds_of, find, run_bounds, sizes_of
from tfidf_store.database.sql import LISTED, Row, Sql, Statement
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.runs import Runs
from tfidf_store.tables.schema import positions, postings, segments
from tfidf_store.tables.schema import tokens as named

_BLOCK_BYTES = 1024
_BLOCKS_PER_SCAN = 64
_SPAN = 1 << 32
_ENTRY_BYTES = 4

_ALL = Statement(lambda: select(segments).order_by(segments.c.start))
_CLEAR = Statement(lambda: delete(segments))
_POSTINGS_OF_NAMES = Statement(
    lambda: (
        select(LISTED.c.value, named.c.number, segments.c.start, segments.c.stop)
        .add_columns(named.c.number - postings.c.block % _SPAN, postings.c.directory, postings.c.runs)
        .outerjoin_from(LISTED, named, named.c.token == LISTED.c.value)
        .outerjoin(segments, named.c.number.is_not(None))
        .outerjoin(postings, _spans(segments.c.number * _SPAN + named.c.number))
    )
)
_POSITIONS_AT = Statement(
    lambda: (
        select(LISTED.c.value - postings.c.block, postings.c.directory, postings.c.runs)
        .add_columns(positions.c.starts, positions.c.runs)
        .outerjoin_from(LISTED, postings, _spans(LISTED.c.value))
        .outerjoin(positions, positions.c.block == postings.c.block)
    )
)
_BLOCKS_FROM = Statement(
    lambda: (
        select(postings)
        .where(postings.c.block.between(bindparam("low"), bindparam("high")))
        .order_by(postings.c.block)
        .limit(_BLOCKS_PER_SCAN)
    )
)
_DISTINCT_BLOCKS_AT = Statement(
    lambda: (
        select(postings)
        .where(
            postings.c.block.in_(
                select(postings.c.block).join_from(LISTED, postings, _spans(LISTED.c.value)).correlate(None)
            )
        )
        .order_by(postings.c.block)
    )
)
_POSITIONS = Statement(
    lambda: (
        select(positions)
        .where(positions.c.block.between(bindparam("low"), bindparam("high")))
        .order_by(positions.c.block)
    )
)
_DROP_POSTINGS = Statement(
    lambda: delete(postings).where(postings.c.block.between(bindparam("low"), bindparam("high")))
)
_DROP_POSITIONS = Statement(
    lambda: delete(positions).where(positions.c.block.between(bindparam("low"), bindparam("high")))
)


def _spans(key: ColumnElement[int]) -> ColumnElement[bool]:
    """Say whether a block is the one that spans a key, which is a segment × 2³² + a token."""
    earlier = postings.alias()
    nearest = select(func.max(earlier.c.block)).where(earlier.c.block.between(key - key % _SPAN, key))
    is_nearest = postings.c.block == nearest.correlate_except(earlier).scalar_subquery()
    return is_nearest & (postings.c.last_token >= key % _SPAN)


class Segment(NamedTuple):
    """The postings of the documents in slots `start` to `stop`, taking `size` bytes."""

    number: int
    start: int
    stop: int
    size: int


class TokenRuns(NamedTuple):
    """Encoded runs of one segment, with the token of each, and the slot from which their gaps count."""

    tokens: Ints
    origin: int
    postings: Runs
    positions: Runs | None


def read_all(sql: Sql) -> list[Segment]:
    """Return the segments in the order of their slots."""
    return [Segment(*row) for row in sql.rows(_ALL)]


def write_all(sql: Sql, listed: Sequence[Segment]) -> None:
    """Replace the list of segments."""
    sql.rows(_CLEAR)
    sql.insert(segments, **dict(zip(Segment._fields, zip(*listed, strict=True), strict=False)))


def drop_blocks(sql: Sql, segment: int) -> None:
    """Delete a segment's postings and positions."""
    for statement in (_DROP_POSTINGS, _DROP_POSITIONS):
        sql.rows(statement, low=segment * _SPAN, high=(segment + 1) * _SPAN - 1)


def write_blocks(sql: Sql, segment: int, tokens: Ints, posting_runs: Runs, position_runs: Runs) -> None:
    """Store the runs of ascending tokens."""
    offsets = posting_runs.bounds + position_runs.bounds
    is_long = sizes_of(offsets) >= _BLOCK_BYTES
    cuts = run_bounds(offsets[:-1] // _BLOCK_BYTES, is_long, tokens >> 16)
    firsts = tokens[cuts[:-1]]
    keys = (firsts.astype(np.int64) + segment * _SPAN).tolist()
    listed_tokens = Runs((tokens - firsts.repeat(sizes_of(cuts))).astype("<u2").tobytes(), 2 * cuts).split()
    starts, blocks = _cut_into_blocks(posting_runs, cuts)
    directories = list(map(bytes.__add__, listed_tokens, starts))
    last_tokens = tokens[cuts[1:] - 1].tolist()
    sql.insert(postings, block=keys, last_token=last_tokens, directory=directories, runs=blocks)
    starts, blocks = _cut_into_blocks(position_runs, cuts)
    sql.insert(positions, block=keys, starts=starts, runs=blocks)


def _cut_into_blocks(runs: Runs, cuts: Ints) -> tuple[list[bytes], list[bytes]]:
    block_bounds = runs.bounds[cuts]
    starts = runs.bounds[:-1] - block_bounds[:-1].repeat(sizes_of(cuts))
    return Runs(starts.astype("<u2").tobytes(), 2 * cuts).split(), Runs(runs.data, block_bounds).split()


def find_postings(sql: Sql, names: list[str], since: int) -> dict[str, tuple[int, list[tuple[int, bytes]]]]:
    """Return the number of each of these tokens that is settled, and its runs in the segments that have slots
    from `since` on, each after its origin.
    """
    found: dict[str, tuple[int, list[tuple[int, bytes]]]] = {}
    for name, number, start, stop, distance, directory, runs in sql.rows_for(_POSTINGS_OF_NAMES, names):
        if number is not None:
            listed = found.setdefault(name, (number, []))[1]
            if distance is not None and stop > since and (run := _run_of(distance, directory, runs)):
                listed.append((start, run))
    return found


def find_positions(sql: Sql, listed: Sequence[Segment], token: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield a token's origin, postings and positions in each of these segments that has it."""
    rows = sql.rows_for(_POSITIONS_AT, [segment.number * _SPAN + token for segment in listed])
    for segment, (distance, directory, runs, starts, position_runs) in zip(listed, rows, strict=True):
        if distance is not None and (run := _run_of(distance, directory, runs)):
            yield segment.start, run, _run_of(distance, directory[: len(starts)] + starts, position_runs)


def _run_of(distance: int, directory: bytes, runs: bytes) -> bytes:
    """Return the run of the token at a distance from its block's first, which is empty if there is none."""
    size, shorts = _entry_count(directory), array("H", directory)
    if sys.byteorder == "big":
        shorts.byteswap()
    entry = bisect_left(shorts, distance, 0, size - 1)
    if shorts[entry] != distance:
        return b""
    return runs[shorts[size + entry] : shorts[size + entry + 1] if entry + 1 < size else None]


def _entry_count(directory: bytes) -> int:
    if not directory or len(directory) % _ENTRY_BYTES:
        raise CorruptStoreError("a block's directory is cut short")
    return len(directory) // _ENTRY_BYTES


def select_runs(sql: Sql, segment: Segment, tokens: Ints) -> TokenRuns | None:
    """Return the postings that a segment has for many ascending tokens, if any."""
    rows = sql.rows_for(_DISTINCT_BLOCKS_AT, (tokens + segment.number * _SPAN).tolist())
    if not rows:
        return None
    held, runs = _all_runs(rows)
    is_wanted = find(tokens, held)[1]
    return TokenRuns(held[is_wanted], segment.start, runs.where(is_wanted), None)


def scan_runs(sql: Sql, segment: Segment, with_positions: bool) -> Iterator[TokenRuns]:
    """Yield all of a segment's runs, some blocks at a time."""
    low, high = segment.number * _SPAN, (segment.number + 1) * _SPAN - 1
    last_token = -1
    while rows := sql.rows(_BLOCKS_FROM, low=low, high=high):
        (tokens, posting_runs), position_runs = _all_runs(rows), None
        if rows[-1][0] < low or tokens[0] <= last_token:
            raise CorruptStoreError("blocks are out of order")
        if with_positions:
            keys, starts, blocks = zip(*sql.rows(_POSITIONS, low=low, high=rows[-1][0]), strict=True)
            if [(row[0], len(row[2])) for row in rows] != [
                (key, 2 * len(each)) for key, each in zip(keys, starts, strict=True)
            ]:
                raise CorruptStoreError("postings and positions are in different blocks")
            position_runs = _join_blocks(starts, blocks)
        yield TokenRuns(tokens, segment.start, posting_runs, position_runs)
        low, last_token = rows[-1][0] + 1, tokens[-1]


def _all_runs(rows: list[Row]) -> tuple[Ints, Runs]:
    """Return the tokens and the postings in some blocks, having checked all that a lookup relies on."""
    keys, last_tokens, directories, blocks = zip(*rows, strict=True)
    sizes = list(map(_entry_count, directories))
    halves = [(each[: 2 * size], each[2 * size :]) for each, size in zip(directories, sizes, strict=True)]
    distances, starts = zip(*halves, strict=True)
    firsts, bounds = np.array(keys) % _SPAN, bounds_of(sizes)
    tokens = firsts.repeat(sizes) + np.frombuffer(b"".join(distances), "<u2")
    has_right_ends = (tokens[bounds[:-1]] == firsts).all() and tokens[bounds[1:] - 1].tolist() == [
        *last_tokens
    ]
    if not has_right_ends or (sizes_of(tokens) <= 0).any():
        raise CorruptStoreError("a block's tokens are out of order")
    return tokens, _join_blocks(starts, blocks)


def _join_blocks(starts: Sequence[bytes], blocks: Sequence[bytes]) -> Runs:
    block_bounds = bounds_of([len(block) for block in blocks])
    sizes = [len(listed) // 2 for listed in starts]
    inner = np.frombuffer(b"".join(starts), "<u2")
    bounds = np.append(block_bounds[:-1].repeat(sizes) + inner, block_bounds[-1])
    if inner[bounds_of(sizes)[:-1]].any() or (sizes_of(bounds) <= 0).any():
        raise CorruptStoreError("a block's runs overlap")
    return Runs(b"".join(blocks), bounds)
