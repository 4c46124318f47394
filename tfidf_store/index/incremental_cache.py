"""Cached values that follow writes: each snapshot's is made from an older one's, by applying the changes."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol, TypeVar

from tfidf_store.index.context import Context
from tfidf_store.kernel import DocIds
from tfidf_store.tables import log

_KEPT_VERSIONS = 3


class Changes(NamedTuple):
    """How a snapshot differs from one of its ancestors, but for removals, which `Snapshot.live` has."""

    stable_count: int
    """The doc ids below this stand for the same documents in both. The others are new, or have moved."""
    edited: list[int]
    """The doc ids below `stable_count` whose metadata has changed."""


class Sized(Protocol):
    @property
    def memory(self) -> int:
        """About how many bytes it takes."""


Value = TypeVar("Value", bound=Sized)


class _Version(NamedTuple):
    number: int
    stamp: int
    doc_ids: DocIds
    value: Sized


def incremental(
    context: Context, key: Hashable, make: Callable[[tuple[Value, Changes] | None], Value]
) -> Value:
    """Return this snapshot's value for a key, calling `make` with an ancestor's value if there is one.

    `make` must leave the older value as it is, since other threads may be using it.
    """
    snapshot = context.snapshot
    if (current := current_value(context, key)) is not None:
        return current  # type: ignore[no-any-return]
    versions: tuple[_Version, ...] = context.cache.get((None, context.sql.collection, key)) or ()
    ancestor = next((each for each in versions if log.holds(context.sql, each.number, each.stamp)), None)
    value = make((ancestor.value, _changes_since(context, ancestor)) if ancestor else None)  # type: ignore[arg-type]
    # Outside a transaction this state is committed, so the ancestor will not be asked for again.
    others = [each for each in versions if each is not ancestor or context.sql.driver.in_transaction]
    others.sort(key=lambda each: each is ancestor)
    if snapshot.left_out:  # No later state descends from this one, so the ancestor is still of use.
        others = [ancestor] if ancestor else []
    versions = (
        _Version(snapshot.version, snapshot.stamp, snapshot.doc_ids, value),
        *others[: _KEPT_VERSIONS - 1],
    )
    context.cache.put(
        (None, context.sql.collection, key), versions, sum(each.value.memory for each in versions)
    )
    return value


def current_value(context: Context, key: Hashable) -> Any:
    """Return this snapshot's value for a key if the cache has it, or else None."""
    for version in context.cache.get((None, context.sql.collection, key)) or ():
        if version.stamp == context.snapshot.stamp:
            return version.value
    return None


def is_kept(context: Context, key: Hashable) -> bool:
    """Say whether the cache has a value for a key, for any snapshot."""
    return context.cache.get((None, context.sql.collection, key)) is not None


def _changes_since(context: Context, ancestor: _Version) -> Changes:
    old, new = ancestor.doc_ids, context.snapshot.doc_ids
    shared = range(min(old.doc_count, new.doc_count))
    if not shared or old.numbers(shared[-1:]) == new.numbers(shared[-1:]):
        stable_count = len(shared)
    else:  # A flush has dropped documents, and all after the first of them have moved down.
        stable_count = bisect_left(shared, True, key=lambda doc: old.numbers([doc]) != new.numbers([doc]))
    edited = set(map(new.doc, log.edited_after(context.sql, ancestor.number)))
    return Changes(stable_count, sorted(doc for doc in edited if 0 <= doc < stable_count))
