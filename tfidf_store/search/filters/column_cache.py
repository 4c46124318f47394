"""A field's values as a column: read for just some documents, or cached for all and updated after writes."""

from array import array
from collections.abc import Hashable
from typing import Any, NamedTuple

from tfidf_store.index.context import Context
from tfidf_store.index.incremental_cache import Changes, incremental, is_kept
from tfidf_store.kernel import Column
from tfidf_store.search.filters.field_values import read_column
from tfidf_store.thresholds import THRESHOLDS

_CALL_DOCUMENTS = 200
"""The fixed cost of one read, in documents' worth of time."""
_SLACK_BYTES = 4096


class _Kept(NamedTuple):
    column: Column
    fresh_memory: int
    """What it took when it was last read whole. The keys of replaced values pile up after that."""

    @property
    def memory(self) -> int:
        return self.column.memory


def column_at(context: Context, field: str, docs: Any = None, *, sortable: bool = False) -> Column:
    """Return a field's column for an ascending array of doc ids, or else for all."""
    key, doc_count = ("sortable" if sortable else "column", field), context.snapshot.doc_count

    def read(some: Any) -> Column:
        column = read_column(context, field, some)
        return column.sortable() if sortable else column

    def make(older: tuple[_Kept, Changes] | None) -> _Kept:
        if older and older[1].stable_count and older[0].memory < 2 * older[0].fresh_memory + _SLACK_BYTES:
            (column, fresh_memory), changed = older[0], changed_docs(context, older[1])
            if changed or column.row_count != doc_count:
                column = column.patched(doc_count, changed, read(changed))
            return _Kept(column, fresh_memory)
        is_read = sortable and is_kept(context, ("column", field))
        column = column_at(context, field).sortable() if is_read else read(range(doc_count))
        return _Kept(column, column.memory)

    if docs is None:
        return incremental(context, key, make).column
    if docs and is_worth_keeping(context, key, len(docs)):
        return incremental(context, key, make).column.at(docs)
    return read(docs)


def is_worth_keeping(context: Context, key: Hashable, doc_count: int) -> bool:
    """Say whether to work a value out for every document, though one call needs it for only so many.

    It is, once such calls have together cost as much as that would. So no mix of calls costs over twice
    what the better choice would have, even if the cache keeps dropping the value.
    """
    if is_kept(context, key):
        return True
    account = _account(context, key)
    spent = (context.cache.get(account) or 0) + doc_count + _CALL_DOCUMENTS
    is_earned = spent > THRESHOLDS.keeping_share * context.snapshot.doc_count
    context.cache.put(account, 0 if is_earned else spent, 0)
    return is_earned


def is_first_use(context: Context, key: Hashable) -> bool:
    """Say whether the cache has no record of work for a key, and make one."""
    if context.cache.get(_account(context, key)) is not None:
        return False
    context.cache.put(_account(context, key), 0, 0)
    return True


def _account(context: Context, key: Hashable) -> tuple[Hashable, ...]:
    """Return the cache key of the work spent on a key. It holds only the hash, as a filter can be large."""
    return None, context.sql.collection, "spent", hash(key)


def changed_docs(context: Context, changes: Changes) -> Any:
    """Return the doc ids that an older value is wrong about or lacks, as an ascending array."""
    docs = array("I", changes.edited)
    docs.extend(range(changes.stable_count, context.snapshot.doc_count))
    return docs
