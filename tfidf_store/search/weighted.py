"""A term under one ranking, and a query as a weighted sum of such terms."""

import math

import numpy as np

from tfidf_store.arrays import Floats, Ints, Mask, Roughs, grown
from tfidf_store.index.terms import Term
from tfidf_store.search.scorers import Mark, Scorer

_SHORT = 4096
_TERMS_AT_ONCE = 16
_POSTINGS_AT_ONCE = 16_384
_MARGIN = 1 + 1e-4
"""Covers the rounding in sums of peaks, which are float32."""
_ROUND_UP = 1 + 1e-6


class WeightedTerm:
    """What one term adds to each document's sum. Everything is worked out when first needed.

    A short term keeps its weights, until the next write. A long one keeps only its peak in each block of
    slots, and those outlive writes, by looking at what the writes changed.
    """

    __slots__ = (
        "_mark", "_peak_scale", "_peaks", "_top", "_weights", "is_long", "scale", "scorer", "term", "version",
    )  # fmt: skip

    _peaks: Roughs
    _top: float
    _peak_scale: float

    def __init__(self, term: Term, scorer: Scorer) -> None:
        self.term = term
        self.scorer = scorer
        self._weights: Floats | None = None
        self._mark: Mark | None = None
        self.refresh()

    def refresh(self) -> None:
        self.version, self.scale = self.scorer.version, self.scorer.scale(self.term.df)
        self.is_long = len(self.term.slots) > _SHORT
        if self._weights is not None:
            self.term.cache.size -= self._weights.nbytes
            self._weights = None

    def weights(self) -> Floats:
        """Return the weight of each of the term's postings."""
        weights = self._weights
        if weights is None:
            weights = self.weigh(self.term.counts, self.term.slots)
            if not self.is_long:
                self._weights = weights
                self.term.cache.size += weights.nbytes
        return weights

    def weigh(self, counts: Ints, slots: Ints) -> Floats:
        weights = self.scorer.weights(counts, slots)
        weights *= self.scale
        return weights

    def limit(self, tf: float) -> float:
        """Return what the term can add to a true sum at most, without looking at its postings."""
        return tf * (math.sqrt(self.scale) if self.scorer.is_cosine else self.scale)

    def peaks(self, tf: float) -> tuple[Roughs, float]:
        """Return a number for each block, and one for all, that tf × weight is nowhere above."""
        if self._mark is not self.scorer.mark:
            self._follow()
        return (self._peaks, self._top) if tf == 1 else (self._peaks * tf, self._top * tf)

    def size(self) -> int:
        weights = 0 if self._weights is None else self._weights.nbytes
        return weights + (self._peaks.nbytes if self._mark else 0)

    def _follow(self) -> None:
        scorer, term = self.scorer, self.term
        if changes := self._mark and scorer.changes_since(self._mark):
            slots = changes[0][scorer.index.is_live.take(changes[0])]
            counts = term.counts_at(slots)
            self._peaks = grown(self._peaks, scorer.block_count)
            lift = changes[1] * self.scale / self._peak_scale * _ROUND_UP
            self._peaks *= lift
            self._top *= lift
        else:
            slots, counts = term.slots, term.counts
            self._peaks, self._top = np.zeros(scorer.block_count, np.float32), 0.0
            term.cache.size += self._peaks.nbytes
        for start in range(0, len(slots), _POSTINGS_AT_ONCE):
            part = slice(start, start + _POSTINGS_AT_ONCE)
            self._raise_peaks(counts[part], slots[part].astype(np.intp))
        self._peak_scale, self._mark = self.scale, scorer.mark

    def _raise_peaks(self, counts: Ints, slots: Ints) -> None:
        weights = self.scorer.rough_weights(counts, slots)
        weights *= self.scale * _MARGIN
        # Floats from 0 up are in the order of their bits, and NumPy compares integers sooner.
        np.maximum.at(self._peaks.view(np.int32), slots >> self.scorer.block_bits, weights.view(np.int32))
        self._top = max(self._top, weights.item(weights.argmax()))


Factor = tuple[WeightedTerm, float]
"""A term, and how much it counts in the query."""


class QueryVector:
    """A document's score is the corrected sum of tf × weight over the factors, divided by `norm`."""

    __slots__ = ("factors", "is_orthogonal", "norm", "postings", "scorer", "weightless")

    def __init__(self, scorer: Scorer, terms: list[Term], tfs: dict[str, float], may_overlap: bool) -> None:
        self.scorer = scorer
        self.factors: list[Factor] = []
        self.weightless: list[Term] = []
        """Terms that match with weight 0, as a plain idf has it for a token in every document."""
        squares, postings = 0.0, 0
        for term in terms:
            if size := len(term.slots):
                weighted = term.weighted.get(scorer)
                if weighted is None or weighted.version != scorer.version:
                    weighted = weighted_term(term, scorer)
                if scale := weighted.scale:
                    self.factors.append((weighted, tf := tfs[term.name]))
                    squares += tf * tf * scale
                    postings += size
                else:
                    self.weightless.append(term)
        overlap = _overlap(self.factors) if may_overlap else 0.0
        self.postings = postings
        self.is_orthogonal = scorer.is_cosine and not overlap
        self.norm = math.sqrt(squares + overlap) if scorer.is_cosine and squares else 1.0

    def matches(self, slots: Ints) -> Mask:
        """Say of each of these live slots whether it has any of the terms."""
        is_match = self.sums_at(slots) > 0
        for term in self.weightless:
            is_match |= term.counts_at(slots) > 0
        return is_match

    def sums_at(self, slots: Ints, factors: list[Factor] | None = None) -> Floats:
        """Return the uncorrected sum, of all factors or of some, for each of these live slots."""
        factors = self.factors if factors is None else factors
        if len(factors) > _TERMS_AT_ONCE or not factors:
            groups = (
                factors[start : start + _TERMS_AT_ONCE] for start in range(0, len(factors), _TERMS_AT_ONCE)
            )
            return sum((self.sums_at(slots, group) for group in groups), np.zeros(len(slots)))
        slots = slots.astype(np.intp, copy=False)
        counts = np.array([weighted.term.counts_at(slots) for weighted, _ in factors])
        scales = np.array([weighted.scale * tf for weighted, tf in factors])
        sums: Floats = scales.dot(self.scorer.weights(counts, slots))
        return sums

    def exact_sums_at(self, slots: Ints) -> Floats:
        """Return the corrected sum for each of these distinct live slots."""
        return self.scorer.corrected(slots, self.sums_at(slots))

    def scores_at(self, slots: Ints) -> Floats:
        """Return the exact score for each of these distinct live slots."""
        scores = self.exact_sums_at(slots) / self.norm
        return np.minimum(scores, 1.0) if self.scorer.is_cosine else scores


def weighted_term(term: Term, scorer: Scorer) -> WeightedTerm:
    weighted: WeightedTerm | None = term.weighted.get(scorer)
    if weighted is None:
        weighted = term.weighted[scorer] = WeightedTerm(term, scorer)
    elif weighted.version != scorer.version:
        weighted.refresh()
    return weighted


def _overlap(factors: list[Factor]) -> float:
    """Return what a cosine's squared norm gains if terms that share a token count as pointing the same way.

    Without it, `run run*` would use one of a document's words twice, and could score above 1.
    """
    owners: dict[int, list[int]] = {}
    for place, (weighted, _) in enumerate(factors):
        for number in weighted.term.numbers:
            owners.setdefault(number, []).append(place)
    pairs = {
        (a, b) for sharers in set(map(tuple, owners.values())) for a in sharers for b in sharers if a != b
    }
    weights = [tf * math.sqrt(weighted.scale) for weighted, tf in factors]
    return sum(weights[a] * weights[b] for a, b in pairs)
