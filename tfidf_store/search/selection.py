"""Which documents a query's operators and filter let in."""

from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, Mask, find, ranges
from tfidf_store.index.state import Index
from tfidf_store.index.terms import Term, TermCache
from tfidf_store.query.parser import Clause, Query

_NARROWING_GAIN = 4


class Selection(NamedTuple):
    """The allowed slots, as a mask, as a sorted list or as both. With neither, all are allowed."""

    mask: Mask | None = None
    listed: Ints | None = None

    def slots(self, index: Index) -> Ints:
        """Return the allowed live slots, in order."""
        if self.listed is not None:
            return self.listed
        return (index.is_live if self.mask is None else self.mask & index.is_live).nonzero()[0]

    def without(self, slots: Ints, index: Index) -> "Selection":
        if self.listed is not None:
            return Selection(None, self.listed[~find(slots, self.listed)[1]])
        mask = np.ones(index.slot_count, bool) if self.mask is None else self.mask.copy()
        mask[slots] = False
        return Selection(mask)


EVERYTHING = Selection()


def select(cache: TermCache, query: Query, filtered: Selection) -> Selection:
    """Narrow what a filter allows by the query's required and excluded clauses."""
    selection = Selection(None, _satisfying(cache, query.required, filtered)) if query.required else filtered
    for clause in query.excluded:
        selection = selection.without(_satisfying(cache, [clause], selection), cache.index)
    return selection


def _satisfying(cache: TermCache, clauses: list[Clause], among: Selection) -> Ints:
    """Return the allowed slots for which all the clauses hold."""
    names = {
        name: None for phrase, prefix in clauses for name in (phrase if prefix is None else (*phrase, prefix))
    }
    terms = cache.get(names)
    rarest, *others = sorted(terms, key=lambda term: len(term.slots))
    slots = rarest.slots
    if not len(slots):
        return slots
    if among.mask is not None:
        slots = slots[among.mask.take(slots)]
    elif among.listed is not None:
        slots, others = among.listed, [rarest, *others]
    for term in others:
        slots = slots[term.counts_at(slots).nonzero()[0]]
        if not len(slots):
            return slots
    by_name = dict(zip(names, terms, strict=True))
    for phrase, _ in clauses:
        if len(phrase) > 1 and len(slots):
            slots = _with_phrase(cache, [by_name[name] for name in phrase], slots)
    return slots


def _with_phrase(cache: TermCache, terms: list[Term], slots: Ints) -> Ints:
    """Return those of the slots in which the terms stand in a row."""
    lists = sorted(enumerate(map(cache.places, terms)), key=lambda pair: len(pair[1]))
    offset, places = lists[0]
    if _NARROWING_GAIN * len(slots) < len(places) and len(places) > 256:
        firsts = places.searchsorted(slots.astype(np.int64) << 32)
        places = places[ranges(firsts, places.searchsorted((slots.astype(np.int64) + 1) << 32) - firsts)]
    for other_offset, others in lists[1:]:
        places = places[find(others, places + (other_offset - offset))[1]]
        if not len(places):
            return NO_INTS
    return slots[find(places >> 32, slots)[1]]
