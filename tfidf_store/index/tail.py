"""The documents added since the last settlement. They are in the log, and in no segment yet."""

import struct
from itertools import count

import numpy as np

from tfidf_store.analysis.analyzer import Analysis
from tfidf_store.arrays import NO_INTS, Ints, bounds_of, extended, ranges, run_bounds, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.postings import Occurrences, Postings, invert
from tfidf_store.storage.runs import Counts

MAX_OCCURRENCES = 2**16
"""A document with more occurrences, or more positions, cannot go into the log."""


def pack_occurrences(analysis: Analysis) -> tuple[list[str], bytes]:
    """Return a document as the log holds it: its distinct tokens, and its occurrences."""
    firsts: dict[str, int] = {}
    numbers = [*map(firsts.setdefault, analysis.tokens, count()), *analysis.positions]
    return list(firsts), struct.pack(f"<{len(numbers)}H", *numbers)


class Tail:
    """The occurrences of the documents in slots from `start` on."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.occurrences = Occurrences(NO_INTS, NO_INTS, NO_INTS)
        self._bounds: Ints = np.zeros(1, np.int64)

    def append(self, held: list[int], packed: list[bytes]) -> None:
        """Add documents, given the numbers of each one's distinct tokens, joined, and their occurrences."""
        if any(len(each) % 4 for each in packed):
            raise CorruptStoreError("a log entry is cut short")
        sizes = np.array([len(each) // 4 for each in packed])
        bounds = bounds_of(sizes)
        firsts = np.frombuffer(b"".join([each[: len(each) // 2] for each in packed]), "<u2") + bounds[
            :-1
        ].repeat(sizes)
        positions = np.frombuffer(b"".join([each[len(each) // 2 :] for each in packed]), "<u2")
        tokens = np.zeros(len(firsts), np.int32)
        tokens[(firsts == np.arange(len(firsts))).nonzero()[0]] = held
        start = self.start + len(self._bounds) - 1
        more = Occurrences(tokens[firsts], np.arange(start, start + len(sizes)).repeat(sizes), positions)
        self.occurrences = Occurrences(*map(extended, self.occurrences, more))
        self._bounds = extended(self._bounds, self._bounds[-1] + bounds[1:])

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
