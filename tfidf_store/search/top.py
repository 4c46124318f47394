"""The exact best k documents, found without scoring most of them.

Documents are dropped only against a bar that k others have truly reached: one whose uncorrected sum cannot
come to `floor` times that bar cannot reach it after correction either.
"""

import math
from itertools import accumulate

import numpy as np

from tfidf_store.arrays import NO_FLOATS, NO_INTS, Floats, Ints, Mask, distinct, grown, sums_by
from tfidf_store.search.selection import Selection
from tfidf_store.search.weighted import Factor, QueryVector

TIE = 1e-12
"""Scores this close, as a share of their size, differ by rounding alone and count as equal."""

_MARGIN = 1 - 1e-9
_SMALL_STORE = 20_000
_POSTINGS_PER_TERM = 1500
_LOOKUP_COST = 4
_SEEDING_TERMS = 6
_FEW = 48


class Accumulator:
    """One sum for each slot, all 0 between searches."""

    def __init__(self) -> None:
        self._sums: Floats = NO_FLOATS

    def add_up(self, factors: list[Factor], slot_count: int, mask: Mask | None) -> tuple[Ints, Floats]:
        """Return the allowed slots that have any of the terms, with their sums."""
        lists = [
            (term.term.slots, term.weights() if tf == 1 else tf * term.weights()) for term, tf in factors
        ]
        if len(lists) == 1:
            slots, sums = lists[0]
        elif slot_count <= max(_SMALL_STORE, 4 * sum(len(slots) for slots, _ in lists)):
            totals = sums_by(*map(np.concatenate, zip(*lists, strict=True)))
            slots = (totals > 0).nonzero()[0]
            sums = totals.take(slots)
        else:
            totals = self._sums = grown(self._sums, slot_count)
            slots = np.concatenate([slots for slots, _ in lists], dtype=np.intp)
            np.add.at(totals, slots, np.concatenate([weights for _, weights in lists]))
            sums = totals.take(slots)
            # A slot comes once for each term that it has. Whichever was written last keeps its place.
            places = np.arange(len(slots), dtype=np.float64)
            totals[slots] = places
            kept = (totals.take(slots) == places).nonzero()[0]
            totals[slots] = 0
            slots, sums = slots.take(kept), sums.take(kept)
        if mask is None:
            return slots, sums
        kept = mask.take(slots).nonzero()[0]
        return slots.take(kept), sums.take(kept)


def best(query: QueryVector, selection: Selection, k: int, accumulator: Accumulator) -> tuple[Ints, Floats]:
    """Return the k best slots and their scores, best first, and oldest first among equals."""
    slots, sums = _finalists(query, *_candidates(query, selection, k, accumulator), k)
    slots, scores = in_order(slots, query.scores(sums))
    if query.matches_all and len(slots) < k:
        rest = np.setdiff1d(selection.slots(query.scorer.index)[:k], slots)
        slots, scores = np.concatenate((slots, rest)), np.concatenate((scores, np.zeros(len(rest))))
    return slots[:k], scores[:k]


def in_order(slots: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """Sort by score, then by age. Equal scores are made the very same number."""
    order = scores.argsort()[::-1]
    slots, scores = slots.take(order), scores.take(order)
    is_tied = scores[1:] >= scores[:-1] * (1 - TIE)
    if not np.count_nonzero(is_tied):
        return slots, scores
    leaders = np.arange(len(slots))
    leaders[1:][is_tied] = 0
    np.maximum.accumulate(leaders, out=leaders)
    keys = leaders << 32 | slots
    keys.sort()
    return keys & 0xFFFFFFFF, scores.take(leaders)


def _candidates(
    query: QueryVector, selection: Selection, k: int, accumulator: Accumulator
) -> tuple[Ints, Floats]:
    """Return slots among which the best k are, with their uncorrected sums."""
    factors, slot_count = query.factors, query.scorer.index.slot_count
    if not factors:
        return NO_INTS, NO_FLOATS
    postings = sum([len(term.term.slots) for term, _ in factors])
    listed = selection.listed
    if listed is not None and (
        selection.mask is None or len(listed) * len(factors) * _LOOKUP_COST < postings
    ):
        sums = query.sums_at(listed)
        kept = sums.nonzero()[0]
        return listed.take(kept), sums.take(kept)
    if slot_count <= _SMALL_STORE or postings <= _POSTINGS_PER_TERM * len(factors) + _LOOKUP_COST * k:
        return accumulator.add_up(factors, slot_count, selection.mask)
    return _pruned(query, selection.mask, k, accumulator)


def _pruned(query: QueryVector, mask: Mask | None, k: int, accumulator: Accumulator) -> tuple[Ints, Floats]:
    """MaxScore: add up only the terms that a document cannot do without, and look the others up."""
    factors = sorted(query.factors, key=lambda factor: len(factor.term.term.slots))
    reach = _reach(factors, query.is_orthogonal)
    cut = _seeded_bar(query, factors, mask, k) * query.scorer.floor * _MARGIN
    essential = next((count for count in range(1, len(factors)) if reach[count] < cut), len(factors))
    slots, sums = accumulator.add_up(factors[:essential], query.scorer.index.slot_count, mask)
    for place in range(essential, len(factors)):
        if len(slots) > _FEW:
            kept = (sums >= cut - reach[place]).nonzero()[0]
            slots, sums = slots.take(kept), sums.take(kept)
        term, tf = factors[place]
        sums = sums + (term.weights_at(slots) if tf == 1 else tf * term.weights_at(slots))
    return slots, sums


def _reach(factors: list[Factor], is_orthogonal: bool) -> list[float]:
    """Return the most that the terms from each place on can add to one document."""
    reach = list(accumulate([tf * term.ceiling() for term, tf in reversed(factors)]))
    if is_orthogonal:
        # A document's vector has length 1, so terms cannot add more than their own length in the query.
        squares = accumulate([tf * tf * term.scale for term, tf in reversed(factors)])
        reach = list(map(min, reach, map(math.sqrt, squares)))
    return reach[::-1]


def _seeded_bar(query: QueryVector, factors: list[Factor], mask: Mask | None, k: int) -> float:
    """Return the k-th best exact sum among some promising documents, or 0 if they are too few."""
    seeds = distinct(np.concatenate([term.best for term, _ in factors[:_SEEDING_TERMS]]))
    seeds = seeds[query.scorer.index.is_live.take(seeds)]
    if mask is not None:
        seeds = seeds[mask.take(seeds)]
    for term, _ in factors:
        if len(seeds) >= k:
            return _bar(query, seeds, query.sums_at(seeds), k)
        slots, weights = term.term.slots, term.weights()
        if mask is not None:
            allowed = mask.take(slots).nonzero()[0]
            slots, weights = slots.take(allowed), weights.take(allowed)
        seeds = distinct(
            np.concatenate((seeds, slots if len(slots) <= k else slots[weights.argpartition(-k)[-k:]]))
        )
    return _bar(query, seeds, query.sums_at(seeds), k) if len(seeds) >= k else 0.0


def _bar(query: QueryVector, slots: Ints, sums: Floats, k: int) -> float:
    """Return an exact sum that k of these slots reach."""
    if query.scorer.is_exact:
        ranked = sums.copy()
        ranked.partition(-k)
        return float(ranked[-k])
    leading = sums.argpartition(-k)[-k:]
    return float(query.scorer.corrected(slots.take(leading), sums.take(leading)).min())


def _finalists(query: QueryVector, slots: Ints, sums: Floats, k: int) -> tuple[Ints, Floats]:
    """Return the candidates that may be among the best k, with their exact sums."""
    if len(slots) > 2 * k:
        kept = (sums >= _bar(query, slots, sums, k) * query.scorer.floor * _MARGIN).nonzero()[0]
        slots, sums = slots.take(kept), sums.take(kept)
    return slots, query.scorer.corrected(slots, sums)
