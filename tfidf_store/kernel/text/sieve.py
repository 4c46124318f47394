"""Tells from their first bytes where none of some words can stand, so that a snippet can skip that text."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, HASH_FACTOR
from tfidf_store.kernel.base.buffers import load64, u8s
from tfidf_store.kernel.base.types import i64, p_u8, u64

SMALL_LETTERS = cython.declare(u64, 0x20202020)  # With these bits, an ASCII capital is its small letter.


@cython.final
@cython.cclass
class Sieve:
    """A hash table of the words' beginnings, each as long as the shortest word, or four bytes."""

    buffer: object
    table: p_u8
    mask: u64

    def __init__(self, words: list[bytes]) -> None:
        self.buffer = bytearray(1 << 12)
        self.table = u8s(self.buffer)
        shortest: i64 = min(map(len, words))
        self.mask = ALL_BITS >> (64 - 8 * min(4, shortest))
        for word in words:
            self.table[beginning_slot(int.from_bytes(word[:4], "little"), self.mask)] = 1

    @cython.cfunc
    @cython.nogil
    def first_possible(self, source: p_u8, at: i64, stop: i64) -> i64:
        """Return a place before which all is ASCII and none of the words begins."""
        table: p_u8 = self.table
        mask: u64 = self.mask
        while at + 8 <= stop:
            eight: u64 = load64(source, at)
            if eight & 0x80 | table[beginning_slot(eight, mask)]:
                break
            at += 1
        return at


@cython.cfunc
@cython.inline
@cython.nogil
def beginning_slot(eight: u64, mask: u64) -> u64:
    return (((eight | SMALL_LETTERS) & mask) * HASH_FACTOR & ALL_BITS) >> 52
