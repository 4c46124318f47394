"""The exact best k documents: find candidates by their uncorrected sums, then correct the finalists."""

import numpy as np

from tfidf_store.arrays import Floats, Ints
from tfidf_store.search.pruning import Pruning
from tfidf_store.search.selection import Selection
from tfidf_store.search.summing import Sums, add_up, cut_set_by, only, whole_lists
from tfidf_store.search.weighted import QueryVector

Ranked = tuple[Ints, Floats]
"""Slots in order, with their scores."""

TIE = 1e-12
"""Scores this close, as a share of their size, differ by rounding alone and count as equal."""

_LOOKUP_COST = 4


def best(query: QueryVector, selection: Selection, k: int) -> Ranked:
    """Return the k best slots and their scores, best first, and oldest first among equals."""
    scorer = query.scorer
    slots, sums = _candidates(query, selection, k)
    if len(slots) > 2 * k:
        slots, sums = only(sums >= cut_set_by(scorer, slots, sums, k), slots, sums)
    slots, scores = in_order(slots, query.scores(sums if scorer.is_exact else scorer.corrected(slots, sums)))
    if len(slots) > k:
        return slots[:k], scores[:k]
    if query.weightless:
        allowed = selection.slots(scorer.index)
        rest = np.setdiff1d(allowed[query.matches(allowed)][:k], slots)[: k - len(slots)]
        return np.concatenate((slots, rest)), np.concatenate((scores, np.zeros(len(rest))))
    return slots, scores


def in_order(slots: Ints, scores: Floats) -> Ranked:
    """Sort by score, then by age. Equal scores are made the very same number."""
    if len(slots) < 2:
        return slots, scores
    order = scores.argsort()[::-1]
    slots, scores = slots[order], scores[order]
    is_tied = scores[1:] >= scores[:-1] * (1 - TIE)
    if not np.count_nonzero(is_tied):
        return slots, scores
    leaders = np.arange(len(slots))
    leaders[1:][is_tied] = 0
    np.maximum.accumulate(leaders, out=leaders)
    return slots[np.lexsort((slots, leaders))], scores[leaders]


def _candidates(query: QueryVector, selection: Selection, k: int) -> Sums:
    """Return slots among which the best k are, with their uncorrected sums."""
    factors, (mask, listed) = query.factors, selection
    if listed is not None and (mask is None or len(listed) * len(factors) * _LOOKUP_COST < query.postings):
        sums = query.sums_at(listed)
        return only(sums.astype(bool), listed, sums)
    for term, _ in factors:
        if term.is_long:
            return Pruning(query, mask, k).candidates()
    return add_up(whole_lists(factors), query.scorer.index.slot_count, mask)
