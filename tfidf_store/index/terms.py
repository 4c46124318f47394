"""Decoded postings of the tokens that searches use, in a cache bounded in bytes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, bounds_of, extended, find, grown, narrowed
from tfidf_store.index.positions import Positions
from tfidf_store.index.reading import logged_runs, postings_of, settled_runs
from tfidf_store.index.state import Index
from tfidf_store.query.parser import PREFIX_MARK

_CACHE_BYTES = 216 << 20
_TERM_BYTES = 1200
_NARROW_ABOVE = 4096
"""A term with more postings keeps its slots as int32. NumPy indexes sooner with the wider intp."""
_LOOKUP_COST = 32
_CALL_COST = 100
_DENSE_SHARE = 1 / 8
_DENSE_STORE = 1_000_000
"""A term in that share of a store this large may get an array of all counts; smaller stores afford more."""
_NO_COUNTS: Ints = np.zeros(0, np.uint8)


class Term:
    """The live postings of one token, or of all the words with one prefix."""

    __slots__ = (
        "cache", "counts", "dense", "least_df", "lookups", "name", "numbers", "positions", "seen", "slots",
        "used", "version", "weighted",
    )  # fmt: skip

    def __init__(self, name: str, cache: "TermCache") -> None:
        self.name = name
        self.cache = cache
        self.numbers: list[int] = []
        self.slots: Ints = NO_INTS
        self.counts: Ints = _NO_COUNTS
        self.dense: Ints | None = None
        """The count for every slot, kept for common terms in which slots are looked up."""
        self.positions: Positions | None = None
        self.lookups = self.least_df = 0
        self.seen = 0
        """How many slots there were when the postings were last read."""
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
                places = self.slots.searchsorted(slots.astype(self.slots.dtype, copy=False))
                counts = self.counts.take(places, mode="clip")
                counts *= self.slots.take(places, mode="clip") == slots
                return counts
            self.dense = np.zeros(self.seen, self.counts.dtype)
            self.dense[self.slots] = self.counts
            self.cache.size += self.dense.nbytes
        return self.dense.take(slots)

    def among(self, slots: Ints) -> Ints:
        """Return those of these live slots that have the term."""
        if self.dense is None and len(self.slots) <= _NARROW_ABOVE and len(slots) < _CALL_COST:
            return slots[find(self.slots, slots)[1]]
        return slots[self.counts_at(slots).astype(bool).nonzero()[0]]

    def size(self) -> int:
        arrays = (self.slots, self.counts, _NO_COUNTS if self.dense is None else self.dense)
        derived = sum(each.size() for each in self.weighted.values()) + (
            self.positions.size if self.positions else 0
        )
        return _TERM_BYTES + sum(array.nbytes for array in arrays) + int(derived)

    def append(self, runs: list[tuple[Ints, Ints]]) -> None:
        """Take in runs of slots and counts, of which those not yet seen count."""
        slots, counts = runs[0]
        if len(runs) > 1 or len(slots) > _NARROW_ABOVE:
            slot_runs, count_runs = zip(*runs, strict=True)
            kind = np.int32 if sum(map(len, slot_runs)) > _NARROW_ABOVE else np.intp
            slots, counts = np.concatenate(slot_runs, dtype=kind), np.concatenate(count_runs)
        counts = narrowed(counts)
        if not self.seen and not len(self.slots):
            self.slots, self.counts = slots, counts
        else:
            start = slots.searchsorted(slots.dtype.type(self.seen))
            slots, counts = slots[start:], counts[start:]
            wide_enough = self.counts.astype(np.result_type(self.counts, counts), copy=False)
            self.slots, self.counts = extended(self.slots, slots), extended(wide_enough, counts)
            if self.dense is not None:
                self.dense = self.dense.astype(self.counts.dtype, copy=False)
                self.dense = grown(self.dense, self.cache.index.slot_count)
                self.dense[slots] = counts
        self.cache.size += slots.nbytes + counts.nbytes


class TermCache:
    """Terms by name. One that has fallen behind reads only the postings that are new to it."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.size = 0
        self._terms: dict[str, Term] = {}
        self._clock = 0

    def get(self, names: Iterable[str]) -> list[Term]:
        """Return the current term for each name."""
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
            if term.version != version and term.used != clock:
                stale.append(term)
            term.used = clock
            terms.append(term)
        if stale:
            self._refresh(stale)
        return terms

    def positions(self, term: Term) -> Positions:
        """Return where a current term occurs. It must have postings."""
        positions = term.positions = term.positions or Positions()
        self.size -= positions.size
        if term.slots.item(-1) >= positions.seen:
            positions.read(self.index, term.numbers[0], term.slots)
        positions.keep_if_due()
        self.size += positions.size
        return positions

    def clear(self) -> None:
        """Free the terms now. They are in reference cycles, and would otherwise wait for the collector."""
        self._drop(list(self._terms.values()))
        self.size = 0

    def _refresh(self, terms: list[Term]) -> None:
        index = self.index
        unread, behind = {}, {}
        for term in terms:
            if term.name[-1] == PREFIX_MARK:
                self._read_prefix(term)
            elif not term.seen:
                unread[term.name] = term
            elif self._may_have_changed(term):
                behind[term.name] = term
        if unread:
            self._read(unread, 0)
        if behind:
            self._read(behind, min(term.seen for term in behind.values()))
        for term in terms:
            if term.dense is not None:
                term.dense = grown(term.dense, index.slot_count)
            term.version, term.seen = index.version, len(index.documents)

    def _may_have_changed(self, term: Term) -> bool:
        if term.version < self.index.snapshot.settled:
            return True
        if not term.numbers:
            return term.name in self.index.vocabulary.new
        return self.index.has_changed(term.numbers[0], term.version)

    def _read(self, terms: dict[str, Term], since: int) -> None:
        index, numbered = self.index, {}
        for name, number, runs in settled_runs(index, list(terms), since):
            term = numbered[number] = terms.pop(name)
            if runs:
                term.append(runs)
        for name, term in terms.items():
            if name in index.vocabulary.new:
                numbered[index.vocabulary.new[name]] = term
            else:
                term.numbers, term.slots, term.counts = [], NO_INTS, _NO_COUNTS
        if len(index.touched):
            for number, run in logged_runs(index, list(numbered), since):
                numbered[number].append([run])
        for number, term in numbered.items():
            term.numbers = [number]
            if len(term.slots) != index.df.item(number):
                is_live = index.is_live.take(term.slots)
                term.slots, term.counts = term.slots[is_live], term.counts[is_live]

    def _read_prefix(self, term: Term) -> None:
        """A prefix counts in a document as often as the most frequent of its completions there."""
        index, analyzer = self.index, self.index.settings.analyzer
        words = dict(live_words(index, term.name.removesuffix(PREFIX_MARK)))
        term.numbers = list(words.values())
        counts = np.zeros(index.slot_count, np.int32)
        for part in postings_of(index, term.numbers) if words else ():
            np.maximum.at(counts, part.slots, part.counts.astype(np.int32))
        if analyzer.language:
            # Documents' vectors are made of stems, and a prefix must not outweigh its stem.
            stems = index.vocabulary.numbers(index.sql, analyzer.stems(list(words)))
            term.numbers = list({number for number in stems if number is not None})
            term.least_df = int(index.df[term.numbers].max(initial=0))
        slots = ((counts > 0) & index.is_live).nonzero()[0]
        term.slots, term.counts, term.dense, term.seen, term.weighted = NO_INTS, _NO_COUNTS, None, 0, {}
        term.append([(slots, counts[slots])])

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
    return [(name[len(mark) :], number) for (name, number), df in zip(found, dfs, strict=True) if df]
