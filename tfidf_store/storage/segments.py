"""Segments, and the blocks that hold their postings and positions.

A block is one row with the runs of neighbouring tokens: about 1 KB of them, or one long run. Its key is the
segment's number × 2³² + its first token. Its directory is little-endian uint16: each token's distance from
the first, then where each one's run starts. The positions row with the same key has starts of its own.
"""

import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Column, Select, bindparam, delete, func, select

from tfidf_store.arrays import Ints, bounds_of, run_bounds, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.storage.runs import Runs
from tfidf_store.storage.schema import positions, postings, segments
from tfidf_store.storage.sql import LISTED, Sql, Statement

_BLOCK_BYTES = 1024
_BLOCKS_PER_SCAN = 64
_SPAN = 1 << 32
_ENTRY_BYTES = 4

_ALL = Statement(lambda: select(segments).order_by(segments.c.start))
_CLEAR = Statement(lambda: delete(segments))
_BLOCKS_AT = Statement(lambda: _blocks_at(postings.c.runs))
_BLOCKS_WITH_POSITIONS_AT = Statement(
    lambda: _blocks_at(postings.c.runs, positions.c.starts, positions.c.runs).outerjoin(
        positions, positions.c.block == postings.c.block
    )
)
_BLOCKS_FROM = Statement(
    lambda: (
        select(postings.c.block, postings.c.directory, postings.c.runs)
        .where(postings.c.block.between(bindparam("low"), bindparam("high")))
        .order_by(postings.c.block)
        .limit(_BLOCKS_PER_SCAN)
    )
)
_POSITIONS = Statement(
    lambda: (
        select(positions.c.starts, positions.c.runs)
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


def _blocks_at(*columns: Column[Any]) -> Select[Any]:
    """Select, for each listed segment × 2³² + token, the block that spans that token, or else nulls."""
    key, earlier = LISTED.c.value, postings.alias()
    nearest = select(func.max(earlier.c.block)).where(earlier.c.block.between(key - key % _SPAN, key))
    spans = (postings.c.block == nearest.scalar_subquery()) & (postings.c.last_token >= key % _SPAN)
    return select(key, key - postings.c.block, postings.c.directory, *columns).outerjoin_from(
        LISTED, postings, spans
    )


class Segment(NamedTuple):
    """The postings of the documents in slots `start` to `stop`, taking `size` bytes."""

    number: int
    start: int
    stop: int
    size: int


class TokenRuns(NamedTuple):
    """Encoded runs, with the token of each and the slot from which its gaps count."""

    tokens: Ints
    origins: Ints | int
    postings: Runs
    positions: Runs | None


Run = tuple[int, int, bytes, bytes]
"""The same for one run: its token, origin, postings, and positions if they were asked for."""


def joined(runs: list[Run]) -> TokenRuns:
    tokens, origins, posting_runs, position_runs = zip(*runs, strict=True)
    found_positions = Runs.join(position_runs) if position_runs[0] else None
    return TokenRuns(np.array(tokens), np.array(origins, np.int32), Runs.join(posting_runs), found_positions)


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


def find_runs(sql: Sql, listed: Sequence[Segment], tokens: Sequence[int], with_positions: bool) -> list[Run]:
    """Return the runs of some tokens, token by token and within a token segment by segment."""
    origins = {number * _SPAN + token: start for token in tokens for number, start, _, _ in listed}
    statement, found = _BLOCKS_WITH_POSITIONS_AT if with_positions else _BLOCKS_AT, []
    for key, distance, directory, runs, *more in sql.rows_for(statement, list(origins)):
        if distance is None:
            continue
        size, shorts = _entry_count(directory), _shorts(directory)
        entry = bisect_left(shorts, distance, 0, size - 1)
        if shorts[entry] == distance:
            places = _run_at(_shorts(more[0]), more[1], entry) if more else b""
            found.append((key % _SPAN, origins[key], _run_at(shorts, runs, size + entry), places))
    return found


def _shorts(data: bytes) -> Sequence[int]:
    shorts = array("H", data)
    if sys.byteorder == "big":
        shorts.byteswap()
    return shorts


def _run_at(starts: Sequence[int], runs: bytes, entry: int) -> bytes:
    return runs[starts[entry] : starts[entry + 1] if entry + 1 < len(starts) else None]


def _entry_count(directory: bytes) -> int:
    if not directory or len(directory) % _ENTRY_BYTES:
        raise CorruptStoreError("a block's directory is cut short")
    return len(directory) // _ENTRY_BYTES


def scan_runs(sql: Sql, segment: Segment, with_positions: bool) -> Iterator[TokenRuns]:
    """Yield all of a segment's runs, some blocks at a time."""
    low, high = segment.number * _SPAN, (segment.number + 1) * _SPAN - 1
    while rows := sql.rows(_BLOCKS_FROM, low=low, high=high):
        keys, directories, blocks = zip(*rows, strict=True)
        if keys[-1] < low:
            raise CorruptStoreError("blocks are out of order")
        sizes = list(map(_entry_count, directories))
        halves = [(each[: 2 * size], each[2 * size :]) for each, size in zip(directories, sizes, strict=True)]
        distances, starts = zip(*halves, strict=True)
        tokens = (np.array(keys) % _SPAN).repeat(sizes) + np.frombuffer(b"".join(distances), "<u2")
        posting_runs, position_runs = _join_blocks(starts, blocks), None
        if with_positions:
            position_runs = _join_blocks(*zip(*sql.rows(_POSITIONS, low=low, high=keys[-1]), strict=True))
        yield TokenRuns(tokens, segment.start, posting_runs, position_runs)
        low = keys[-1] + 1


def _join_blocks(starts: Sequence[bytes], blocks: Sequence[bytes]) -> Runs:
    block_bounds = bounds_of([len(block) for block in blocks])
    offsets = block_bounds[:-1].repeat([len(listed) // 2 for listed in starts])
    bounds = np.append(offsets + np.frombuffer(b"".join(starts), "<u2"), block_bounds[-1])
    if bounds[0] or (sizes_of(bounds) <= 0).any():
        raise CorruptStoreError("a block's runs overlap")
    return Runs(b"".join(blocks), bounds)
