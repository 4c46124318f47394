"""Orders other than plain best first: by a field's value, and a few hits for each source."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from tfidf_store.arrays import Ints
from tfidf_store.search import top
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.selection import Selection
from tfidf_store.search.top import Ranked
from tfidf_store.search.weighted import QueryVector
from tfidf_store.tables import documents


def first_by_field(searcher: Searcher, vector: QueryVector, slots: Ints, order_by: str, k: int) -> Ranked:
    """Return the first k by a field's value, and among equal values by score."""
    if not len(slots):
        return []
    column = searcher.filters.column(order_by.removeprefix("-"))
    is_descending = order_by.startswith("-")
    ranks = column.ranks(slots, is_descending)
    if len(slots) > k:
        last = np.partition(ranks, k - 1)[k - 1]
        ahead = slots[ranks < last]
        level = top.best(vector, Selection(None, slots[ranks == last]), k - len(ahead))
        slots = np.append(ahead, [slot for slot, _ in level])
    rank_of = dict(zip(slots.tolist(), column.ranks(slots, is_descending).tolist(), strict=True))
    by_score = top.in_order(vector, slots, vector.exact_sums_at(slots), k)
    return sorted(by_score, key=lambda pair: rank_of[pair[0]])


def first_of_sources(searcher: Searcher, first: Callable[[int], Ranked], k: int, per_source: int) -> Ranked:
    """Look ever deeper, until k hits remain when each source keeps only its first few."""
    index, depth = searcher.index, 4 * k
    while True:
        ranked = first(min(depth, index.slot_count))
        numbers = [index.documents.item(slot) for slot, _ in ranked]
        taken: Counter[str | None] = Counter()
        kept = []
        for pair, source in zip(ranked, documents.field_values(index.sql, "source", numbers), strict=True):
            taken[source] += 1
            if source is None or taken[source] <= per_source:
                kept.append(pair)
        if len(kept) >= k or len(ranked) < depth:
            return kept[:k]
        depth *= 8
