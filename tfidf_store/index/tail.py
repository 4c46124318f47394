"""The documents added since the last settlement. They are in the log, and in no segment yet."""

import numpy as np

from tfidf_store.analysis.analyzer import Analysis
from tfidf_store.arrays import NO_INTS, Ints, extended, ranges, run_bounds, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.postings import Occurrences, Postings, invert
from tfidf_store.storage.runs import Counts


def pack_occurrences(analysis: Analysis) -> tuple[list[str], bytes]:
    """Return a document as the log holds it: its distinct tokens, and its occurrences."""
    distinct = list(dict.fromkeys(analysis.tokens))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    numbers = [*map(places.__getitem__, analysis.tokens), *analysis.positions]
    return distinct, np.array(numbers, "<i4").tobytes()


class Tail:
    """The occurrences of the documents in slots from `start` on."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.occurrences = Occurrences(NO_INTS, NO_INTS, NO_INTS)
        self._bounds: Ints = np.zeros(1, np.int64)

    def append(self, documents: list[tuple[list[int], bytes]]) -> None:
        """Add documents, each as the numbers of its distinct tokens and its packed occurrences."""
        tokens, positions = [], []
        for numbers, packed in documents:
            if len(packed) % 8:
                raise CorruptStoreError("a log entry is cut short")
            pairs = np.frombuffer(packed, "<i4")
            tokens.append(np.array(numbers, np.int32).take(pairs[: len(pairs) // 2]))
            positions.append(pairs[len(pairs) // 2 :])
        sizes = np.array([len(listed) for listed in tokens])
        first = self.start + len(self._bounds) - 1
        slots = np.arange(first, first + len(sizes)).repeat(sizes)
        more = Occurrences(np.concatenate(tokens), slots, np.concatenate(positions))
        self.occurrences = Occurrences(*map(extended, self.occurrences, more))
        self._bounds = extended(self._bounds, self._bounds[-1] + sizes.cumsum())

    def postings(self, tokens: list[int] | None, since: int) -> Postings | None:
        """Return the postings of some or all tokens in slots from `since` on, or None if there are none."""
        if len(self._bounds) == 1:
            return None
        occurrences = self.occurrences.at(slice(self._bounds[max(since - self.start, 0)], None))
        if tokens is not None and len(occurrences.tokens):
            if len(tokens) > 16:
                is_wanted = np.isin(occurrences.tokens, tokens)
            else:
                is_wanted = occurrences.tokens == tokens[0]
                for token in tokens[1:]:
                    is_wanted |= occurrences.tokens == token
            occurrences = occurrences.at(is_wanted.nonzero()[0])
        return invert(occurrences) if len(occurrences.tokens) else None

    def vectors(self, slots: Ints) -> Counts:
        """Return the vectors of these slots."""
        starts = self._bounds[slots - self.start]
        sizes = self._bounds[slots - (self.start - 1)] - starts
        owners = np.arange(len(slots) + 1, dtype=np.int64) << 32
        keys = owners[:-1].repeat(sizes) | self.occurrences.tokens[ranges(starts, sizes)]
        keys.sort()
        bounds = run_bounds(keys)
        keys = keys[bounds[:-1]]
        return Counts(keys.astype(np.int32), sizes_of(bounds), keys.searchsorted(owners))
