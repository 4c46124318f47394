"""Document norms that stay nearly right while the corpus changes, and a bound on how nearly.

Every write moves every idf, hence every norm. So each token keeps a reference idf, and each document the
square of its norm under those references. The invariant is

    idf(token) >= floor × reference(token)    for every live token,

so a true norm is at least `floor` times the kept one. docs/architecture.md has the whole argument.
"""

import math
from functools import cached_property

import numpy as np

from tfidf_store.arrays import (
    NO_INTS,
    Floats,
    Ints,
    distinct,
    extended,
    grown,
    run_bounds,
    run_numbers,
    sizes_of,
    sums_by,
)
from tfidf_store.index.reading import all_postings, in_batches, postings_of, vectors_of
from tfidf_store.index.state import Index
from tfidf_store.scoring.rankings import TfIdf
from tfidf_store.tables.runs import Counts
from tfidf_store.tables.snapshot import Array

SETTLING_TOLERANCE = 0.96
READING_TOLERANCE = 0.92
"""How far an idf may drift from its reference. Readers allow more, so they seldom have anything to patch."""

_SHRINKAGE = 0.995
_GROWTH = 1.03
_SMALL_IDF = 0.5
_LEAST_SQUARE = 1e-60
_LOOKUP_COST = 150
_PATCHED_SHARE = 0.25


class Norms:
    """The kept norms of one cosine ranking: those saved in the snapshot, or else measured in one pass."""

    squares: Floats
    floor: float
    least_documents: int
    """The invariant holds for as long as there are at least this many documents."""
    is_exact: bool

    def __init__(self, index: Index, ranking: TfIdf) -> None:
        self._index = index
        self.ranking = ranking
        state = index.snapshot
        self._settled = self._version = state.settled
        self._settled_slots, self._touched = state.slot_count, 0
        if ranking == index.settings.cosine:
            self.squares = index.saved(Array.SQUARES)
            self.floor, self.least_documents, self.is_exact = (
                state.floor,
                state.least_documents,
                bool(state.is_exact),
            )
        else:
            self.recompute()

    @cached_property
    def reference(self) -> Floats:
        """Each token's reference idf. An exact snapshot need not save them: they are its idfs."""
        index = self._index
        if not index.snapshot.is_exact:
            return index.saved(Array.REFERENCE)
        df = np.maximum(index.saved(Array.DF), 1)
        settled: Floats = self.ranking.idf_of(max(index.settled_document_count, 1), df)
        settled[index.is_spelling[: len(df)]] = 0
        return settled

    def follow(self, tolerance: float, *, review_all: bool = False) -> Ints | None:
        """Restore the invariant after writes. Return the slots whose norms changed, or None if all did."""
        index = self._index
        if self._version == index.version and not review_all:
            return NO_INTS
        is_in_band = self.least_documents <= index.document_count <= _GROWTH * self.least_documents
        review_all |= self._settled != index.snapshot.settled or not is_in_band or self.floor < tolerance
        touched = index.touched[self._touched :]
        if self._settled != index.snapshot.settled:
            # The settlement renumbered the new tokens, so the documents that hold them are measured again.
            self.squares = self.squares[: self._settled_slots]
        self._note_version()
        self.is_exact = False

        first_new = len(self.squares)
        new_slots = index.is_live[first_new:].nonzero()[0] + first_new
        if len(new_slots) > _PATCHED_SHARE * index.document_count:
            self.recompute()
            return None
        self.reference = grown(self.reference, len(index.df))
        self._measure(new_slots)

        if review_all:
            self.floor, self.least_documents = 1.0, math.ceil(_SHRINKAGE * index.document_count)
        tokens = (index.df > 0).nonzero()[0] if review_all else touched[index.df[touched] > 0]
        drifted = self._drifted(tokens, tolerance)
        if not len(drifted):
            return new_slots
        lookups = len(drifted) * len(index.segments)
        if index.df[drifted].sum() + _LOOKUP_COST * lookups > _PATCHED_SHARE * index.total_length:
            self.recompute()
            return None
        return np.concatenate([new_slots, *self._patch(drifted)])

    def recompute(self) -> None:
        """Make the norms exact, at the cost of one pass over the postings."""
        index = self._index
        tokens = np.arange(len(index.df))
        self.reference = idfs(index, self.ranking, tokens)
        self.squares = self.remeasured()
        self.floor, self.least_documents, self.is_exact = (
            1.0,
            math.ceil(_SHRINKAGE * index.document_count),
            True,
        )
        live = tokens[index.df > 0]
        self._lower_floor(idfs(index, self.ranking, live, self.least_documents), self.reference[live])
        self._note_version()

    def remeasured(self) -> Floats:
        """Return what the squares should be, given the references."""
        squares = np.full(self._index.slot_count, _LEAST_SQUARE)
        self._add_to(squares, None, self.reference**2)
        return squares

    def exact_squares(self, slots: Ints) -> Floats:
        """Return the true squared norms of ascending live slots."""
        index, parts = self._index, []
        for batch in in_batches(index, slots):
            vectors = vectors_of(index, batch)
            parts.append(self._squares_of(vectors, idfs(index, self.ranking, vectors.keys)))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _note_version(self) -> None:
        index = self._index
        self._settled_slots = index.snapshot.slot_count
        self._settled, self._version, self._touched = (
            index.snapshot.settled,
            index.version,
            len(index.touched),
        )

    def _measure(self, new_slots: Ints) -> None:
        """Give new documents their squares. A token that no other holds takes a fresh reference for free."""
        index = self._index
        self.squares = extended(self.squares, np.full(index.slot_count - len(self.squares), _LEAST_SQUARE))
        if not len(new_slots):
            return
        vectors = vectors_of(index, new_slots)
        tokens = np.sort(vectors.keys)
        bounds = run_bounds(tokens)
        tokens = tokens[bounds[:-1]]
        theirs = tokens[sizes_of(bounds) == index.df[tokens]]
        self.reference[theirs] = self._targets(theirs)
        self.squares[new_slots] = self._squares_of(vectors, self.reference[vectors.keys])

    def _drifted(self, tokens: Ints, tolerance: float) -> Ints:
        """Return the tokens that need a new reference, and lower the floor to cover the rest."""
        lowest = idfs(self._index, self.ranking, tokens, self.least_documents)
        reference = self.reference[tokens]
        drifted = ((lowest < tolerance * reference) | (reference < tolerance * self._safe(lowest))).nonzero()[
            0
        ]
        if len(drifted):
            reference[drifted] = self._targets(tokens[drifted])
        self._lower_floor(lowest, reference)
        return distinct(tokens[drifted]) if len(drifted) else NO_INTS

    def _patch(self, tokens: Ints) -> list[Ints]:
        targets = self._targets(tokens)
        changes = np.zeros(tokens[-1] + 1)
        changes[tokens] = targets**2 - self.reference[tokens] ** 2
        self.reference[tokens] = targets
        patched = self._add_to(self.squares, tokens.tolist(), changes)
        for slots in patched:
            self.squares[slots] = np.maximum(self.squares[slots], _LEAST_SQUARE)  # Rounding can go below 0.
        return patched

    def _add_to(self, squares: Floats, tokens: list[int] | None, per_token: Floats) -> list[Ints]:
        changed = []
        for part in all_postings(self._index) if tokens is None else postings_of(self._index, tokens):
            terms = self.ranking.unscaled_tf_of(part.counts)
            terms *= terms
            terms *= per_token.take(part.tokens).repeat(sizes_of(part.bounds))
            np.add.at(squares, part.slots, terms)
            if tokens is not None:
                changed.append(part.slots)
        return changed

    def _squares_of(self, vectors: Counts, token_idfs: Floats) -> Floats:
        weights = self.ranking.unscaled_tf_of(vectors.counts) * token_idfs
        size = len(vectors.bounds) - 1
        return sums_by(run_numbers(vectors.bounds), weights * weights, size) + _LEAST_SQUARE

    def _targets(self, tokens: Ints) -> Floats:
        return self._safe(idfs(self._index, self.ranking, tokens))

    def _safe(self, token_idfs: Floats) -> Floats:
        """Any write moves an idf near 0 by a large share of itself, so its reference is 0."""
        return token_idfs * (token_idfs >= _SMALL_IDF) if self.ranking.idf == "plain" else token_idfs

    def _lower_floor(self, lowest: Floats, reference: Floats) -> None:
        ratios = np.divide(lowest, reference, out=np.ones(len(lowest)), where=reference > 0)
        self.floor = float(ratios.min(initial=self.floor))


def idfs(index: Index, ranking: TfIdf, tokens: Ints, documents: int | None = None) -> Floats:
    """Return the idf of each token: now, or if there were only so many documents. Spellings have 0."""
    documents = max(documents or index.document_count, 1)
    found: Floats = ranking.idf_of(documents, np.maximum(index.df.take(tokens), 1))
    if documents < index.document_count:
        np.maximum(found, 0, out=found)
    if index.settings.analyzer.language:
        found[index.is_spelling.take(tokens)] = 0
    return found
