"""One field of many documents, as a code for each document and a key for each code.

A key is a JSON value as bytes: a byte for its kind, and then the rest. Equal values have equal keys, and the
keys of numbers, strings and booleans sort as the values do. A list's key holds those of its items, each after
its length. Code 0 has the empty key, and stands for a missing value. Two codes may have the same key.
"""

from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import load64, u8s, u32s, zeros
from tfidf_store.kernel.interning import Interner, first_bytes
from tfidf_store.kernel.types import Array, bint, i64, p_u8, p_u32, u8, u32, u64

KIND_NUMBER = cython.declare(u8, 1)
KIND_STRING = cython.declare(u8, 2)
KIND_FALSE = cython.declare(u8, 3)
KIND_TRUE = cython.declare(u8, 4)
KIND_NULL = cython.declare(u8, 5)
KIND_LIST = cython.declare(u8, 6)
KEY_KINDS = tuple(bytes([kind]) for kind in range(1, 8))
"""The first byte of the key of a number, a string, false, true, null, a list and an object."""
FLOAT_SIGN = cython.declare(u64, 0x8000000000000000)
FLOAT_BITS = cython.declare(u64, 0xFFFFFFFFFFFFFFFF)
KEY_PADDING = bytes(8)
"""What follows the last key, so that it can be read eight bytes at a time."""


@cython.cfunc
@cython.inline
@cython.nogil
def key_head(data: p_u8, start: i64, length: i64) -> u64:
    """Return a key's first eight bytes as a number. Two keys whose heads differ sort as those do."""
    word: u64 = first_bytes(data, start, length) if length else 0
    # Given local masks, the compiler makes one instruction of all this.
    odd_bytes: u64 = 0x00FF00FF00FF00FF
    odd_pairs: u64 = 0x0000FFFF0000FFFF
    low_half: u64 = 0xFFFFFFFF
    word = (word & odd_bytes) << 8 | word >> 8 & odd_bytes
    word = (word & odd_pairs) << 16 | word >> 16 & odd_pairs
    return (word & low_half) << 32 | word >> 32


@cython.cfunc
@cython.inline
@cython.nogil
def compare_keys(a: p_u8, a_start: i64, a_length: i64, b: p_u8, b_start: i64, b_length: i64) -> i64:
    """Return a number below, at or above 0 as the first key sorts before, with or after the second."""
    i: i64
    for i in range(min(a_length, b_length)):
        if a[a_start + i] != b[b_start + i]:
            return cython.cast(i64, a[a_start + i]) - b[b_start + i]
    return a_length - b_length


@cython.cfunc
@cython.inline
@cython.nogil
def item_length(data: p_u8, at: i64) -> i64:
    """Return the length of the item of a list whose key begins four bytes on."""
    return load64(data, at) & 0x7FFFFFFF


@cython.final
@cython.cclass
class KeySet:
    """The keys that are listed, or else those from `low` up to but not including `high`."""

    listed: Interner | None
    bound_buffer: bytes
    bounds: p_u8
    low_length: i64
    high_length: i64
    low_head: u64
    high_head: u64
    """Every key in the set has a head from the one to the other."""

    def __init__(self, listed: list[bytes] | None, low: bytes = b"", high: bytes = b"") -> None:
        self.listed = None
        if listed is not None:
            low, high = min(listed, default=b""), max(listed, default=b"")
            self.listed = Interner()
            for key in listed:
                self.listed.extend_draft(u8s(key), 0, len(key))
                self.listed.finish_draft(True)
            self.listed.verify()
        self.bound_buffer = low + high + KEY_PADDING
        self.bounds = u8s(self.bound_buffer)
        self.low_length = len(low)
        self.high_length = len(high)
        self.low_head = key_head(self.bounds, 0, self.low_length)
        self.high_head = key_head(self.bounds, self.low_length, self.high_length)

    @cython.cfunc
    @cython.nogil
    def holds(self, data: p_u8, start: i64, length: i64) -> bint:
        if self.listed is not None:
            return self.listed.slots[self.listed.find(data, start, length) + 1] != 0
        return (
            compare_keys(data, start, length, self.bounds, 0, self.low_length) >= 0
            and compare_keys(data, start, length, self.bounds, self.low_length, self.high_length) < 0
        )


@cython.final
@cython.cclass
class Column:
    """It never changes. If it has every document, a *row* is a doc id."""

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
        """Return `_passes` for each code. Its key's head mostly settles that."""
        verdict_buffer = bytearray(self.key_count)
        verdicts: p_u8 = u8s(verdict_buffer)
        data: p_u8 = self.data
        starts: p_u32 = self.starts
        low: u64 = wanted.low_head
        high: u64 = wanted.high_head
        is_range: bint = as_whole and wanted.listed is None
        code: i64
        for code in range(1, self.key_count):
            head: u64 = key_head(data, starts[code], starts[code + 1] - starts[code])
            if head >> 56 == KIND_LIST or head in (low, high):
                verdicts[code] = self._passes(code, wanted, as_whole)
            elif is_range:
                verdicts[code] = (low < head) & (head < high)
            elif low < head < high:
                verdicts[code] = self._passes(code, wanted, as_whole)
        return verdict_buffer

    @cython.cfunc
    @cython.nogil
    def _passes(self, code: u32, wanted: KeySet, as_whole: bint) -> bint:
        if not code:
            return False
        at: i64 = self.starts[code]
        if as_whole and wanted.holds(self.data, at, self.length(code)):
            return True
        if self.data[at] == KIND_LIST:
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


def joined_masks(first: bytes, second: bytes, needed: u8) -> bytes:
    """Return 1 wherever at least so many of two masks have 1, and 0 elsewhere."""
    if len(first) != len(second):
        raise ValueError("the masks differ in length")
    a: p_u8 = u8s(first)
    b: p_u8 = u8s(second)
    joined_buffer = bytearray(len(first))
    joined: p_u8 = u8s(joined_buffer)
    i: i64
    for i in range(len(first)):
        joined[i] = a[i] + b[i] >= needed
    return bytes(joined_buffer)
