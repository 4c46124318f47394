"""Adding weights up by slot, and finding the bar that the best of those sums set."""

import numpy as np

from tfidf_store.arrays import NO_FLOATS, NO_INTS, Floats, Ints, Mask, sums_by
from tfidf_store.search.scorers import Scorer
from tfidf_store.search.weighted import Factor

Sums = tuple[Ints, Floats]
"""Distinct slots, each with an uncorrected sum."""

_MARGIN = 1 - 1e-9
_DENSE_SHARE = 1 / 2
_SMALL_STORE = 4000


def whole_lists(factors: list[Factor]) -> list[Sums]:
    return [(each.term.slots, each.weights() if tf == 1 else each.weights() * tf) for each, tf in factors]


def add_up(scorer: Scorer, lists: list[Sums], mask: Mask | None = None) -> Sums:
    """Return the allowed slots that are in any list, each with the sum of its weights."""
    if len(lists) < 2:
        slots, sums = lists[0] if lists else (NO_INTS, NO_FLOATS)
    else:
        slot_lists, weight_lists = zip(*lists, strict=True)
        slots, weights = np.concatenate(slot_lists, dtype=np.intp), np.concatenate(weight_lists)
        if len(slots) >= _DENSE_SHARE * (len(scorer.scratch) - _SMALL_STORE):
            totals = sums_by(slots, weights)
            slots = totals.astype(bool).nonzero()[0]
            sums = totals[slots]
        else:
            # One of the postings that share a slot leaves its place there, and all add up in that place.
            scorer.scratch[slots] = np.arange(len(slots), dtype=np.int32)
            sums = sums_by(scorer.scratch.take(slots, mode="clip"), weights)
            slots, sums = only(sums.astype(bool), slots, sums)
    return (slots, sums) if mask is None else only(mask.take(slots), slots, sums)


def only(is_kept: Mask, slots: Ints, sums: Floats) -> Sums:
    kept = is_kept.nonzero()[0]
    return slots[kept], sums[kept]


def cut_set_by(scorer: Scorer, slots: Ints, sums: Floats, k: int) -> float:
    """Return an uncorrected sum below which no document can beat the best k of these.

    Those k truly reach some exact sum, and a correction is at most 1 / floor.
    """
    if len(slots) < k:
        return 0.0
    if scorer.is_exact:
        ranked = sums.copy()
        ranked.partition(-k)
        return float(ranked[-k]) * _MARGIN
    leading = sums.argpartition(-k)[-k:]
    return float(min(scorer.corrected(slots[leading], sums[leading]).tolist())) * scorer.floor * _MARGIN
