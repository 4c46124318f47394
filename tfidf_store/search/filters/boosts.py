"""A number in each document's metadata that multiplies its score."""

from array import array
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.incremental_cache import Changes, incremental
from tfidf_store.kernel import allowed_docs, put_factors, zeros
from tfidf_store.query.bounds import shown
from tfidf_store.query.filters import field_name
from tfidf_store.search.filters.column_cache import changed_docs
from tfidf_store.search.filters.field_values import read_column

MAX_BOOST = 1e50


class Boosts(NamedTuple):
    factors: Any
    """An array with one for each doc id."""
    highest: float
    """No factor is higher."""
    unfit: list[int]
    """The ascending doc ids whose value cannot be a boost."""

    @property
    def memory(self) -> int:
        return 8 * len(self.factors) + 40 * len(self.unfit)


def boost_key(key: object) -> str:
    if not isinstance(key, str):
        raise InvalidInputError(f"boost takes a metadata key, such as 'stars', not {shown(key)}")
    return field_name(key)


def all_boosts(context: Context, field: str) -> Boosts:
    doc_count = context.snapshot.doc_count

    def make(older: tuple[Boosts, Changes] | None) -> Boosts:
        if not older:
            return boosts_at(context, field, allowed_docs(b"\1" * doc_count))
        old, changes = older
        changed, edited = changed_docs(context, changes), set(changes.edited)
        factors = old.factors[: changes.stable_count]
        factors.extend(zeros("d", doc_count - changes.stable_count))
        highest, unfit = put_factors(read_column(context, field, changed), changed, factors, MAX_BOOST)
        unfit += [doc for doc in old.unfit if doc < changes.stable_count and doc not in edited]
        return Boosts(factors, max(highest, old.highest), sorted(unfit))

    return incremental(context, ("boosts", field), make)


def boosts_at(context: Context, field: str, docs: Any) -> Boosts:
    """Return boosts that are right only for an ascending array of doc ids."""
    factors = zeros("d", context.snapshot.doc_count)
    return Boosts(factors, *put_factors(read_column(context, field, docs), docs, factors, MAX_BOOST))


def boost_of(context: Context, key: object, doc: int) -> float:
    """Return one document's boost."""
    field, factors = boost_key(key), zeros("d", 1)
    if put_factors(read_column(context, field, [doc]), array("I", [0]), factors, MAX_BOOST)[1]:
        raise unfit_boost(context, field, doc)
    return float(factors[0])


def unfit_boost(context: Context, field: str, doc: int) -> InvalidInputError:
    [id] = context.ids_of([doc])
    return InvalidInputError(
        f"document {id!r} cannot be boosted by {field!r}: its value must be a number from 0 to {MAX_BOOST:g}"
    )
