"""JSON values as keys: bytes that can be compared and hashed.

A key is a byte for the value's kind, and then the rest. Equal values have equal keys, and the keys of
numbers, strings and booleans sort as the values do. A number's is its float's bits, highest first, with the
sign flipped, and all the others too if it is negative. A list's holds its items' keys, each after its length.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import load64, u8s
from tfidf_store.kernel.interning import Interner, first_bytes
from tfidf_store.kernel.types import bint, i64, p_u8, u8, u64

KEY_NUMBER = cython.declare(u8, 1)
KEY_STRING = cython.declare(u8, 2)
KEY_FALSE = cython.declare(u8, 3)
KEY_TRUE = cython.declare(u8, 4)
KEY_NULL = cython.declare(u8, 5)
KEY_LIST = cython.declare(u8, 6)
KEY_KINDS = tuple(bytes([kind]) for kind in range(1, 8))
"""The first byte of the key of a number, a string, false, true, null, a list and an object."""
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
