"""Three views of the same facts: occurrences in reading order, postings by token, vectors by document."""

from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import Ints, Mask, bounds_of, run_bounds, sizes_of, sort_with_order
from tfidf_store.tables import codec
from tfidf_store.tables.runs import Counts
from tfidf_store.tables.segments import TokenRuns


class Occurrences(NamedTuple):
    """Each occurrence's token, slot and position, with slots ascending."""

    tokens: Ints
    slots: Ints
    positions: Ints

    def at(self, places: Ints | slice) -> "Occurrences":
        return Occurrences(self.tokens[places], self.slots[places], self.positions[places])


class Postings(NamedTuple):
    """One run of ascending slots, with counts, for each token. Each posting has `count` positions."""

    tokens: Ints
    bounds: Ints
    slots: Ints
    counts: Ints
    positions: Ints | None = None

    def where(self, keep: Mask) -> "Postings":
        """Return only some postings, and only the runs that still have any."""
        if keep.all():
            return self
        bounds = bounds_of(keep)[self.bounds]
        is_filled = sizes_of(bounds) > 0
        positions = None if self.positions is None else self.positions[keep.repeat(self.counts)]
        bounds = np.append(0, bounds[1:][is_filled])
        return Postings(self.tokens[is_filled], bounds, self.slots[keep], self.counts[keep], positions)

    def vectors(self, start: int, stop: int) -> Counts:
        """Return the vector of each slot in a range that covers these postings."""
        slots, order = sort_with_order(self.slots)
        tokens = self.tokens.repeat(sizes_of(self.bounds))
        bounds = slots.searchsorted(np.arange(start, stop + 1, dtype=slots.dtype))
        return Counts(tokens.take(order), self.counts.take(order), bounds)


def invert(occurrences: Occurrences) -> Postings:
    """Group occurrences by token, and within a token by slot."""
    tokens, order = sort_with_order(occurrences.tokens)
    slots = occurrences.slots.take(order)
    posting_bounds = run_bounds(tokens, slots)
    firsts = posting_bounds[:-1]
    tokens = tokens.take(firsts)
    bounds = run_bounds(tokens)
    counts = sizes_of(posting_bounds).astype(np.int32)
    return Postings(
        tokens[bounds[:-1]], bounds, slots.take(firsts), counts, occurrences.positions.take(order)
    )


def decode_postings(runs: TokenRuns, slot_count: int) -> Postings:
    """Return the postings, and any positions, that stored runs hold."""
    slots, counts, bounds = codec.decode_postings(runs.postings, runs.origin, slot_count)
    positions = None if runs.positions is None else codec.decode_positions(runs.positions, counts)
    return Postings(runs.tokens, bounds, slots, counts, positions)
