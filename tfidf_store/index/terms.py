"""Decoded postings of the tokens that searches use, in a cache bounded in bytes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, Mask, bounds_of, grown
from tfidf_store.index.postings import Postings
from tfidf_store.index.state import Index
from tfidf_store.query.parser import PREFIX_MARK

_CACHE_BYTES = 216 << 20
_TERM_BYTES = 1200
_LOOKUP_COST = 16
_CALL_COST = 100
_DENSE_SHARE = 1 / 8
_DENSE_STORE = 1_000_000
"""A term in that share of a store this large may get an array of all counts; smaller stores afford more."""
_NO_COUNTS: Ints = np.zeros(0, np.uint8)
_NO_PLACES: Ints = np.zeros(0, np.int64)


class Term:
    """The live postings of one token, or of all the words with one prefix."""

    __slots__ = (
        "cache", "counts", "dense", "least_df", "lookups", "name", "numbers", "places", "places_seen", "seen",
        "slots", "used", "version", "weighted",
    )  # fmt: skip

    def __init__(self, name: str, cache: "TermCache") -> None:
        self.name = name
        self.cache = cache
        self.numbers: list[int] = []
        self.slots: Ints = NO_INTS
        self.counts: Ints = _NO_COUNTS
        self.dense: Ints | None = None
        """The count for every slot, kept for common terms in which slots are looked up."""
        self.places: Ints = _NO_PLACES
        """Slot × 2³² + position for each occurrence, read when a phrase needs them. Dead slots stay."""
        self.lookups = self.least_df = 0
        self.seen = self.places_seen = 0
        """How many slots there were when the postings, and the places, were last read."""
        self.version = self.used = -1
        self.weighted: dict[object, Any] = {}

    @property
    def df(self) -> int:
        return max(len(self.slots), self.least_df)

    def counts_at(self, slots: Ints) -> Ints:
        """Return the count in each of these live slots, which is 0 where the term is absent."""
        if self.dense is None:
            # Search the postings until that has cost as much as an array of all counts would.
            self.lookups += len(slots) + _CALL_COST
            is_rare = len(self.slots) * _DENSE_STORE < _DENSE_SHARE * self.seen * min(self.seen, _DENSE_STORE)
            if is_rare or self.lookups * _LOOKUP_COST < len(self.slots):
                places = self.slots.searchsorted(slots.astype(np.int32, copy=False))
                counts = self.counts.take(places, mode="clip")
                counts *= self.slots.take(places, mode="clip") == slots
                return counts
            self.dense = np.zeros(self.seen, self.counts.dtype)
            self.dense[self.slots] = self.counts
            self.cache.size += self.dense.nbytes
        return self.dense.take(slots)

    def size(self) -> int:
        arrays = (self.slots, self.counts, self.places, _NO_COUNTS if self.dense is None else self.dense)
        derived = sum(weighted.size() for weighted in self.weighted.values())
        return _TERM_BYTES + sum(array.nbytes for array in arrays) + int(derived)

    def append(self, slots: Ints, counts: Ints) -> None:
        """Take in postings, of which those not yet seen count."""
        if self.seen:
            start = slots.searchsorted(np.int32(self.seen))
            slots, counts = slots[start:], counts[start:]
        if not len(slots):
            return
        if counts.itemsize > 1 and counts[counts.argmax()] < 256:
            counts = counts.astype(np.uint8)
        if len(self.slots):
            self.slots, self.counts = (
                np.concatenate((self.slots, slots)),
                np.concatenate((self.counts, counts)),
            )
        else:
            self.slots, self.counts = slots.copy(), counts.copy()  # A view would keep its whole group alive.
        self.cache.size += slots.nbytes + counts.nbytes
        if self.dense is not None:
            self.dense = grown(self.dense.astype(self.counts.dtype, copy=False), self.cache.index.slot_count)
            self.dense[slots] = counts

    def keep(self, is_kept: Mask) -> None:
        self.slots, self.counts = self.slots[is_kept], self.counts[is_kept]


class TermCache:
    """Terms by name. One that has fallen behind reads only the postings that are new to it."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.size = 0
        self._terms: dict[str, Term] = {}
        self._clock = 0

    def get(self, names: Iterable[str]) -> list[Term]:
        """Return the current term for each of some distinct names."""
        if self.size > _CACHE_BYTES:
            self._evict()
        self._clock = clock = self._clock + 1
        version, known = self.index.version, self._terms
        terms, stale = [], []
        for name in names:
            term = known.get(name)
            if term is None:
                term = known[name] = Term(name, self)
                self.size += _TERM_BYTES
            if term.version != version:
                stale.append(term)
            term.used = clock
            terms.append(term)
        if stale:
            self._refresh(stale)
        return terms

    def places(self, term: Term) -> Ints:
        """Return where a current term occurs."""
        index, seen = self.index, term.places_seen
        if seen < index.slot_count:
            if len(term.slots) and term.slots[-1] >= seen:
                parts = [_places(part) for part in index.postings(term.numbers, seen, positions=True)]
                new = [part[part.searchsorted(seen << 32) :] for part in parts]
                term.places = np.concatenate([term.places, *new])
                self.size += sum(part.nbytes for part in new)
            term.places_seen = index.slot_count
        return term.places

    def clear(self) -> None:
        """Free the terms now. They are in reference cycles, and would otherwise wait for the collector."""
        self._drop(list(self._terms.values()))
        self.size = 0

    def _refresh(self, terms: list[Term]) -> None:
        index = self.index
        changed = [
            term for term in terms if not term.name.endswith(PREFIX_MARK) and self._may_have_changed(term)
        ]
        numbers = index.vocabulary.numbers(index.sql, [term.name for term in changed]) if changed else []
        by_start: dict[bool, dict[int, Term]] = defaultdict(dict)
        for term, number in zip(changed, numbers, strict=True):
            term.numbers = [] if number is None else [number]
            if number is not None:
                by_start[term.seen == 0][number] = term
        for group in by_start.values():
            self._read(group)
        for term in changed:
            if len(term.slots) != (index.df[term.numbers[0]] if term.numbers else 0):
                term.keep(index.is_live.take(term.slots))
        for term in terms:
            if term.name.endswith(PREFIX_MARK):
                self._read_prefix(term)
            if term.dense is not None:
                term.dense = grown(term.dense, index.slot_count)
            term.version, term.seen = index.version, index.slot_count

    def _may_have_changed(self, term: Term) -> bool:
        if term.version < self.index.snapshot.settled:
            return True
        if not term.numbers:
            return term.name in self.index.vocabulary.new
        return self.index.touched_at.get(term.numbers[0], 0) > term.version

    def _read(self, terms: dict[int, Term]) -> None:
        for part in self.index.postings(list(terms), min(term.seen for term in terms.values())):
            tokens, bounds, start = part.tokens.tolist(), part.bounds.tolist(), 0
            for run, token in enumerate(tokens, 1):
                if run == len(tokens) or tokens[run] != token:
                    terms[token].append(part.slots[start : bounds[run]], part.counts[start : bounds[run]])
                    start = bounds[run]

    def _read_prefix(self, term: Term) -> None:
        """A prefix counts in a document as often as the most frequent of its completions there."""
        index, analyzer = self.index, self.index.settings.analyzer
        words = dict(live_words(index, term.name.removesuffix(PREFIX_MARK)))
        term.numbers = list(words.values())
        counts = np.zeros(index.slot_count, np.int32)
        for part in index.postings(term.numbers) if words else ():
            np.maximum.at(counts, part.slots, part.counts.astype(np.int32))
        if analyzer.language:
            # Documents' vectors are made of stems, and a prefix must not outweigh its stem.
            stems = index.vocabulary.numbers(index.sql, analyzer.stems(list(words)))
            term.numbers = list({number for number in stems if number is not None})
            term.least_df = int(index.df[term.numbers].max(initial=0))
        slots = ((counts > 0) & index.is_live).nonzero()[0]
        term.slots, term.counts, term.dense, term.seen, term.weighted = NO_INTS, _NO_COUNTS, None, 0, {}
        term.append(slots.astype(np.int32), counts[slots])

    def _evict(self) -> None:
        """Keep the terms that were used last, up to three quarters of the budget."""
        newest_first = sorted(self._terms.values(), key=lambda term: -term.used)
        totals = bounds_of([term.size() for term in newest_first])
        kept = int(totals.searchsorted(_CACHE_BYTES * 3 // 4, "right")) - 1
        self._drop(newest_first[kept:])
        self.size = int(totals[kept])

    def _drop(self, terms: list[Term]) -> None:
        for term in terms:
            del self._terms[term.name]
            term.weighted.clear()


def live_words(index: Index, prefix: str) -> list[tuple[str, int]]:
    """Return the real words of live documents that have a prefix, with the numbers of their tokens."""
    mark = index.settings.analyzer.word_mark
    found = index.vocabulary.starting_with(index.sql, mark + prefix)
    dfs = index.df[[number for _, number in found]].tolist()
    return [
        (name[len(mark) :], number)
        for (name, number), df in zip(found, dfs, strict=True)
        if df and " " not in name
    ]


def _places(postings: Postings) -> Ints:
    assert postings.positions is not None
    return (postings.slots.astype(np.int64) << 32).repeat(postings.counts) | postings.positions
