"""A hash table that numbers byte strings."""

import os

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, HASH_FACTOR, LOW_HALF
from tfidf_store.kernel.base.buffers import copy_bytes, decode_utf8, load64, prefetch, u8s, u64s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u64, u32, u64

INTERN_MAX_BYTES = cython.declare(i64, 0x7FFFFFFF)  # This also keeps the numbers within 29 bits.
HASH_SEED = cython.declare(u64, int.from_bytes(os.urandom(8), "little"))


@cython.cfunc
@cython.inline
@cython.nogil
def first_bytes(data: p_u8, start: i64, length: i64) -> u64:
    """Return up to eight bytes of a string as a number."""
    return load64(data, start) & (ALL_BITS >> (64 - 8 * min(length, 8)))


@cython.final
@cython.cclass
class Interner:
    """Numbers strings from 1. No string is empty, and each is followed by eight bytes that may be read.

    A new string may also be spelt in place, as the draft, out of known ones.
    """

    slot_buffer: object
    slots: p_u64  # Two for each: a string's first bytes; its length << 32 | its number.
    slot_bits: i64
    seed: u64  # Random, so that no text can be made to collide.
    byte_buffer: object
    data: p_u8
    capacity: i64
    starts: IntBuffer  # Where each string begins in `data`, and then the draft.
    draft_end: i64
    has_failed: bint

    def __init__(self) -> None:
        self.slot_bits = 8
        self.slot_buffer = zeros("Q", 2 << self.slot_bits)
        self.slots = u64s(self.slot_buffer)
        self.seed = HASH_SEED
        self.capacity = 1024
        self.byte_buffer = bytearray(self.capacity)
        self.data = u8s(self.byte_buffer)
        self.starts = IntBuffer()
        self.starts.push(0)
        self.starts.push(0)
        self.draft_end = 0
        self.has_failed = False

    @cython.cfunc
    def verify(self) -> cython.void:
        self.starts.verify()
        if self.has_failed:
            raise MemoryError

    @cython.cfunc
    def string(self, number: u32) -> str:
        return decode_utf8(self.data, self.starts.items[number], self.length(number))

    @cython.cfunc
    def add_string(self, string: str) -> u32:
        utf8: bytes = string.encode()
        self.extend_draft(u8s(utf8), 0, len(utf8))
        return self.finish_draft(True)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def expect(self, data: p_u8, start: i64, length: i64) -> u64:
        """Return the hash of a string that is to be added soon, and begin to load its slot."""
        mixed: u64 = self.hash_of(data, start, length)
        prefetch(self.slots, self.first_slot(mixed))
        return mixed

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def add(self, data: p_u8, start: i64, length: i64, mixed: u64) -> u32:
        """Return the number of a string that has this hash, or 0 if memory has run out."""
        number: u32 = self.slots[self.probe(data, start, length, mixed) + 1] & LOW_HALF
        if number:
            return number
        self.extend_draft(data, start, length)
        return self.finish_draft(True)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def number_of(self, data: p_u8, start: i64, length: i64) -> u32:
        """Return a string's number, or 0 if it has none."""
        return self.slots[self.find(data, start, length) + 1] & LOW_HALF

    @cython.cfunc
    @cython.nogil
    def extend_draft(self, data: p_u8, start: i64, length: i64) -> cython.void:
        if self.reserve(length):
            copy_bytes(self.data, self.draft_end, data, start, length)
            self.draft_end += length

    @cython.cfunc
    @cython.nogil
    def extend_draft_by(self, number: u32) -> cython.void:
        if self.reserve(self.length(number)):  # First, as it may move `data`.
            self.extend_draft(self.data, self.starts.items[number], self.length(number))

    @cython.cfunc
    @cython.nogil
    def finish_draft(self, may_add: bint) -> u32:
        """Return the draft's number, or 0 if it is new and is not added."""
        number: u32 = self.starts.size - 1
        start: i64 = self.starts.items[number]
        length: i64 = self.draft_end - start
        self.draft_end = start
        if self.has_failed or length == 0:
            return 0
        slot: i64 = self.find(self.data, start, length)
        if self.slots[slot + 1] or not may_add or not self.starts.reserve(1):
            return self.slots[slot + 1] & LOW_HALF
        self.draft_end = start + length
        self.starts.push(self.draft_end)
        self.fill(slot, number)
        if number >> (self.slot_bits - 1):
            self.double_slots()
        return number

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def length(self, number: u32) -> i64:
        return self.starts.items[number + 1] - self.starts.items[number]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def find(self, data: p_u8, start: i64, length: i64) -> i64:
        """Return the slot that holds the string, or the free one that would."""
        return self.probe(data, start, length, self.hash_of(data, start, length))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def hash_of(self, data: p_u8, start: i64, length: i64) -> u64:
        mixed: u64 = (first_bytes(data, start, length) ^ self.seed) * HASH_FACTOR & ALL_BITS
        at: i64 = 8
        while at < length:
            mixed ^= mixed >> 32 ^ first_bytes(data, start + at, length - at)
            mixed = mixed * HASH_FACTOR & ALL_BITS
            at += 8
        return (mixed ^ mixed >> 32) * HASH_FACTOR & ALL_BITS

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def first_slot(self, mixed: u64) -> i64:
        return mixed >> (64 - self.slot_bits) << 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def probe(self, data: p_u8, start: i64, length: i64, mixed: u64) -> i64:
        head: u64 = first_bytes(data, start, length)
        slot: i64 = self.first_slot(mixed)
        while self.slots[slot + 1]:
            held_length: i64 = self.slots[slot + 1] >> 32
            if self.slots[slot] == head and held_length == length:  # noqa: SIM102
                if length <= 8 or self.has_tail(self.slots[slot + 1] & LOW_HALF, data, start, length):
                    break
            slot = (slot + 2) & ((cython.cast(i64, 2) << self.slot_bits) - 1)
        return slot

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def has_tail(self, number: u32, data: p_u8, start: i64, length: i64) -> bint:
        own: i64 = self.starts.items[number]
        at: i64 = 8
        while at < length:
            if first_bytes(self.data, own + at, length - at) != first_bytes(data, start + at, length - at):
                return False
            at += 8
        return True

    @cython.cfunc
    @cython.nogil
    def fill(self, slot: i64, number: u32) -> cython.void:
        self.slots[slot] = first_bytes(self.data, self.starts.items[number], self.length(number))
        self.slots[slot + 1] = self.length(number) << 32 | number

    @cython.cfunc
    @cython.nogil
    def double_slots(self) -> cython.void:
        number: i64
        with cython.gil:
            try:
                self.slot_buffer = zeros("Q", cython.cast(i64, 4) << self.slot_bits)
                self.slots = u64s(self.slot_buffer)
                self.slot_bits += 1
            except MemoryError:
                self.has_failed = True
        if not self.has_failed:
            for number in range(1, self.starts.size - 1):
                self.fill(self.find(self.data, self.starts.items[number], self.length(number)), number)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def reserve(self, length: i64) -> bint:
        while self.draft_end + length + 8 > self.capacity and not self.has_failed:
            self.double_data()
        return not self.has_failed

    @cython.cfunc
    @cython.nogil
    def double_data(self) -> cython.void:
        with cython.gil:
            try:
                if self.capacity > INTERN_MAX_BYTES:
                    raise MemoryError
                self.byte_buffer *= 2  # type: ignore[operator]
                self.data = u8s(self.byte_buffer)
                self.capacity *= 2
            except MemoryError:
                self.has_failed = True
