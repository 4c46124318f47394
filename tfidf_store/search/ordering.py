"""Orders other than plain best first: by a field's value, and a few hits for each source."""

from collections.abc import Callable

import numpy as np

from tfidf_store.arrays import NO_FLOATS, NO_INTS, Ints
from tfidf_store.search import top
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.selection import Selection
from tfidf_store.search.top import Ranked
from tfidf_store.search.weighted import QueryVector
from tfidf_store.storage import documents


def first_by_field(searcher: Searcher, vector: QueryVector, slots: Ints, order_by: str, k: int) -> Ranked:
    """Return the first k by a field's value, and among equal values by score."""
    if not len(slots):
        return NO_INTS, NO_FLOATS
    column = searcher.filters.column(order_by.removeprefix("-"))
    is_descending = order_by.startswith("-")
    ranks = column.ranks(slots, is_descending)
    if len(slots) > k:
        last = np.partition(ranks, k - 1)[k - 1]
        ahead = slots[ranks < last]
        level, _ = top.best(vector, Selection(None, slots[ranks == last]), k - len(ahead))
        slots = np.concatenate((ahead, level))
    slots, scores = top.in_order(slots, vector.scores_at(slots))
    order = column.ranks(slots, is_descending).argsort(kind="stable")
    return slots[order], scores[order]


def first_of_sources(searcher: Searcher, first: Callable[[int], Ranked], k: int, per_source: int) -> Ranked:
    """Look ever deeper, until k hits remain when each source keeps only its first few."""
    index, depth = searcher.index, 4 * k
    while True:
        slots, scores = first(min(depth, index.slot_count))
        taken: dict[str, int] = {}
        kept = []
        for place, source in enumerate(
            documents.field_values(index.sql, "source", index.documents[slots].tolist())
        ):
            taken[source] = taken.get(source, 0) + 1
            if source is None or taken[source] <= per_source:
                kept.append(place)
        if len(kept) >= k or len(slots) < depth:
            return slots[kept[:k]], scores[kept[:k]]
        depth *= 8
