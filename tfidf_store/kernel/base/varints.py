"""Reading and writing bytes.

A varint is groups of 7 bits, lowest first, with the top bit set in every byte but the last.
"""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import copy_bytes, load64, store64, u8s
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u32, u32, u64

PADDING = cython.declare(i64, 16)
"""The spare bytes that follow packed numbers, which are read and written eight bytes at a time."""


@cython.final
@cython.cclass
class Input:
    """Reads stored bytes, and never past their end. Going wrong sets `is_damaged` and ends the input."""

    buffer: object
    data: p_u8
    at: i64
    stop: i64
    is_damaged: bint

    @cython.cfunc
    def open(self, buffer: bytes) -> None:
        self.buffer = buffer
        self.data = u8s(buffer)
        self.at = 0
        self.stop = len(buffer)
        self.is_damaged = False

    @cython.cfunc
    @cython.nogil
    def varint(self) -> u32:
        number: u64 = 0
        shift: u32 = 0
        while self.at < self.stop and shift < 35:
            byte: u64 = self.data[self.at]
            self.at += 1
            number |= (byte & 127) << shift
            if byte < 128:
                return number & LOW_HALF
            shift += 7
        self.fail()
        return 0

    @cython.cfunc
    @cython.nogil
    def skip(self, count: i64) -> i64:
        """Pass over some bytes, and return where they begin."""
        start: i64 = self.at
        if count > self.stop - start:
            self.fail()
        else:
            self.at += count
        return start

    @cython.cfunc
    @cython.nogil
    def fail(self) -> cython.void:
        self.is_damaged = True
        self.at = self.stop

    @cython.cfunc
    def require_sound(self, what: str) -> None:
        if self.is_damaged:
            raise CorruptStoreError(f"{what} cannot be decoded")


@cython.final
@cython.no_gc
@cython.cclass
class Output:
    """Bytes being written. The writer reserves room first, which needs the GIL."""

    buffer: bytearray
    data: p_u8
    size: i64
    capacity: i64
    pending: u64
    pending_bits: u32

    def __init__(self, capacity: i64) -> None:
        self.buffer = bytearray(capacity + PADDING)
        self.data = u8s(self.buffer)
        self.size = self.pending = self.pending_bits = 0
        self.capacity = capacity

    @cython.cfunc
    def reserve(self, count: i64) -> None:
        if self.size + count > self.capacity:
            more: i64 = max(self.size + count - self.capacity, self.capacity // 4)
            self.buffer.extend(bytes(more))
            self.data = u8s(self.buffer)
            self.capacity += more

    @cython.cfunc
    def part(self, start: i64, stop: i64) -> bytearray:
        """Return a copy of some of the bytes. SQLite's driver binds a bytearray sooner than bytes."""
        return self.buffer[start:stop]

    @cython.cfunc
    def drop(self, count: i64) -> None:
        """Forget the first bytes."""
        self.buffer[: self.size - count] = self.buffer[count : self.size]
        self.size -= count

    @cython.cfunc
    @cython.nogil
    def varint(self, number: u64) -> cython.void:
        data: p_u8 = self.data
        size: i64 = self.size
        while number > 127:
            data[size] = (number & 127) | 128
            number >>= 7
            size += 1
        data[size] = number
        self.size = size + 1

    @cython.cfunc
    @cython.nogil
    def copy(self, source: p_u8, start: i64, count: i64) -> cython.void:
        copy_bytes(self.data, self.size, source, start, count)
        self.size += count

    @cython.cfunc
    @cython.nogil
    def pack(self, numbers: p_u32, count: i64, width: u32) -> cython.void:
        """Write some numbers in `width` bits each, and fill the last byte."""
        i: i64
        for i in range(count if width else 0):
            self.put(numbers[i], width)
        self.end_bits()

    @cython.cfunc
    @cython.nogil
    def put(self, number: u64, width: u32) -> cython.void:
        """Write a number in `width` bits, lowest first, straight after the last one's."""
        pending: u64 = self.pending | number << self.pending_bits
        pending_bits: u32 = self.pending_bits + width
        size: i64 = self.size
        store64(self.data, size, pending)
        self.size = size + (pending_bits >> 3)
        self.pending = pending >> (pending_bits & 56)
        self.pending_bits = pending_bits & 7

    @cython.cfunc
    @cython.nogil
    def end_bits(self) -> cython.void:
        self.size += self.pending_bits > 0
        self.pending = self.pending_bits = 0


@cython.cfunc
@cython.nogil
def unpack(data: p_u8, bit: i64, width: u32) -> u32:
    """Return the number that `Output.put` wrote at a bit offset."""
    return (load64(data, bit >> 3) >> (bit & 7)) & (LOW_HALF >> (32 - width))


@cython.cfunc
@cython.nogil
def packed_bytes(count: i64, width: u32) -> i64:
    return (count * width + 7) >> 3
