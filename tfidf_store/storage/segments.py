"""Segments, and the blocks that hold their postings and positions.

A block is one row with the runs of neighbouring tokens: about 2 KB of them, or one long run. Its key is the
segment's number × 2³² + its first token. Its directory is the tokens (uint32) and then where each one's run
starts (uint16), little-endian. The positions row with the same key has starts of its own.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, case, delete, select

from tfidf_store.arrays import Ints, bounds_of, run_bounds, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.storage.codec import Runs
from tfidf_store.storage.schema import positions, postings, segments
from tfidf_store.storage.sql import Row, Sql, Statement

_BLOCK_BYTES = 2048
_BLOCKS_PER_SCAN = 64
_SPAN = 1 << 32
_ENTRY_BYTES = 6

_ALL = Statement(lambda: select(segments).order_by(segments.c.start))
_CLEAR = Statement(lambda: delete(segments))
_BLOCK_AT = Statement(
    # SQLite reads a long value only if it is used, and the block before a missing token may be very long.
    lambda: (
        select(
            postings.c.block,
            postings.c.last_token,
            postings.c.directory,
            case((postings.c.last_token >= bindparam("token"), postings.c.runs)),
        )
        .where(postings.c.block.between(bindparam("low"), bindparam("high")))
        .order_by(postings.c.block.desc())
        .limit(1)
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
    cuts = run_bounds(offsets[:-1] // _BLOCK_BYTES, is_long)
    keys = (tokens[cuts[:-1]].astype(np.int64) + segment * _SPAN).tolist()
    listed_tokens = Runs(tokens.astype("<u4").tobytes(), 4 * cuts).split()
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


def find_runs(sql: Sql, listed: Sequence[Segment], tokens: Sequence[int], with_positions: bool) -> TokenRuns:
    """Return the runs of some tokens, token by token and within a token segment by segment."""
    readers = [(segment.start, _BlockReader(sql, segment.number)) for segment in listed]
    found, origins, posting_runs, position_runs = [], [], [], []
    for token in tokens:
        for start, reader in readers:
            if (entry := reader.find(token)) is not None:
                found.append(token)
                origins.append(start)
                posting_runs.append(reader.postings(entry))
                if with_positions:
                    position_runs.append(reader.positions(entry))
    return TokenRuns(
        np.array(found, np.int32),
        np.array(origins, np.int64),
        Runs.join(posting_runs),
        Runs.join(position_runs) if with_positions else None,
    )


class _BlockReader:
    """Finds tokens in one segment, keeping the latest block for the next token."""

    def __init__(self, sql: Sql, segment: int) -> None:
        self._sql = sql
        self._base = segment * _SPAN
        self._tokens: tuple[int, ...] = ()

    def find(self, token: int) -> int | None:
        if not (self._tokens and self._tokens[0] <= token <= self._tokens[-1]):
            rows = self._sql.rows(_BLOCK_AT, token=token, low=self._base, high=self._base + token)
            if not rows or rows[0][1] < token:
                return None
            self._key, _, directory, self._runs = rows[0]
            size = _entry_count(directory)
            self._tokens, self._starts = struct.unpack_from(f"<{size}I", directory), directory[4 * size :]
            self._positions: Row | None = None
        entry = bisect_left(self._tokens, token)
        return entry if self._tokens[entry : entry + 1] == (token,) else None

    def postings(self, entry: int) -> bytes:
        return _run_at(self._starts, self._runs, entry)

    def positions(self, entry: int) -> bytes:
        if self._positions is None:
            [self._positions] = self._sql.rows(_POSITIONS, low=self._key, high=self._key)
        return _run_at(self._positions[0], self._positions[1], entry)


def _run_at(starts: bytes, runs: bytes, entry: int) -> bytes:
    start, stop = starts[2 * entry : 2 * entry + 2], starts[2 * entry + 2 : 2 * entry + 4]
    return runs[int.from_bytes(start, "little") : int.from_bytes(stop, "little") if stop else None]


def _entry_count(directory: bytes) -> int:
    if not directory or len(directory) % _ENTRY_BYTES:
        raise CorruptStoreError("a block's directory is cut short")
    return len(directory) // _ENTRY_BYTES


def scan_runs(sql: Sql, segment: Segment, with_positions: bool) -> Iterator[TokenRuns]:
    """Yield all of a segment's runs, some blocks at a time."""
    low, high = segment.number * _SPAN, (segment.number + 1) * _SPAN - 1
    while rows := sql.rows(_BLOCKS_FROM, low=low, high=high):
        keys, directories, blocks = zip(*rows, strict=True)
        parts = [(directory, 4 * _entry_count(directory)) for directory in directories]
        tokens = np.frombuffer(b"".join(directory[:middle] for directory, middle in parts), "<i4")
        posting_runs = _join_blocks([directory[middle:] for directory, middle in parts], blocks)
        position_runs = None
        if with_positions:
            starts, blocks = zip(*sql.rows(_POSITIONS, low=low, high=keys[-1]), strict=True)
            position_runs = _join_blocks(starts, blocks)
        yield TokenRuns(tokens, segment.start, posting_runs, position_runs)
        low = keys[-1] + 1


def _join_blocks(starts: Sequence[bytes], blocks: Sequence[bytes]) -> Runs:
    block_bounds = bounds_of([len(block) for block in blocks])
    offsets = block_bounds[:-1].repeat([len(listed) // 2 for listed in starts])
    bounds = np.append(offsets + np.frombuffer(b"".join(starts), "<u2"), block_bounds[-1])
    if bounds[0] or (sizes_of(bounds) <= 0).any():
        raise CorruptStoreError("a block's runs overlap")
    return Runs(b"".join(blocks), bounds)
