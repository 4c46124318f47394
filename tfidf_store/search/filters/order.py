"""Orders other than plain best first: by the values of some keys, and a few hits for each source."""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import leading_docs
from tfidf_store.models import whole_number
from tfidf_store.options import SearchOptions
from tfidf_store.query.bounds import shown
from tfidf_store.query.filters import field_name
from tfidf_store.query.keys import NULL, NUMBER
from tfidf_store.search import top
from tfidf_store.search.filters.apply_filter import among
from tfidf_store.search.filters.column_cache import column_at
from tfidf_store.search.filters.field_values import OWN_FOLDER
from tfidf_store.search.plan import Plan
from tfidf_store.search.top import Ranked
from tfidf_store.tables import ownership

MAX_ORDER_KEYS = 32


class Order(NamedTuple):
    field: str
    is_descending: bool


def orders_in(order_by: object) -> list[Order]:
    """Return what an `order_by` argument asks for."""
    keys = [] if order_by is None else [order_by] if isinstance(order_by, str) else order_by
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        raise InvalidInputError(f"order_by takes a key such as '-year', or a list of keys, not {shown(keys)}")
    if len(keys) > MAX_ORDER_KEYS:
        raise InvalidInputError(f"order_by takes at most {MAX_ORDER_KEYS} keys, not {len(keys):,}")
    fields = [field_name(key.removeprefix("-")) for key in keys]
    return [
        Order(OWN_FOLDER if field == "$folder" else field, key.startswith("-"))
        for field, key in zip(fields, keys, strict=True)
    ]


def first_in_order(
    context: Context,
    plan: Plan | None,
    matches: Callable[[], Any],
    least: float | None,
    options: SearchOptions,
    stop: int,
) -> Ranked:
    """Return the first hits, up to the end of the page. Without a plan, all the matches score 0."""
    per_source = (
        None if options["per_source"] is None else whole_number("per_source", options["per_source"], 1)
    )
    orders = orders_in(options["order_by"])
    docs = matches() if orders or not plan else None
    if not stop or (docs is not None and options["offset"] >= len(docs)):
        return []

    def best_of(some: Any, k: int) -> Ranked:
        return top.best(context, among(context, plan, some), k) if plan else [(doc, 0.0) for doc in some[:k]]

    def first(k: int) -> Ranked:
        k = min(k, context.snapshot.doc_count)
        if plan and not orders:
            return top.best(context, plan, k, least)
        return _first_by_keys(context, docs, orders, best_of, k)

    return first(stop) if per_source is None else _first_of_sources(context, first, stop, per_source)


def _first_by_keys(
    context: Context, docs: Any, orders: list[Order], best_of: Callable[[Any, int], Ranked], k: int
) -> Ranked:
    """Return the first k of an ascending array of doc ids. `best_of` ranks those that tie on every key."""
    ahead: list[int] = []
    for field, is_descending in orders:
        if len(ahead) + len(docs) > k:
            column = column_at(context, field, docs, sortable=True)
            before, docs = leading_docs(column, docs, k - len(ahead), -1 if is_descending else 1)
            ahead += before
    if len(ahead) + len(docs) > k:
        docs = [doc for doc, _ in best_of(docs, k - len(ahead))]
    chosen = array("I", sorted([*ahead, *docs]))
    ranked = best_of(chosen, len(chosen)) if chosen else []
    for field, is_descending in reversed(orders):  # Each sort keeps the order of the last among equals.
        column = column_at(context, field, chosen, sortable=True)
        key_at = {doc: column.key(row) for row, doc in enumerate(chosen)}
        sortable = [pair for pair in ranked if NUMBER <= key_at[pair[0]] < NULL]
        others = [pair for pair in ranked if not NUMBER <= key_at[pair[0]] < NULL]
        ranked = sorted(sortable, key=lambda pair: key_at[pair[0]], reverse=is_descending) + others
    return ranked


def _first_of_sources(context: Context, first: Callable[[int], Ranked], k: int, per_source: int) -> Ranked:
    """Look ever deeper, until k hits remain when each source keeps only its first few."""
    snapshot, depth = context.snapshot, 4 * k
    while True:
        ranked = first(depth)
        numbers = snapshot.doc_ids.numbers([doc for doc, _ in ranked])
        taken: Counter[str | None] = Counter()
        kept = []
        for pair, source in zip(ranked, ownership.shared_sources(context.sql, numbers), strict=True):
            taken[source] += 1
            if source is None or taken[source] <= per_source:
                kept.append(pair)
        if len(kept) >= k or len(ranked) < depth:
            return kept[:k]
        depth *= 8
