"""Narrows a query with long terms down to a few candidates, without weighing most postings.

Short terms are added up in full. For long ones, the peaks in each block of slots say where a document could
still reach the cut. Long terms without which none could are read in those blocks alone; the others are only
looked up, for documents that are in the running. This is MaxScore with block maxima.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from tfidf_store.arrays import Floats, Ints, Mask, Roughs, ranges
from tfidf_store.search.summing import Sums, add_up, cut_set_by, only, whole_lists
from tfidf_store.search.weighted import QueryVector

_SEEDS = 4
_FEW = 300
_TOO_MANY = 2000
_POSTINGS_PER_SEARCH = 60


class Pruning:
    """One query's narrowing. `cut` only rises, and is always set by k documents that were scored in full."""

    def __init__(self, query: QueryVector, mask: Mask | None, k: int) -> None:
        self._query, self._mask, self._k = query, mask, k
        self._bits = query.scorer.block_bits
        self._cut = 0.0
        self._short = [factor for factor in query.factors if not factor[0].is_long]
        self._long = [factor for factor in query.factors if factor[0].is_long]
        self._long.sort(key=lambda factor: len(factor[0].term.slots))

        self._block_reach: list[Roughs] = []
        """From each long term on, the most that the rest can add to a document in each block."""
        self._reach = self._reach_of([term.limit(tf) for term, tf in self._long])
        """The same for any document at all."""

    def candidates(self) -> Sums:
        """Return slots among which the best k are, with their uncorrected sums."""
        slots, sums = add_up(self._query.scorer, whole_lists(self._short), self._mask)
        if len(slots) <= _FEW:
            totals = sums + self._query.sums_at(slots, self._long) if len(slots) else sums
            self._raise_cut(slots, totals)
            if self._reach[0] < self._cut:
                return slots, totals
        else:
            self._seed_from(slots, sums, sums)
            slots, sums = only(sums >= self._cut - self._reach[0], slots, sums)

        # So far no long term has been weighed, and most queries end that way.
        place = 0
        if self._reach[0] >= self._cut or len(slots) > _TOO_MANY:
            self._use_peaks()
            hopes = self._hopes(slots, sums, 0)
            if len(slots) > _TOO_MANY:
                self._seed_from(slots, sums, sums + hopes)
            if self._reach[0] >= self._cut:
                self._seed_from_best_blocks()
            slots, sums = only(hopes >= self._cut, slots, sums)
            if place := sum(reach >= self._cut for reach in self._reach):
                slots, sums = self._with_long_terms(slots, sums, place)
        while place < len(self._long) and len(slots) > _FEW:
            slots, sums = only(self._hopes(slots, sums, place) >= self._cut, slots, sums)
            if len(slots) > _FEW:
                sums = sums + self._query.sums_at(slots, self._long[place : place + 1])
                place += 1
        return slots, sums + self._query.sums_at(slots, self._long[place:])

    def _reach_of(self, limits: Sequence[float]) -> list[float]:
        """Return the most that the long terms from each one on can add, given the most that each can."""
        reach = list(accumulate(reversed(limits)))
        if self._query.is_orthogonal:
            # A document's vector has length 1, so terms add at most their own length in the query.
            squares = accumulate([tf * tf * term.scale for term, tf in reversed(self._long)])
            reach = list(map(min, reach, map(math.sqrt, squares)))
        return reach[::-1]

    def _use_peaks(self) -> None:
        peaks, tops = zip(*[term.peaks(tf) for term, tf in self._long], strict=True)
        self._block_reach = list(accumulate(reversed(peaks), np.add))[::-1]
        self._reach = self._reach_of(tops)

    def _hopes(self, slots: Ints, sums: Floats, place: int) -> Floats:
        """Return the most that these sums can become with the long terms from one on."""
        if not self._block_reach:
            return sums + self._reach[place]
        more = self._block_reach[place].take(slots >> self._bits).astype(np.float64)
        if self._query.is_orthogonal:
            np.minimum(more, self._reach[place], out=more)
        more += sums
        return more

    def _seed_from(self, slots: Ints, sums: Floats, promise: Floats) -> None:
        count = min(_SEEDS * self._k, len(slots))
        seeds = promise.argpartition(-count)[-count:]
        self._raise_cut(slots[seeds], sums[seeds] + self._query.sums_at(slots[seeds], self._long))

    def _seed_from_best_blocks(self) -> None:
        """Score the documents of the rarest long term in the blocks that promise most."""
        reach, term, count = self._block_reach[0], self._long[0][0].term, _SEEDS * self._k
        while True:
            least = np.partition(reach, -count)[-count] if count < len(reach) else 0
            if least < self._cut:
                return
            seeds = term.slots[self._postings_in((reach >= least).nonzero()[0], term.slots)]
            if self._mask is not None:
                seeds = seeds[self._mask.take(seeds)]
            if len(seeds) >= self._k or not least:
                self._raise_cut(seeds, self._query.sums_at(seeds))
                return
            count *= 8

    def _raise_cut(self, slots: Ints, sums: Floats) -> None:
        self._cut = max(self._cut, cut_set_by(self._query.scorer, slots, sums, self._k))

    def _with_long_terms(self, slots: Ints, sums: Floats, count: int) -> Sums:
        """Add the first long terms, in the blocks where they or the candidates so far may reach the cut.

        A document that was dropped before may come back without its short terms. Its sum is then too low,
        which does no harm, as the right one was too.
        """
        is_open = self._block_reach[0] >= np.float64(self._cut)
        is_open[slots >> self._bits] = True
        blocks = is_open.nonzero()[0]
        lists = [(slots, sums)] if len(slots) else []
        for weighted, tf in self._long[:count]:
            term = weighted.term
            if len(blocks) * _POSTINGS_PER_SEARCH < len(term.slots):
                kept = self._postings_in(blocks, term.slots)
            else:
                kept = is_open.take(term.slots >> self._bits).nonzero()[0]
            if self._mask is not None:
                kept = kept[self._mask.take(term.slots[kept])]
            found = term.slots[kept]
            weights = weighted.weigh(term.counts[kept], found)
            lists.append((found, weights if tf == 1 else weights * tf))
        return add_up(self._query.scorer, lists)

    def _postings_in(self, blocks: Ints, slots: Ints) -> Ints:
        firsts = blocks.astype(np.int32) << self._bits
        starts = slots.searchsorted(firsts)
        return ranges(starts, slots.searchsorted(firsts + (1 << self._bits)) - starts)
