"""The documents added since the last settlement. They are in the log, and in no segment yet."""

import json
import struct
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from tfidf_store.analysis.analyzer import Analysis
from tfidf_store.arrays import NO_INTS, Ints, bounds_of, extended, ranges, run_bounds, sizes_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.postings import Occurrences, Postings, invert
from tfidf_store.index.vocabulary import Vocabulary
from tfidf_store.tables.log import Entry
from tfidf_store.tables.runs import Counts

MAX_OCCURRENCES = 2**16
"""A document with more occurrences, or more positions, cannot go into the log."""


def pack(analysis: Analysis) -> tuple[list[str], bytes, bytes]:
    """Return a document's distinct tokens, and its occurrences and positions as a log entry holds them."""
    firsts: dict[str, int] = {}
    occurrences = _shorts(*map(firsts.setdefault, analysis.tokens, count()))
    return (
        list(firsts),
        occurrences,
        _shorts(*(n for each in analysis.positions for n in (each.start, len(each)))),
    )


def unpack(added: Sequence[Entry], vocabulary: Vocabulary, first_slot: int) -> Occurrences:
    """Return the occurrences of the documents that some log entries add."""
    sizes = np.array([len(entry.occurrences or b"") // 2 for entry in added])
    firsts = np.frombuffer(b"".join([entry.occurrences or b"" for entry in added]), "<u2")
    stretches = np.frombuffer(b"".join([entry.positions or b"" for entry in added]), "<u2").astype(np.intp)
    if not len(firsts) == sizes.sum() == stretches[1::2].sum():
        raise CorruptStoreError("a log entry is cut short")
    places = firsts + bounds_of(sizes)[:-1].repeat(sizes)
    tokens = np.zeros(len(places), np.int32)
    held = list(chain.from_iterable(json.loads(entry.tokens or "") for entry in added))
    tokens[(places == np.arange(len(places))).nonzero()[0]] = vocabulary.numbered(held)
    slots = np.arange(first_slot, first_slot + len(added), dtype=np.int32).repeat(sizes)
    return Occurrences(tokens[places], slots, ranges(stretches[::2], stretches[1::2]).astype(np.int32))


def _shorts(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}H", *numbers)


class Tail:
    """The occurrences of the documents in slots from `start` on."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.occurrences = Occurrences(NO_INTS, NO_INTS, NO_INTS)
        self._bounds: Ints = np.zeros(1, np.int64)

    def append(self, added: Sequence[Entry], vocabulary: Vocabulary) -> None:
        """Take in the documents that some log entries add."""
        start = self.start + len(self._bounds) - 1
        more = unpack(added, vocabulary, start)
        self.occurrences = Occurrences(*map(extended, self.occurrences, more))
        stops = more.slots.searchsorted(np.arange(start, start + len(added), dtype=np.int32), "right")
        self._bounds = extended(self._bounds, self._bounds[-1] + stops)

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
