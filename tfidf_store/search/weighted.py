"""A term under one ranking, and a query as a weighted sum of such terms."""

import math
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import NO_INTS, Floats, Ints, find
from tfidf_store.index.terms import Term
from tfidf_store.search.scorers import Mark, Scorer

_BEST = 16
_SHORT = 4096


class WeightedTerm:
    """What one term adds to each document's sum. Everything is worked out when first needed.

    The weights hold until the next write. The peak outlives writes, by looking only at what they changed.
    """

    __slots__ = ("_mark", "_peak", "_weights", "best", "idf", "scale", "scorer", "term", "version")

    def __init__(self, term: Term, scorer: Scorer) -> None:
        self.term = term
        self.scorer = scorer
        self.best: Ints = NO_INTS
        """Slots in which the term weighed most when its peak was last measured in full."""
        self._weights: Floats | None = None
        self._mark: Mark | None = None
        self._peak = 0.0
        self.refresh()

    def refresh(self) -> None:
        self.version = self.scorer.version
        self.idf = self.scorer.idf(len(self.term.slots))
        self.scale = self.idf * self.idf if self.scorer.is_cosine else self.idf
        if self._weights is not None:
            self.term.cache.size -= self._weights.nbytes
            self._weights = None

    def weights(self) -> Floats:
        """Return the weight of each of the term's postings."""
        if self._weights is None:
            self._weights = self._weigh(self.term.counts, self.term.slots)
            self.term.cache.size += self._weights.nbytes
        return self._weights

    def weights_at(self, slots: Ints) -> Floats:
        """Return the weight in each of these live slots, which is 0 where the term is absent."""
        if self._weights is None or self.term.is_common:
            return self._weigh(self.term.counts_at(slots), slots)
        places, is_found = find(self.term.slots, slots)
        return self._weights.take(places, mode="clip") * is_found

    def ceiling(self) -> float:
        """Return a number that no weight is above."""
        if self._mark is not self.scorer.mark:
            term = self.term
            changes = self._mark and len(term.slots) > _SHORT and self.scorer.changes_since(self._mark)
            if changes:
                slots = changes[0][self.scorer.index.is_live.take(changes[0])]
                risen = self.scorer.weights(term.counts_at(slots), slots).max(initial=0)
                self._peak = max(self._peak * changes[1], float(risen))
            else:
                self._measure()
            self._mark = self.scorer.mark
        return self._peak * self.scale

    def size(self) -> int:
        return 0 if self._weights is None else self._weights.nbytes

    def _measure(self) -> None:
        term = self.term
        # A common term is mostly looked up, so its weights are not worth keeping yet.
        weights = self._weigh(term.counts, term.slots) if term.is_common else self.weights()
        self._peak = float(weights.max()) / self.scale
        self.best = term.slots if len(weights) <= _BEST else term.slots[weights.argpartition(-_BEST)[-_BEST:]]

    def _weigh(self, counts: Ints, slots: Ints) -> Floats:
        weights = self.scorer.weights(counts, slots)
        weights *= self.scale
        return weights


class Factor(NamedTuple):
    term: WeightedTerm
    tf: float


class QueryVector:
    """A document's score is the corrected sum of tf × weight over the factors, divided by `norm`."""

    __slots__ = ("factors", "is_orthogonal", "matches_all", "norm", "scorer")

    def __init__(
        self, scorer: Scorer, terms: list[Term], tfs: list[float], may_overlap: bool = False
    ) -> None:
        self.scorer = scorer
        self.factors: list[Factor] = []
        self.matches_all = False
        """Whether a term weighs nothing, because every document has it."""
        squares = 0.0
        for term, tf in zip(terms, tfs, strict=True):
            if not len(term.slots):
                continue
            weighted = weighted_term(term, scorer)
            if weighted.scale:
                self.factors.append(Factor(weighted, tf))
                squares += tf * tf * weighted.scale
            else:
                self.matches_all = True
        overlap = _overlap(self.factors) if may_overlap else 0.0
        self.is_orthogonal = scorer.is_cosine and not overlap
        self.norm = math.sqrt(squares + overlap) if scorer.is_cosine and squares else 1.0

    def sums_at(self, slots: Ints) -> Floats:
        """Return the uncorrected sum for each of these live slots."""
        sums = np.zeros(len(slots))
        for term, tf in self.factors:
            sums += term.weights_at(slots) if tf == 1 else tf * term.weights_at(slots)
        return sums

    def scores(self, exact_sums: Floats) -> Floats:
        scores = exact_sums / self.norm
        return np.minimum(scores, 1.0, out=scores) if self.scorer.is_cosine else scores

    def scores_at(self, slots: Ints) -> Floats:
        """Return the exact score for each of these distinct live slots."""
        return self.scores(self.scorer.corrected(slots, self.sums_at(slots)))


def weighted_term(term: Term, scorer: Scorer) -> WeightedTerm:
    weighted: WeightedTerm | None = term.weighted.get(scorer)
    if weighted is None:
        weighted = term.weighted[scorer] = WeightedTerm(term, scorer)
    elif weighted.version != scorer.version:
        weighted.refresh()
    return weighted


def _overlap(factors: list[Factor]) -> float:
    """Return what the squared norm gains if terms that share a token count as pointing the same way.

    Without it, `run run*` would use one of a document's words twice, and could score above 1.
    """
    owners: dict[int, list[int]] = {}
    for place, (weighted, _) in enumerate(factors):
        for number in weighted.term.numbers:
            owners.setdefault(number, []).append(place)
    pairs = {
        (a, b) for sharers in set(map(tuple, owners.values())) for a in sharers for b in sharers if a != b
    }
    weights = [tf * weighted.idf for weighted, tf in factors]
    return sum(weights[a] * weights[b] for a, b in pairs)
