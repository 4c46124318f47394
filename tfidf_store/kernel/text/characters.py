"""The tokenizer's first step: UTF-8 becomes folded UTF-8, and each byte gets the kind of its character."""

from collections.abc import Callable
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s, u32s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u32, u32
from tfidf_store.kernel.text.sieve import Sieve

# A kind's low four bits are flags.
KIND_LETTER = cython.declare(u32, 1)  # Or a digit or a mark, of a script that has spaces.
KIND_UPPER = cython.declare(u32, 2)
KIND_LOWER = cython.declare(u32, 4)
KIND_ACCENTED = cython.declare(u32, 8)  # A word that holds it may have another normal form.
# Its high four bits say what else than a letter the character is. A separator has none.
KIND_CLASS = cython.declare(u32, 0xF0)
KIND_CONNECTOR = cython.declare(u32, 0x10)
KIND_GAP = cython.declare(u32, 0x20)
KIND_SECTION_END = cython.declare(u32, 0x30)
KIND_EMOJI = cython.declare(u32, 0x40)
KIND_HALF_FLAG = cython.declare(u32, 0x50)
KIND_IDEOGRAPH = cython.declare(u32, 0x60)  # This and the rest are written without spaces.
KIND_SYLLABIC = cython.declare(u32, 0x70)
KIND_TRAILING = cython.declare(u32, 0x80)  # This and the next belong to the character before.
KIND_VOWEL_SIGN = cython.declare(u32, 0x90)

# Two bytes that UTF-8 never holds give the input its structure.
GAP_BYTE = b"\xfe"
SECTION_END_BYTE = b"\xff"

FOLD_PADDING = cython.declare(i64, 16)  # Zeros after the text, so that readers may look ahead.
LONGEST_FOLD = cython.declare(i64, 64)  # In bytes. The longest in Unicode has 33.
SHORTEST_SKIP = cython.declare(i64, 8)


def character_kinds() -> dict[str, int]:
    """Return the kinds by name, for the rules that say which character is of which."""
    return {
        "letter": KIND_LETTER,
        "upper": KIND_UPPER,
        "lower": KIND_LOWER,
        "accented": KIND_ACCENTED,
        "connector": KIND_CONNECTOR,
        "emoji": KIND_EMOJI,
        "half flag": KIND_HALF_FLAG,
        "ideograph": KIND_IDEOGRAPH,
        "syllabic": KIND_SYLLABIC,
        "trailing": KIND_TRAILING,
        "vowel sign": KIND_VOWEL_SIGN,
    }


@cython.cfunc
@cython.inline
@cython.nogil
def utf8_width(first_byte: u32) -> i64:
    return 1 if first_byte < 0xC0 else 2 if first_byte < 0xE0 else 3 if first_byte < 0xF0 else 4


@cython.final
@cython.cclass
class FoldedText:
    """A window on a folded text. It learns the folds of 64 code points at a time, when it first meets one.

    `fold_block(n)` returns the folded bytes of the nth 64, those bytes' kinds, and where each fold ends.
    """

    fold_block: object
    buffers: list  # type: ignore[type-arg]
    block_buffer: object
    blocks: p_u32  # For each block, its place in `bounds`, or 0.
    bounds: IntBuffer  # Where each code point's fold begins and ends in `folds`.
    folds: IntBuffer  # kind << 8 | byte. The first 128 are those of ASCII.
    missing_block: i64

    data: p_u8
    kinds: p_u8
    size: i64
    capacity: i64
    anchors: IntBuffer  # If asked for: a place here and its origin, at first and after each jump.
    last_anchor: i64
    sieve: Sieve
    has_sieve: bint

    def __init__(self, fold_block: Callable[[int], Any]) -> None:
        self.fold_block = fold_block
        self.block_buffer = zeros("I", 1 << 15)  # Enough for any four bytes.
        self.blocks = u32s(self.block_buffer)
        self.bounds = IntBuffer()
        self.bounds.push(0)
        self.folds = IntBuffer()
        self.anchors = IntBuffer()
        self.buffers = [bytearray(), bytearray()]
        self.capacity = 0
        self.missing_block = 0
        self.clear()
        self.learn(0)
        self.learn(1)

    @cython.cfunc
    def clear(self) -> cython.void:
        self.size = 0
        self.has_sieve = False
        self.anchors.size = self.last_anchor = 0
        self.anchors.push(0)
        self.anchors.push(0)

    @cython.cfunc
    def learn(self, block: i64) -> cython.void:
        data: bytes
        kinds: bytes
        end: u32
        index: i64
        data, kinds, ends = self.fold_block(block)  # type: ignore[operator]
        place: i64 = self.bounds.size
        self.bounds.push(self.folds.size)
        for end in ends:
            self.bounds.push(self.folds.size + end)
        for index in range(len(data)):
            self.folds.push(kinds[index] << 8 | data[index])
        self.bounds.verify()
        self.folds.verify()
        self.blocks[block] = place

    @cython.cfunc
    def prepare(self, count: i64) -> cython.void:
        """Get ready to fold so many more bytes, and give `fold` what it stopped for."""
        if self.missing_block > 0:
            self.learn(self.missing_block)
            self.missing_block = 0
        needed: i64 = self.size + count + LONGEST_FOLD + FOLD_PADDING
        if needed > self.capacity:
            for buffer in self.buffers:
                buffer.extend(bytes(needed + needed // 4 - len(buffer)))
            self.data = u8s(self.buffers[0])
            self.kinds = u8s(self.buffers[1])
            self.capacity = needed + needed // 4

    @cython.cfunc
    @cython.nogil
    def fold(self, source: p_u8, at: i64, stop: i64, keeps_origins: bint) -> i64:
        """Append the source's folds. Return how far it got; short of the stop, it needs `prepare`."""
        index: i64
        while at < stop:
            if source[at] < 0x80:
                at = self.sift(source, at, stop) if self.has_sieve else self.fold_ascii(source, at, stop)
                continue
            before: i64 = self.size
            width: i64 = self.fold_wide(source, at, stop)
            if width == 0:
                break
            at += width
            if keeps_origins:
                self.anchor(before, 1)
        for index in range(self.size, self.size + FOLD_PADDING):
            self.data[index] = 0
            self.kinds[index] = 0
        return at

    @cython.cfunc
    @cython.nogil
    def anchor(self, before: i64, count: i64) -> cython.void:
        """Note that the bytes from `before` on stand for so many characters of the input."""
        if self.anchors.reserve(2):
            last: i64 = self.anchors.size - 2
            self.anchors.push(self.size)
            self.anchors.push(self.anchors.items[last + 1] + before - self.anchors.items[last] + count)

    @cython.cfunc
    @cython.nogil
    def sift(self, source: p_u8, at: i64, stop: i64) -> i64:
        """Fold up to the next space, then skip to the last space before a word that may be sought."""
        space: i64 = at
        while space < stop and 0x20 < source[space] < 0x80:
            space += 1
        at = self.fold_ascii(source, at, space)
        if at == stop or source[at] >= 0x80:
            return at
        space = min(self.sieve.first_possible(source, at + 1, stop), stop - 1)
        while source[space] > 0x20:
            space -= 1
        if space - at >= SHORTEST_SKIP:
            before: i64 = self.size
            letter: i64 = at
            while letter < space and not self.folds.items[source[letter]] >> 8 & KIND_LETTER:
                letter += 1
            self.append_separator(0)
            # One letter stands for the skipped words, so that no phrase reaches across them.
            self.fold_ascii(source, letter, min(letter + 1, space))
            self.anchor(before, space - at)
            at = space
        return self.fold_ascii(source, at, space + 1)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def fold_ascii(self, source: p_u8, at: i64, stop: i64) -> i64:
        folds: p_u32 = self.folds.items
        data: p_u8 = self.data
        kinds: p_u8 = self.kinds
        shift: i64 = self.size - at
        while at < stop and source[at] < 0x80:
            fold: u32 = folds[source[at]]
            data[at + shift] = fold & 0xFF
            kinds[at + shift] = fold >> 8
            at += 1
        self.size = at + shift
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def fold_wide(self, source: p_u8, at: i64, stop: i64) -> i64:
        """Append one character's fold and return its width in the source, or 0 if that needs `prepare`."""
        index: i64
        first: u32 = source[at]
        width: i64 = utf8_width(first)
        if first < 0xC2 or first > 0xF4 or at + width > stop:
            self.append_separator(KIND_SECTION_END if first == 0xFF else KIND_GAP if first == 0xFE else 0)
            return 1
        code: u32 = first & (0x7F >> width)
        for index in range(at + 1, at + width):
            if source[index] & 0xC0 != 0x80:
                self.append_separator(0)
                return 1
            code = code << 6 | source[index] & 0x3F
        place: i64 = self.blocks[code >> 6]
        if place == 0:
            self.missing_block = code >> 6
            return 0
        start: i64 = self.bounds.items[place + (code & 63)]
        count: i64 = self.bounds.items[place + (code & 63) + 1] - start
        size: i64 = self.size
        if size + count + stop - at + FOLD_PADDING > self.capacity:
            return 0
        for index in range(count):
            fold: u32 = self.folds.items[start + index]
            self.data[size + index] = fold & 0xFF
            self.kinds[size + index] = fold >> 8
        self.size = size + count
        return width

    @cython.cfunc
    @cython.nogil
    def append_separator(self, kind: u32) -> cython.void:
        self.data[self.size] = 0x20
        self.kinds[self.size] = kind
        self.size += 1

    @cython.cfunc
    @cython.nogil
    def drop(self, count: i64) -> cython.void:
        """Move the window past its first bytes."""
        index: i64
        origin: i64 = self.origin(count)
        self.anchors.drop_first(self.anchor_before(count))
        self.anchors.items[0], self.anchors.items[1] = count, origin
        for index in range(0, self.anchors.size, 2):
            self.anchors.items[index] = self.anchors.items[index] - count
        self.size -= count
        for index in range(self.size):
            self.data[index] = self.data[count + index]
            self.kinds[index] = self.kinds[count + index]

    @cython.cfunc
    @cython.nogil
    def origin(self, place: i64) -> i64:
        """Return which character of the input a byte comes from."""
        anchors: p_u32 = self.anchors.items
        at: i64 = self.anchor_before(place)
        origin: i64 = anchors[at + 1] + place - anchors[at]
        return origin if at + 2 == self.anchors.size else min(origin, anchors[at + 3] - 1)

    @cython.cfunc
    @cython.nogil
    def origin_of_end(self, end: i64) -> i64:
        """This takes in what is invisible after a word, such as an emoji's skin tone."""
        return max(self.origin(end - 1) + 1, self.origin(end))

    @cython.cfunc
    @cython.nogil
    def anchor_before(self, place: i64) -> i64:
        """Places are asked for nearly in order, so the search goes on from the last answer."""
        anchors: p_u32 = self.anchors.items
        at: i64 = min(self.last_anchor, self.anchors.size - 2)
        while at and anchors[at] > place:
            at -= 2
        while at + 2 < self.anchors.size and anchors[at + 2] <= place:
            at += 2
        self.last_anchor = at
        return at
