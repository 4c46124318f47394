"""Reads postings and vectors: the settled ones from their tables, and the newest from the tail.

Postings come in the order of their slots. Dead slots are among them, and slots before `since` may be.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tfidf_store.arrays import Ints, bounds_of, slices_of_about
from tfidf_store.index.postings import Postings, decode_postings
from tfidf_store.index.state import Index
from tfidf_store.tables import codec, segments, vectors
from tfidf_store.tables.runs import Counts, Runs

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


def settled_runs(
    index: Index, names: list[str], since: int
) -> Iterator[tuple[str, int, list[tuple[Ints, Ints]]]]:
    """Yield those of a few tokens that are settled, each with its number and its runs of slots and counts."""
    limit = index.tail.start
    if since >= limit:
        numbers = index.vocabulary.settled.of(index.sql, names)
        yield from ((name, n, []) for name, n in zip(names, numbers, strict=True) if isinstance(n, int))
        return
    for start in range(0, len(names), _TERMS_PER_READ):
        found = segments.find_postings(index.sql, names[start : start + _TERMS_PER_READ], since)
        for name, (number, runs) in found.items():
            runs.sort()
            yield name, number, [codec.decode_run(run, origin, limit) for origin, run in runs]


def logged_runs(index: Index, tokens: list[int], since: int) -> Iterator[tuple[int, tuple[Ints, Ints]]]:
    """Yield those of some tokens that are in the tail, each with its slots and counts there."""
    if recent := _logged(index, tokens, since):
        for token, (start, stop) in zip(
            recent.tokens.tolist(), pairwise(recent.bounds.tolist()), strict=True
        ):
            yield token, (recent.slots[start:stop].copy(), recent.counts[start:stop].copy())


def positions_of(index: Index, token: int, since: int) -> Iterator[tuple[Ints, Runs]]:
    """Yield one token's slots in parts, with an encoded run of positions for each slot."""
    listed = [segment for segment in index.segments if segment.stop > since]
    for origin, run, positions in segments.find_positions(index.sql, listed, token):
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


def _logged(index: Index, tokens: list[int], since: int) -> Postings | None:
    logged = [token for token in tokens if index.has_changed(token, index.snapshot.settled)]
    return index.tail.postings(logged, since) if logged else None
