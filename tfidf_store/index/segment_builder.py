"""Collects postings, already encoded, and writes them as one segment."""

import numpy as np

from tfidf_store.arrays import (
    Ints,
    bounds_of,
    grown,
    ranges,
    run_bounds,
    sizes_of,
    slices_of_about,
    sort_with_order,
)
from tfidf_store.database.sql import Sql
from tfidf_store.index.postings import Postings
from tfidf_store.tables import codec, segments
from tfidf_store.tables.runs import Counts, Runs
from tfidf_store.tables.segments import Segment

MAX_SEGMENT_BYTES = 64 << 20
"""Bounds the memory that a segment takes to build, and the pause that a merge causes."""

_BYTES_PER_WRITE = 1 << 19


class _Pile:
    """Runs in the order in which they came."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._sizes: list[Ints] = []

    def add(self, runs: Runs) -> None:
        self.data += runs.data
        self._sizes.append(sizes_of(runs.bounds).astype(np.int32))

    def reordered(self, order: Ints) -> tuple[Ints, Ints]:
        """Return where each run starts, and its size, in another order."""
        sizes = np.concatenate(self._sizes)
        return bounds_of(sizes)[order], sizes[order]


class SegmentBuilder:
    """Takes postings in any parts, so long as each token's come in the order of their slots.

    A run's first gap counts from the token's last slot so far, so a token's runs only need joining.
    """

    def __init__(self, start: int) -> None:
        self.start = start
        self._last_slots: Ints = np.zeros(0, np.int32)  # Counted from `start`.
        self._tokens: list[Ints] = []
        self._postings, self._positions = _Pile(), _Pile()

    @property
    def size(self) -> int:
        return len(self._postings.data) + len(self._positions.data)

    def add(self, postings: Postings) -> None:
        tokens, bounds, slots, counts, positions = postings
        if not len(tokens):
            return
        assert positions is not None
        self._last_slots = grown(self._last_slots, int(tokens[-1]) + 1)
        self._tokens.append(tokens)
        origins = self._last_slots[tokens] + self.start
        self._postings.add(codec.encode_postings(Counts(slots, counts, bounds), origins))
        self._positions.add(codec.encode_positions(positions, counts, bounds))
        self._last_slots[tokens] = slots[bounds[1:] - 1] - self.start

    def write(self, sql: Sql, number: int, stop: int) -> Segment:
        """Store the segment, which covers the slots up to `stop`."""
        if self._tokens:
            tokens, order = sort_with_order(np.concatenate(self._tokens))
            token_bounds = run_bounds(tokens)
            piles = [(pile.data, *pile.reordered(order)) for pile in (self._postings, self._positions)]
            byte_bounds = bounds_of(piles[0][2] + piles[1][2])[token_bounds]
            for part in slices_of_about(byte_bounds, _BYTES_PER_WRITE):
                bounds = token_bounds[part.start : part.stop + 1]
                joined = [_join(data, starts, sizes, bounds) for data, starts, sizes in piles]
                segments.write_blocks(sql, number, tokens[bounds[:-1]], *joined)
        return Segment(number, self.start, stop, self.size)


def _join(data: bytearray, starts: Ints, sizes: Ints, token_bounds: Ints) -> Runs:
    """Gather the runs of some tokens into one run each."""
    runs = slice(token_bounds[0], token_bounds[-1])
    gathered = np.frombuffer(data, np.uint8).take(ranges(starts[runs], sizes[runs]))
    return Runs(gathered.tobytes(), bounds_of(sizes[runs])[token_bounds - token_bounds[0]])
