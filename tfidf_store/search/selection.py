"""Which documents a query's operators and filter let in."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, Mask, find
from tfidf_store.index.positions import Positions
from tfidf_store.index.state import Index
from tfidf_store.index.terms import Term, TermCache
from tfidf_store.query.parser import Clause, Query

_CONFIRMED_AT_ONCE = 2000
_NARROWED_ABOVE = 200


class Selection(NamedTuple):
    """The allowed slots, as a mask, as a sorted list or as both. With neither, all are allowed."""

    mask: Mask | None = None
    listed: Ints | None = None
    confirm: Callable[[Ints], Ints] | None = None
    """If given, only those of the listed slots that it returns are allowed. It costs much for each."""

    def slots(self, index: Index) -> Ints:
        """Return the allowed live slots, in order."""
        if self.listed is not None:
            return self.confirm(self.listed) if self.confirm else self.listed
        return (index.is_live if self.mask is None else self.mask & index.is_live).nonzero()[0]

    def without(self, slots: Ints, index: Index) -> "Selection":
        if self.listed is not None:
            return Selection(None, self.listed[~find(slots, self.listed)[1]], self.confirm)
        mask = np.ones(index.slot_count, bool) if self.mask is None else self.mask.copy()
        mask[slots] = False
        return Selection(mask)


EVERYTHING = Selection()
NOTHING = Selection(None, NO_INTS)


def select(cache: TermCache, query: Query, filtered: Selection) -> Selection:
    """Narrow what a filter allows by the query's required and excluded clauses."""
    selection = _satisfying(cache, query.required, filtered) if query.required else filtered
    for clause in query.excluded:
        selection = selection.without(_satisfying(cache, clause, selection).slots(cache.index), cache.index)
    return selection


def _satisfying(cache: TermCache, clause: Clause, among: Selection) -> Selection:
    """Select the slots for which a clause holds, among those that are listed or unmasked."""
    terms = cache.get(clause.tokens)
    by_size = sorted(set(terms), key=_size)
    slots = by_size[0].slots
    if not len(slots):
        return NOTHING
    if among.mask is not None:
        slots = slots[among.mask.take(slots)]
    elif among.listed is not None:
        slots = by_size[0].among(among.listed)
    for term in by_size[1:]:
        slots = term.among(slots)
        if not len(slots):
            return NOTHING
    if not clause.phrases:
        return Selection(None, slots)
    by_name = dict(zip(clause.tokens, terms, strict=True))
    phrases = [list(map(by_name.__getitem__, phrase)) for phrase in set(clause.phrases)]
    if len(slots) > _CONFIRMED_AT_ONCE:
        return Selection(None, slots, partial(_with_phrases, cache, phrases))
    return Selection(None, _with_phrases(cache, phrases, slots))


def _size(term: Term) -> int:
    return len(term.slots)


def _with_phrases(cache: TermCache, phrases: list[list[Term]], slots: Ints) -> Ints:
    """Return those of the slots in which each phrase's terms stand in a row. All of them have the terms."""
    for phrase in phrases:
        slots = _with_phrase(list(map(cache.positions, phrase)), slots) if len(slots) else slots
    return slots


def _with_phrase(words: list[Positions], slots: Ints) -> Ints:
    """Take the places of the rarest word, and keep those that have each other word at its distance."""
    rarest, *others = sorted(range(len(words)), key=[word.length for word in words].__getitem__)
    places = words[rarest].places(slots, are_sought=True)
    for other in others:
        among = words[other].places(slots, are_sought=False)
        places = places[find(among, places + (other - rarest))[1]]
        if not len(places):
            return NO_INTS
        if other == others[-1] or len(slots) > _NARROWED_ABOVE:
            slots = slots[find(places >> 32, slots)[1]]
        if not len(slots):
            break
    return slots
