"""How many documents have each value of a key."""

import heapq
from collections.abc import ItemsView, Iterable, Iterator, KeysView
from itertools import compress, pairwise
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import Column, KeySet, allowed_count, value_counts
from tfidf_store.models import whole_number
from tfidf_store.query.bounds import Span, bound_key, holds_times, shown, span_of
from tfidf_store.query.filters import Test, field_name
from tfidf_store.query.keys import NUMBER, STRING, value_of
from tfidf_store.search.filters.column_cache import column_at
from tfidf_store.search.filters.field_values import damaged_metadata
from tfidf_store.search.filters.masks import passes

MAX_RANGES = 1000


class Facet(NamedTuple):
    """What to count."""

    field: str
    limit: int | None
    spans: dict[str, Span] | None
    """The keys that count under each range's label."""

    @classmethod
    def checked(cls, key: object, limit: object = None, ranges: object = None) -> "Facet":
        field = field_name(key)
        most = None if limit is None else whole_number("limit", limit)
        return cls(field, most, None if ranges is None else _spans(field, ranges))

    def counts(self, context: Context, docs: Any) -> dict[Any, int]:
        """Count among an ascending array of doc ids."""
        column = column_at(context, self.field, docs)
        if self.spans is None:
            return _commonest(*value_counts(column, holds_times(self.field)), self.limit)
        return {
            label: allowed_count(passes(column, Test(self.field, "$between", span)))
            for label, span in list(self.spans.items())[: self.limit]
        }


class MixedCounts(dict[Any, int]):
    """Counts among which are both `True` and `1`, or `False` and `0`. A plain dict merges those."""

    def __init__(self, pairs: Iterable[tuple[Any, int]]) -> None:
        super().__init__((_held(value), count) for value, count in pairs)

    def __getitem__(self, value: Any) -> int:
        return super().__getitem__(_held(value))

    def __contains__(self, value: object) -> bool:
        return super().__contains__(_held(value))

    def __iter__(self) -> Iterator[Any]:
        return (key[0] if type(key) is tuple else key for key in super().__iter__())

    def get(self, value: Any, default: Any = None) -> Any:
        return super().get(_held(value), default)

    def keys(self) -> KeysView[Any]:  # type: ignore[override]
        return KeysView(self)

    def items(self) -> ItemsView[Any, int]:  # type: ignore[override]
        return ItemsView(self)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{value!r}: {count}" for value, count in self.items()) + "}"

    def __reduce__(self) -> tuple[Any, ...]:
        return MixedCounts, (list(self.items()),)


def _held(value: object) -> object:
    return (value,) if isinstance(value, bool) else value


def _commonest(values: Column, totals: Any, limit: int | None) -> dict[Any, int]:
    rows: Iterable[int] = range(len(totals))
    if limit and limit < len(totals):
        rows = compress(rows, map(heapq.nlargest(limit, totals)[-1].__le__, totals))
    sort_key = values.sortable().key
    ranked = ((-totals[row], sort_key(row), row) for row in rows)
    commonest = sorted(ranked) if limit is None else heapq.nsmallest(limit, ranked)
    try:
        pairs = [(value_of(values.key(row)), -negated) for negated, _, row in commonest]
    except UnicodeDecodeError as error:
        raise damaged_metadata() from error
    counts = dict(pairs)
    return counts if len(counts) == len(pairs) else MixedCounts(pairs)


def _spans(field: str, edges: object) -> dict[str, Span]:
    """Return the range below the first edge, those between edges, and the one from the last edge on."""
    if not isinstance(edges, list | tuple | range) or not 0 < len(edges[: MAX_RANGES + 1]) <= MAX_RANGES:
        raise InvalidInputError(
            f"ranges takes a list of 1 to {MAX_RANGES:,} edges, such as [10, 100], not {shown(edges)}"
        )
    keys = [bound_key(field, edge) for edge in edges]
    if {key[:1] for key in keys} not in ({NUMBER}, {STRING}):
        raise InvalidInputError(f"the edges of ranges must be all numbers or all dates, not {shown(edges)}")
    upward = [span_of(field, "$gte", edge) for edge in edges]
    bounds = [upward[0][0][:1], *(low for low, _ in upward), upward[0][1]]
    if not all(KeySet(None, low, high, holds_times(field)).ascends() for low, high in pairwise(bounds[1:])):
        raise InvalidInputError(f"the edges of ranges must ascend, unlike {shown(edges)}")
    try:
        names = ["", *(str(value_of(key)) for key in keys), ""]
    except ValueError as error:
        raise InvalidInputError(f"an edge of ranges cannot be written out: {error}") from error
    return {"..".join(ends): span for ends, span in zip(pairwise(names), pairwise(bounds), strict=True)}
