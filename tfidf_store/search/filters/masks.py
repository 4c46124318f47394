"""Which documents pass a filter. Its mask is kept, and after a write only changed documents are tested."""

import os
from array import array
from itertools import compress
from typing import Any, NamedTuple

from tfidf_store.index.context import Context
from tfidf_store.index.incremental_cache import Changes, current_value, incremental
from tfidf_store.kernel import Column, KeySet, joined_masks
from tfidf_store.query.bounds import holds_times
from tfidf_store.query.filters import Filter, Test, tests_in
from tfidf_store.query.keys import key_of
from tfidf_store.search.filters.column_cache import changed_docs, column_at
from tfidf_store.search.filters.field_values import folders_of
from tfidf_store.search.selection import Selection
from tfidf_store.tables import documents, field_values

_NEGATED = bytes([1, 0]).ljust(256)
_KEY_OVERHEAD_BYTES = 100
_TEST_BYTES = 400
_NAMES_PER_READ = 20_000


class _Kept(NamedTuple):
    selection: Selection
    filter_memory: int
    """What the filter takes, which the cache holds as the key."""

    @property
    def memory(self) -> int:
        return len(self.selection.mask) * 5 // 4 + self.filter_memory  # The rest is for its posting lists.


def kept_selection(context: Context, where: Filter) -> Selection | None:
    """Return what `selection_of` would, if that takes no work."""
    kept: _Kept | None = current_value(context, where)
    return kept.selection if kept else None


def selection_of(context: Context, where: Filter) -> Selection:
    """Return the live documents that pass."""
    snapshot = context.snapshot

    def make(older: tuple[_Kept, Changes] | None) -> _Kept:
        if older and 2 * older[1].stable_count > snapshot.doc_count:
            (selection, filter_memory), changes = older
            patched = bytearray(selection.mask[: changes.stable_count].ljust(snapshot.doc_count, b"\0"))
            changed = changed_docs(context, changes)
            for doc, answer in zip(changed, _passing_mask(context, where, changed), strict=True):
                patched[doc] = answer
            mask = bytes(patched)
        else:
            mask, filter_memory = _passing_mask(context, where, None), sum(map(_memory, tests_in(where)))
        mask = mask if snapshot.live is None else joined_masks(mask, snapshot.live, 2)
        return _Kept(Selection(snapshot, mask), filter_memory)

    return incremental(context, where, make).selection


def passing_among(context: Context, where: Filter, docs: Any) -> Any:
    """Return those of an ascending array of doc ids that pass."""
    return array("I", compress(docs, _passing_mask(context, where, docs)))


def passes(column: Column, test: Test) -> bytes:
    """Return a byte for each row: 1 if it passes, else 0."""
    reads_times = holds_times(test.field)
    if test.operator == "$between":
        low, high = test.operand
        return column.passes(KeySet(None, low, high, reads_times), True)
    keys = [key_of(each) if type(each) is str else each for each in test.operand]
    return column.passes(KeySet(keys, reads_times=reads_times), test.operator == "$in")


def _passing_mask(context: Context, where: Filter, docs: Any) -> bytes:
    """Return a byte for each of some doc ids, or of all: 1 if the document passes, else 0."""
    columns: dict[str, Column] = {}
    count = context.snapshot.doc_count if docs is None else len(docs)

    def of_test(test: Test) -> bytes:
        if test.field in ("$id", "$source") and test.operator == "$in":
            return _named(context, test, docs)
        if test.field not in columns:
            columns.clear()  # Conditions on one field mostly come together.
            columns[test.field] = column_at(context, test.field, docs)
        return passes(columns[test.field], _with_home(context, test) if test.field == "$folder" else test)

    def of(part: Filter) -> bytes:
        if isinstance(part, Test):
            return of_test(part)
        if part.operator == "$not":
            return of(part.parts[0]).translate(_NEGATED)
        needs_all = part.operator == "$and"
        answers = bytes([needs_all]) * count
        for each in part.parts:
            if needs_all not in answers:
                break
            answers = joined_masks(answers, of(each), 2 if needs_all else 1)
        return answers

    return of(where) if count else b""


def _named(context: Context, test: Test, docs: Any) -> bytes:
    """Ids and sources have SQL indexes, so the cost is that of the fewer: the names or the documents."""
    snapshot = context.snapshot
    field: documents.Field = "id" if test.field == "$id" else "source"
    if docs is not None and len(docs) < len(test.operand):
        names = documents.field_values(context.sql, field, snapshot.doc_ids.numbers(docs))
        return bytes(map(test.operand.__contains__, names))
    listed, mask = sorted(documents.storable_names(test.operand)), bytearray(snapshot.doc_count)
    for start in range(0, len(listed), _NAMES_PER_READ):
        for doc in snapshot.docs_of(
            documents.having(context.sql, field, listed[start : start + _NAMES_PER_READ])
        ):
            mask[doc] = 1
    return bytes(mask if docs is None else map(mask.__getitem__, docs))


def _with_home(context: Context, test: Test) -> Test:
    """Files with relative ids lie in ".", and so in every folder that holds the store's own."""
    if test.operator == "$between" or not (home := field_values.home_folder(context.sql)):
        return test
    above = folders_of(home.replace(os.sep, "/") + "/file")
    return test if test.operand.isdisjoint(above) else test._replace(operand=test.operand | {"."})


def _memory(test: Test) -> int:
    keys = sum(map(len, test.operand)) + _KEY_OVERHEAD_BYTES * len(test.operand)
    return _TEST_BYTES + len(test.field) + keys
