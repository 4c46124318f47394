"""Which keys the documents' metadata has."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import allowed_docs
from tfidf_store.models import Where
from tfidf_store.query.bounds import EVERY_KEY
from tfidf_store.query.filters import Filter, Group, Test, parse_filter, tests_in
from tfidf_store.search.filters.field_values import decoded, metadata_batches
from tfidf_store.search.filters.masks import passing_among
from tfidf_store.search.filters.order import orders_in

_PAIR_BYTES = 150


def metadata_keys(context: Context) -> dict[str, int]:
    """Return how many documents have each key, commonest first. A nested key is spelled with dots."""
    key = context.snapshot.generation.header.stamp, "metadata keys", context.snapshot.stamp
    if (pairs := context.cache.get(key)) is None:
        counts: Counter[str] = Counter()
        for _, _, lines in metadata_batches(context, allowed_docs(context.snapshot.live_mask())):
            rows = decoded(lines)
            is_flat = lines.count(b"{") == len(rows)
            counts.update(chain.from_iterable(rows if is_flat else (set(_paths(row, "")) for row in rows)))
        pairs = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        context.cache.put(key, pairs, sum(_PAIR_BYTES + len(name) for name in counts))
    return dict(pairs)


def unknown_keys(context: Context, where: Where | None, order_by: object) -> list[str]:
    """Return the metadata keys that a filter or an order names, and that no document has."""
    fields = [] if where is None else [test.field for test in tests_in(parse_filter(where))]
    fields += [order.field for order in orders_in(order_by)]
    return [each for each in dict.fromkeys(fields) if each[:1] != "$" and not _is_held(context, each)]


def refuse_unknown_keys(context: Context, where: Where) -> None:
    """Refuse to remove by a filter that passes some document only because no document has a key."""
    conditions = parse_filter(where)
    negated = dict.fromkeys(_negated_fields(conditions, False))
    unknown = [field for field in negated if not _is_held(context, field)]
    if not unknown:
        return
    doubtful = Group("$and", (conditions, Group("$not", (_failing(conditions, set(unknown), False),))))
    if count := len(passing_among(context, doubtful, allowed_docs(context.snapshot.live_mask()))):
        raise InvalidInputError(
            f"no document has the key {' or '.join(map(repr, unknown))}, and only for that reason would the"
            f" filter remove {count:,}; check the spelling, or leave the condition out"
        )


def _negated_fields(where: Filter, is_negated: bool) -> Iterator[str]:
    if isinstance(where, Group):
        for part in where.parts:
            yield from _negated_fields(part, is_negated != (where.operator == "$not"))
    elif is_negated:
        yield where.field


def _failing(where: Filter, fields: set[str], is_negated: bool) -> Filter:
    """Return the filter in which the negations of tests on some fields fail, as the tests themselves do."""
    if isinstance(where, Test):
        return Group("$and", ()) if is_negated and where.field in fields else where
    is_negated ^= where.operator == "$not"
    return where._replace(parts=tuple(_failing(part, fields, is_negated) for part in where.parts))


def _is_held(context: Context, field: str) -> bool:
    """Most keys are found in the first few documents."""
    live, test = context.snapshot.live_mask(), Test(field, "$between", EVERY_KEY)
    return any(passing_among(context, test, allowed_docs(live[:stop])) for stop in (200, len(live)))


def _paths(value: Any, prefix: str) -> Iterator[str]:
    for each in value if type(value) is list else [value]:
        for name, member in each.items() if type(each) is dict else ():
            yield prefix + name
            if type(member) in (dict, list):
                yield from _paths(member, f"{prefix}{name}.")
