"""A ranking applied to the index as it is now.

A score is a sum of one weight for each of the query's terms, times a correction for the document.
Only the correction is costly, and it is never above 1 / floor.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import NO_FLOATS, NO_INTS, Floats, Ints, Roughs, distinct, extended, grown
from tfidf_store.index.norms import READING_TOLERANCE, Norms
from tfidf_store.index.state import Index
from tfidf_store.scoring.rankings import BM25, Ranking, TfIdf

_MAX_BLOCKS = 16_384
_LEAST_BLOCK_BITS = 3


class Mark(NamedTuple):
    """A moment in a scorer's life, from which it can tell how far weights may have risen."""

    generation: int
    changes: int
    mean_length: float


class Scorer(ABC):
    is_cosine: bool
    is_exact = True
    """Whether every correction is 1."""
    floor = 1.0
    block_bits: int
    """Slots that differ only in this many low bits form a block, for which long terms keep their peak."""
    block_count: int

    def __init__(self, index: Index, ranking: Ranking) -> None:
        self.index = index
        self.ranking = ranking
        self.version = -1
        self.mark = Mark(0, 0, 1.0)
        self._changed: Ints = NO_INTS
        self.scratch: Ints = NO_INTS
        """An int32 for each slot, for any use that needs nothing of what was there."""

    def refresh(self) -> None:
        """Follow the index to its present state."""
        index, generation = self.index, self.mark.generation
        changed = self._follow()
        if changed is None or self.version < index.snapshot.settled:
            generation, self._changed = generation + 1, NO_INTS
            self.block_bits = max(_LEAST_BLOCK_BITS, (index.slot_count // _MAX_BLOCKS).bit_length())
        else:
            self._changed = extended(self._changed, changed)
        self.mark = Mark(generation, len(self._changed), self._mean_length())
        self.block_count = (index.slot_count >> self.block_bits) + 1
        if len(self.scratch) < index.slot_count:
            self.scratch = np.empty(index.slot_count + index.slot_count // 16, np.int32)
        self.version = index.version

    def changes_since(self, mark: Mark) -> tuple[Ints, float] | None:
        """Return the slots whose weights may have risen freely, and how far others' may. None if unknown."""
        if mark.generation != self.mark.generation:
            return None
        return self._changed[mark.changes :], max(1.0, self.mark.mean_length / mark.mean_length)

    def idf(self, df: int) -> float:
        return float(self.ranking.idf_of(self.index.document_count, df))

    def scale(self, df: int) -> float:
        """Return what a term's weights are multiplied by: its idf, twice for a cosine."""
        idf: float = self.ranking.idf_of(self.index.document_count, df)
        return idf * idf if self.is_cosine else idf

    def corrected(self, slots: Ints, sums: Floats) -> Floats:
        """Return the exact sums for these distinct slots."""
        return sums

    def _mean_length(self) -> float:
        return 1.0

    @abstractmethod
    def weights(self, counts: Ints, slots: Ints) -> Floats:
        """Return the weight of each count in the document in its slot. Counts may come in several rows."""

    @abstractmethod
    def rough_weights(self, counts: Ints, slots: Ints) -> Roughs:
        """Return the same to six digits, in half the time."""

    @abstractmethod
    def query_tfs(self, counts: dict[str, int]) -> dict[str, float]:
        """Return how much each of a query's terms counts, given how often it was typed."""

    @abstractmethod
    def _follow(self) -> Ints | None:
        """Return the slots that are new or have new norms, or None if all have."""


class CosineScorer(Scorer):
    """A weight is tf over the kept norm. The correction puts the true norm in its place."""

    is_cosine = True
    ranking: TfIdf
    norms: Norms

    def __init__(self, index: Index, ranking: TfIdf) -> None:
        super().__init__(index, ranking)
        self._corrections: Floats = NO_FLOATS  # 0 where not yet worked out since the last write.
        self._corrected: list[Ints] = []
        self._rough_inverses: Roughs | None = None

    def weights(self, counts: Ints, slots: Ints) -> Floats:
        norms = self.norms.squares.take(slots, mode="clip")
        weights = self.ranking.unscaled_tf_of(counts)
        weights /= np.sqrt(norms, out=norms)
        return weights

    def rough_weights(self, counts: Ints, slots: Ints) -> Roughs:
        if self._rough_inverses is None:
            self._rough_inverses = _rough_inverses(self.norms.squares)
        weights = self.ranking.unscaled_tf_of(counts, np.float32)
        weights *= self._rough_inverses.take(slots, mode="clip")
        return weights

    def query_tfs(self, counts: dict[str, int]) -> dict[str, float]:
        tf_of = self.ranking.unscaled_tf_of_one
        return {token: 1.0 if count == 1 else tf_of(count) for token, count in counts.items()}

    def corrected(self, slots: Ints, sums: Floats) -> Floats:
        if self.is_exact:
            return sums
        corrections = self._corrections.take(slots)
        if np.count_nonzero(corrections) < len(slots):
            unknown = distinct(slots[corrections == 0])
            true_squares = self.norms.exact_squares(unknown)
            self._corrections[unknown] = np.sqrt(self.norms.squares[unknown] / true_squares)
            self._corrected.append(unknown)
            corrections = self._corrections.take(slots)
        return sums * corrections

    def _follow(self) -> Ints | None:
        index = self.index
        is_saved = self.ranking == index.settings.cosine
        if self.version < 0 or (is_saved and self.version < index.snapshot.settled):
            self.norms = Norms(index, self.ranking)
            self.norms.follow(READING_TOLERANCE)
            changed = None
        else:
            changed = self.norms.follow(READING_TOLERANCE)
        if changed is None or self._rough_inverses is None:
            self._rough_inverses = None
        else:
            self._rough_inverses = grown(self._rough_inverses, index.slot_count)
            self._rough_inverses[changed] = _rough_inverses(self.norms.squares[changed])
        self.is_exact = self.norms.is_exact
        self.floor = 1.0 if self.is_exact else self.norms.floor
        while self._corrected:
            self._corrections[self._corrected.pop()] = 0
        if not self.is_exact:
            self._corrections = grown(self._corrections, index.slot_count)
        return changed


class Bm25Scorer(Scorer):
    """Weights are worked out under the present mean length, so they need no correction."""

    is_cosine = False
    ranking: BM25
    _slots_seen = 0

    def weights(self, counts: Ints, slots: Ints) -> Floats:
        return self.ranking.tf_of(counts, self.index.lengths.take(slots, mode="clip"), self.mark.mean_length)

    def rough_weights(self, counts: Ints, slots: Ints) -> Roughs:
        lengths = self.index.lengths.take(slots, mode="clip")
        return self.ranking.tf_of(counts, lengths, self.mark.mean_length, np.float32)

    def query_tfs(self, counts: dict[str, int]) -> dict[str, float]:
        return {token: float(count) for token, count in counts.items()}

    def _mean_length(self) -> float:
        return max(self.index.total_length, 1) / max(self.index.document_count, 1)

    def _follow(self) -> Ints | None:
        seen, self._slots_seen = self._slots_seen, self.index.slot_count
        return np.arange(seen, self._slots_seen) if seen else None


def _rough_inverses(squares: Floats) -> Roughs:
    inverses = np.sqrt(squares, out=np.empty(len(squares), np.float32), casting="same_kind")
    return np.reciprocal(inverses, out=inverses)
