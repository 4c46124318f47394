"""Reads postings and vectors: the settled ones from their tables, and the newest from the tail.

Postings come in the order of their slots. Dead slots are among them, and slots before `since` may be.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tfidf_store.arrays import Ints, bounds_of, slices_of_about
from tfidf_store.index.postings import Postings, decode_postings
from tfidf_store.index.state import Index
from tfidf_store.storage import codec, segments, vectors
from tfidf_store.storage.runs import Counts, Runs
from tfidf_store.storage.segments import Segment

_TOKENS_PER_READ = 500_000
_POSTINGS_PER_READ = 200_000
_LOOKUP_COST = 50
_TERMS_PER_READ = 16


def all_postings(index: Index, *, with_positions: bool = False) -> Iterator[Postings]:
    """Yield every token's postings, in parts."""
    for segment in index.segments:
        for runs in segments.scan_runs(index.sql, segment, with_positions):
            yield decode_postings(runs, index.tail.start)
    if recent := index.tail.postings(None, 0):
        yield recent


def postings_of(index: Index, tokens: list[int]) -> Iterator[Postings]:
    """Yield the postings of many tokens, in parts."""
    ascending = np.sort(np.array(tokens, np.intp))
    for part in slices_of_about(bounds_of(index.df[ascending] + _LOOKUP_COST), _POSTINGS_PER_READ):
        for segment in index.segments:
            if runs := segments.select_runs(index.sql, segment, ascending[part]):
                yield decode_postings(runs, index.tail.start)
    if recent := _logged(index, tokens, 0):
        yield recent


def runs_of(index: Index, tokens: list[int], since: int) -> Iterator[tuple[int, Ints, Ints]]:
    """Yield the postings of a few tokens a run at a time, each as a token, slots and counts."""
    listed = _segments_since(index, since) if since else index.segments
    for start in range(0, len(tokens) if listed else 0, _TERMS_PER_READ):
        group = tokens[start : start + _TERMS_PER_READ]
        for token, origin, run, _ in segments.find_runs(index.sql, listed, group, False):
            slots, counts = codec.decode_run(run, origin, index.tail.start)
            yield token, slots, counts
    if recent := _logged(index, tokens, since):
        for token, (start, stop) in zip(
            recent.tokens.tolist(), pairwise(recent.bounds.tolist()), strict=True
        ):
            yield token, recent.slots[start:stop].copy(), recent.counts[start:stop].copy()


def positions_of(index: Index, token: int, since: int) -> Iterator[tuple[Ints, Runs]]:
    """Yield one token's slots in parts, with an encoded run of positions for each slot."""
    for _, origin, run, positions in segments.find_runs(
        index.sql, _segments_since(index, since), [token], True
    ):
        slots, counts = codec.decode_run(run, origin, index.tail.start)
        yield slots, codec.positions_by_posting(positions, counts)
    if (recent := _logged(index, [token], since)) and recent.positions is not None:
        each = np.arange(len(recent.slots) + 1)
        yield recent.slots, codec.encode_positions(recent.positions, recent.counts, each)


def vectors_of(index: Index, slots: Ints) -> Counts:
    """Return the vectors of ascending live slots."""
    split = int(slots.searchsorted(index.tail.start))
    if split == 0:
        return index.tail.vectors(slots)
    runs = Runs.join(vectors.read(index.sql, index.documents[slots[:split]].tolist()))
    settled = codec.decode_vectors(runs, len(index.df))
    if split == len(slots):
        return settled
    recent = index.tail.vectors(slots[split:])
    more = recent.keys, recent.counts, recent.bounds[1:] + settled.bounds[-1]
    return Counts(*map(np.concatenate, zip(settled, more, strict=True)))


def in_batches(index: Index, slots: Ints) -> Iterator[Ints]:
    """Cut slots into batches whose documents fit in memory together."""
    if len(slots) <= 64:
        return iter([slots] if len(slots) else [])
    return (slots[part] for part in slices_of_about(bounds_of(index.lengths[slots] + 32), _TOKENS_PER_READ))


def _segments_since(index: Index, since: int) -> list[Segment]:
    return [segment for segment in index.segments if segment.stop > since]


def _logged(index: Index, tokens: list[int], since: int) -> Postings | None:
    if not len(index.touched):
        return None
    logged = [token for token in tokens if index.has_changed(token, index.snapshot.settled)]
    return index.tail.postings(logged, since) if logged else None
