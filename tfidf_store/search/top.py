"""The exact best k documents: find candidates by their uncorrected sums, then correct the finalists."""

import math
from collections.abc import Callable
from operator import itemgetter

import numpy as np

from tfidf_store.arrays import Floats, Ints, find
from tfidf_store.search.pruning import Pruning
from tfidf_store.search.selection import Selection
from tfidf_store.search.summing import Sums, add_up, cut_set_by, only, whole_lists
from tfidf_store.search.weighted import QueryVector

Ranked = list[tuple[int, float]]
"""Slots in order, each with its score."""

TIE = 1e-12
"""Scores this close, as a share of their size, differ by rounding alone and count as equal."""

_LEAST_EQUAL = 1 - TIE
_SCORE = itemgetter(1)
_LOOKUP_COST = 4
_MANY_FINALISTS = 6
_FIRST_CONFIRMED = 12


def best(query: QueryVector, selection: Selection, k: int) -> Ranked:
    """Return the k best slots and their scores, best first, and oldest first among equals."""
    scorer = query.scorer
    slots, sums = _candidates(query, selection, k)
    if len(slots) > 2 * k:
        slots, sums = only(sums >= cut_set_by(scorer, slots, sums, k), slots, sums)
    sums = scorer.corrected(slots, sums)
    if len(slots) > _MANY_FINALISTS * k:
        slots, sums = _without_late_ties(slots, sums, k)
    ranked = in_order(query, slots, sums, k)
    if query.weightless and len(ranked) < k:
        allowed = selection.slots(scorer.index)
        rest = np.setdiff1d(allowed[query.matches(allowed)][:k], slots)[: k - len(ranked)]
        ranked += [(slot, 0.0) for slot in rest.tolist()]
    return ranked


def in_order(query: QueryVector, slots: Ints, exact_sums: Floats, k: int) -> Ranked:
    """Return the first k by score, then by age. Equal scores are made the very same number."""
    ranked: Ranked = []
    norm, most = query.norm, 1.0 if query.scorer.is_cosine else math.inf
    score = least_equal = math.inf
    for total, slot in sorted(zip(exact_sums.tolist(), slots.tolist(), strict=True), reverse=True):
        if total < least_equal:
            score = total / norm
            if score > most:
                score = most
        least_equal = total * _LEAST_EQUAL
        ranked.append((slot, score))
    ranked.sort()
    ranked.sort(key=_SCORE, reverse=True)
    return ranked[:k]


def _without_late_ties(slots: Ints, sums: Floats, k: int) -> Sums:
    """Of all that tie with the k-th best, only the k oldest can be needed."""
    last = np.partition(sums, -k)[-k]
    is_kept = sums > last * (1 + TIE)
    tied = (~is_kept & (sums >= last * _LEAST_EQUAL)).nonzero()[0]
    is_kept[tied[slots[tied].argpartition(k)[:k]] if len(tied) > k else tied] = True
    return only(is_kept, slots, sums)


def _candidates(query: QueryVector, selection: Selection, k: int) -> Sums:
    """Return slots among which the best k are, with their uncorrected sums."""
    factors, (mask, listed, confirm) = query.factors, selection
    if listed is not None and confirm:
        return _confirmed(query, listed, confirm, k)
    if listed is not None and (mask is None or len(listed) * len(factors) * _LOOKUP_COST < query.postings):
        sums = query.sums_at(listed)
        return only(sums.astype(bool), listed, sums)
    for term, _ in factors:
        if term.is_long:
            return Pruning(query, mask, k).candidates()
    return add_up(query.scorer, whole_lists(factors), mask)


def _confirmed(query: QueryVector, slots: Ints, confirm: Callable[[Ints], Ints], k: int) -> Sums:
    """Confirm the slots with the highest sums first, so that a common phrase is sought in few documents."""
    sums = query.sums_at(slots)
    slots, sums = only(sums.astype(bool), slots, sums)
    count = max(_FIRST_CONFIRMED * k, len(slots) // 16)
    if len(slots) <= 2 * count:
        return _those(confirm(slots), slots, sums)
    is_leading = sums >= np.partition(sums, -count)[-count]
    leading = confirm(slots[is_leading])
    cut = cut_set_by(query.scorer, *_those(leading, slots, sums), k)
    return _those(np.append(leading, confirm(slots[(sums >= cut) & ~is_leading])), slots, sums)


def _those(chosen: Ints, slots: Ints, sums: Floats) -> Sums:
    return chosen, sums[find(slots, chosen)[0]]
