"""One field of many documents, as a code for each document and a key for each code.

Code 0 has the empty key, and stands for a missing value. Two codes may have the same key.
"""

from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s, u32s, zeros
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import Array, bint, i64, p_u8, p_u32, u32, u64
from tfidf_store.kernel.columns.keys import (
    KEY_LIST,
    KEY_PADDING,
    KeySet,
    begins_with_year,
    item_length,
    key_head,
)
from tfidf_store.kernel.columns.sort_keys import SortKeys


@cython.final
@cython.cclass
class Column:
    """A column never changes. Its *rows* are doc ids, or for one made by `at`, places in an array of them."""

    row_count = cython.declare(i64, visibility="readonly")
    code_buffer: Array
    codes: p_u32
    place_buffer: Array
    places: p_u32
    """Where each row's code is, in a column that shares another's codes."""
    start_buffer: Array
    starts: p_u32
    """Where each code's key begins in `data`, and then where the last ends."""
    byte_buffer: bytes
    data: p_u8
    key_count: i64

    def __init__(self, codes: Array, starts: Array, data: bytes, places: Array = None) -> None:
        self.code_buffer = codes
        self.codes = u32s(codes)
        self.place_buffer = places
        self.places = u32s(codes if places is None else places)
        self.row_count = len(codes if places is None else places)
        self.start_buffer = starts
        self.starts = u32s(starts)
        self.byte_buffer = data
        self.data = u8s(data)
        self.key_count = len(starts) - 1

    @property
    def memory(self) -> int:
        return 4 * (self.row_count + self.key_count) + len(self.byte_buffer)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def code(self, row: i64) -> u32:
        return self.codes[row if self.place_buffer is None else self.places[row]]

    def key(self, row: i64) -> bytes:
        if not 0 <= row < self.row_count:
            raise IndexError("no such row")
        return self.byte_buffer[self.starts[self.code(row)] : self.starts[self.code(row) + 1]]

    def at(self, docs: Array) -> "Column":
        """Return the column of an array of doc ids, given that of all. The array must not change."""
        doc_of: p_u32 = u32s(docs)
        doc_count: u32 = len(self.code_buffer)
        beyond: u32 = 0
        i: i64
        for i in range(len(docs)):
            beyond |= doc_of[i] >= doc_count
        if beyond:
            raise IndexError("no such document")
        return Column(self.code_buffer, self.start_buffer, self.byte_buffer, docs)

    def patched(self, row_count: i64, rows: Array, patch: Any) -> "Column":
        """Return a column of so many rows, in which those listed have the values of another column."""
        other: Column = patch
        codes = self.code_buffer[:row_count]
        codes.extend(zeros("I", row_count - len(codes)))
        for row, code in zip(rows, other.code_buffer, strict=True):
            codes[row] = code and code + self.key_count - 1
        end: i64 = self.starts[self.key_count]
        starts = self.start_buffer[:]
        starts.extend([end + start for start in other.start_buffer[2:]])
        return Column(codes, starts, b"".join([memoryview(self.byte_buffer)[:end], other.byte_buffer]))

    def sortable(self) -> "Column":
        """Return the same rows with keys that sort as `order_by` does. The column is not one made by `at`."""
        sort_keys: SortKeys = SortKeys()
        code: i64
        for code in range(1, self.key_count):
            sort_keys.add(self.data, self.starts[code], self.starts[code + 1])
        return column_from(sort_keys.keys, self.code_buffer)

    def passes(self, wanted: KeySet, as_whole: bint) -> bytes:
        """Return a byte for each row: 1 if one of its items is wanted, or `as_whole` its own key, else 0."""
        answer_buffer = bytearray(self.row_count)
        answers: p_u8 = u8s(answer_buffer)
        row_count: i64 = self.row_count
        row: i64
        if self.key_count > 4 * row_count:  # Most keys are those of other documents.
            for row in range(row_count):
                answers[row] = self._passes(self.code(row), wanted, as_whole)
        else:
            verdict_buffer = self._verdicts(wanted, as_whole)
            verdicts: p_u8 = u8s(verdict_buffer)
            for row in range(row_count):
                answers[row] = verdicts[self.code(row)]
        return bytes(answer_buffer)

    @cython.cfunc
    def _verdicts(self, wanted: KeySet, as_whole: bint) -> bytearray:
        """Return `_passes` for each code. Mostly, the first eight bytes of its key decide."""
        verdict_buffer = bytearray(self.key_count)
        verdicts: p_u8 = u8s(verdict_buffer)
        data: p_u8 = self.data
        starts: p_u32 = self.starts
        low: u64 = wanted.low_head
        high: u64 = wanted.high_head
        is_range: bint = as_whole and wanted.listed is None
        inner_low: u64 = wanted.low.high_head if is_range else high
        inner_high: u64 = wanted.high.low_head
        takes_any_text: bint = not wanted.has_times
        code: i64
        for code in range(1, self.key_count):
            head: u64 = key_head(data, starts[code], starts[code + 1] - starts[code])
            is_inside: bint = (inner_low < head) & (head < inner_high)
            if (head >> 56 == KEY_LIST) | ((low <= head) & (head <= high) & (not is_inside)):
                verdicts[code] = self._passes(code, wanted, as_whole)
            else:
                verdicts[code] = is_inside & (takes_any_text or begins_with_year(head))
        return verdict_buffer

    @cython.cfunc
    @cython.nogil
    def _passes(self, code: u32, wanted: KeySet, as_whole: bint) -> bint:
        if not code:
            return False
        at: i64 = self.starts[code]
        if as_whole and wanted.holds(self.data, at, self.length(code)):
            return True
        if self.data[at] == KEY_LIST:
            at += 1
            while at < self.starts[code + 1]:
                if wanted.holds(self.data, at + 4, item_length(self.data, at)):
                    return True
                at += 4 + item_length(self.data, at)
        return False

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def length(self, code: u32) -> i64:
        return self.starts[code + 1] - self.starts[code]


@cython.cfunc
def column_from(keys: Interner, codes: Array) -> Column:
    """Return the column whose codes are an interner's numbers."""
    keys.verify()
    start_buffer = zeros("I", keys.starts.size)
    starts: p_u32 = u32s(start_buffer)
    code: i64
    for code in range(keys.starts.size):
        starts[code] = keys.starts.items[code]
    used = memoryview(keys.byte_buffer)[: keys.draft_end]  # type: ignore[arg-type]
    return Column(codes, start_buffer, b"".join([used, KEY_PADDING]))
