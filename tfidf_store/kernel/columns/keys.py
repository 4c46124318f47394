"""JSON values as keys: bytes that can be compared and hashed.

A key is a byte for the value's kind, and then the rest. Equal values have equal keys, and the keys of
numbers, strings and booleans sort as the values do. A number's is its float's bits, highest first, with the
sign flipped, and all the others too if it is negative. A list's holds its items' keys, each after its length.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f32s, load64, u8s, zeros
from tfidf_store.kernel.base.interning import Interner, first_bytes
from tfidf_store.kernel.base.types import bint, f64, i64, p_f32, p_u8, u8, u64
from tfidf_store.kernel.columns.times import (
    DATE_BYTES,
    INSTANT_BYTES,
    Moment,
    compare_moments,
    day_after,
    day_before,
)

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


@cython.ccall
def short_float32(number: f64) -> f64:
    """Return the shortest decimal for a fraction that is exactly a float32: 0.1 for 0.10000000149011612."""
    if not 0 < abs(number) < 8388608:  # From there on, every float32 is whole.
        return number
    buffer = zeros("f", 1)
    narrow: p_f32 = f32s(buffer)
    narrow[0] = number
    scale: f64 = 1
    rounder: f64 = 6755399441055744.0  # A sum with 1.5 × 2⁵² has no bits left for a fraction.
    places: i64
    for places in range(50 if narrow[0] == number else 0):
        digits: f64 = number * scale + rounder - rounder
        decimal: f64 = (
            digits / scale if places <= 22 else float(f"{int(digits)}e-{places}")
        )  # 1e23 is inexact.
        narrow[0] = decimal
        if narrow[0] == number:
            return decimal
        scale *= 10
    return number


@cython.ccall
def meant_number(number: f64, spelled_length: i64) -> f64:
    """Return what a float32 was before it was widened. One with few digits, like 1234567.125, is meant so."""
    return short_float32(number) if spelled_length > 12 + (number < 0) else number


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


@cython.cfunc
@cython.inline
@cython.nogil
def begins_with_year(head: u64) -> bint:
    """Say whether a key is that of text such as "2024", or such as "2024-" and more."""
    digits: u64 = head >> 24
    after: u64 = head >> 16 & 0xFF
    high_halves: u64 = 0xFFF0F0F0F0
    zeros_key: u64 = 0x0230303030
    return (digits & high_halves == zeros_key) & ((after == ord("-")) | (after == 0))


@cython.cfunc
def month_head(day: i64) -> u64:
    """Return the head that the keys of all the dates and times in a day's month have."""
    return int.from_bytes(b"%c%04d-%02d" % (KEY_STRING, day // 10000, day // 100 % 100), "big")


@cython.final
@cython.cclass
class Edge:
    """One end of a span of keys. A last byte of 0 or 255 puts it just after the key before that byte."""

    key_buffer: bytes
    key: p_u8
    length: i64
    is_after: bint
    is_time: bint
    moment: Moment
    low_head: u64
    high_head: u64
    """A key whose head is not from the one to the other lies on the same side as its head."""

    def __init__(self, key: bytes, reads_times: bint) -> None:
        self.key_buffer = key + KEY_PADDING
        self.key = u8s(self.key_buffer)
        self.length = len(key)
        self.low_head = self.high_head = key_head(self.key, 0, self.length)
        self.is_time = reads_times and begins_with_year(self.low_head)
        if self.is_time:
            self.is_after = key.endswith((b"\0", b"\xff"))
            self.moment = Moment()
            self.is_time = self.moment.read(self.key, 1, self.length - self.is_after)
        if self.is_time:  # In another zone, the same time may be on another day.
            self.low_head = month_head(day_before(self.moment.utc_day))
            self.high_head = month_head(day_after(self.moment.utc_day))

    @cython.cfunc
    @cython.nogil
    def is_reached_by(self, data: p_u8, start: i64, length: i64, moment: Moment, is_time: bint) -> bint:
        """If the key is that of a time, `moment` has read it."""
        if is_time and self.is_time:
            return compare_moments(moment, self.moment) >= self.is_after
        return compare_keys(data, start, length, self.key, 0, self.length) >= 0


@cython.final
@cython.cclass
class KeySet:
    """The keys that are listed, or else those from `low` up to but not including `high`.

    With `reads_times`, two keys that both spell dates or times compare as those. A span that ends at a time
    then holds no other text than what begins with a year.
    """

    listed: Interner | None
    instants: Interner
    days: Interner
    """The instants of the listed times, and the keys of their days."""
    low: Edge
    high: Edge
    has_times: bint
    moment: Moment
    low_head: u64
    high_head: u64
    """Every key in the set has a head from the one to the other."""

    def __init__(
        self, listed: list[bytes] | None, low: bytes = b"", high: bytes = b"", reads_times: bint = False
    ) -> None:
        if listed is not None:
            low, high = min(listed, default=b""), max(listed, default=b"")
        self.low = Edge(low, reads_times)
        self.high = Edge(high, reads_times)
        self.has_times = self.low.is_time or self.high.is_time
        self.low_head = self.low.low_head
        self.high_head = self.high.high_head
        self.moment = Moment()
        self.listed = None
        if listed is not None:
            self._list(listed, reads_times)

    @cython.cfunc
    def _list(self, keys: list[bytes], reads_times: bint) -> cython.void:
        self.listed = Interner()
        times = []
        key: bytes
        for key in keys:
            data: p_u8 = u8s(key)
            self.listed.extend_draft(data, 0, len(key))
            self.listed.finish_draft(True)
            if reads_times and data[0] == KEY_STRING and self.moment.read(data, 1, len(key)):
                times.append(key)
        self.listed.verify()
        self.has_times = bool(times)
        if times:
            self._list_times(times)

    @cython.cfunc
    def _list_times(self, keys: list[bytes]) -> cython.void:
        self.instants = Interner()
        self.days = Interner()
        first: i64 = 99991231
        last: i64 = 0
        key: bytes
        for key in keys:
            self.moment.read(u8s(key), 1, len(key))
            self.moment.spell_instant()
            self.instants.extend_draft(self.moment.instant, 0, INSTANT_BYTES)
            self.instants.finish_draft(True)
            self.days.extend_draft(u8s(key), 0, 1 + DATE_BYTES)
            self.days.finish_draft(True)
            first, last = min(first, self.moment.utc_day), max(last, self.moment.utc_day)
        self.instants.verify()
        self.days.verify()
        self.low_head = min(self.low_head, month_head(day_before(first)))
        self.high_head = max(self.high_head, month_head(day_after(last)))

    def ascends(self) -> bool:
        """Say whether a span's first key lies before its end. A date may begin a span within its day."""
        if not (self.low.is_time and self.high.is_time):
            return compare_keys(self.low.key, 0, self.low.length, self.high.key, 0, self.high.length) < 0
        return compare_moments(self.low.moment, self.high.moment) < (
            self.high.moment.has_clock and not self.low.moment.has_clock
        )

    @cython.cfunc
    @cython.nogil
    def holds(self, data: p_u8, start: i64, length: i64) -> bint:
        is_time: bint = self.has_times and data[start] == KEY_STRING
        is_time = is_time and self.moment.read(data, start + 1, start + length)
        if self.listed is None:
            return (
                (not self.has_times or begins_with_year(key_head(data, start, length)))
                and self.low.is_reached_by(data, start, length, self.moment, is_time)
                and not self.high.is_reached_by(data, start, length, self.moment, is_time)
            )
        if not is_time:
            return is_interned(self.listed, data, start, length)
        if not self.moment.has_clock:
            return is_interned(self.days, data, start, length)
        self.moment.spell_instant()
        return is_interned(self.listed, data, start, 1 + DATE_BYTES) or is_interned(
            self.instants, self.moment.instant, 0, INSTANT_BYTES
        )


@cython.cfunc
@cython.inline
@cython.nogil
def is_interned(keys: Interner, data: p_u8, start: i64, length: i64) -> bint:
    return keys.slots[keys.find(data, start, length) + 1] != 0
