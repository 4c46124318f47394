"""The byte format of a posting list: one token's documents, counts and positions, in blocks of 128 postings.

A block's header is

    3 bytes   its size - 1 in 7 bits, then the bit widths of its gaps (5), counts (5) and positions (6)
    varint    its last doc id, less the lowest that its first could have been
    varint    how many bytes its positions take

Then come the gaps, bit-packed: for each doc id but the last, how many were passed over before it. Then each
count - 1, bit-packed.

The positions are in a string of bytes of their own, so that a search reads them only for a phrase. A block's
begin with 2 bits for each posting, which say by how many pairs of bits its own width is below the block's.
Each posting's positions follow in that width, less the even part of the position before. So one document's
are reached without decoding the others'.

In memory a list to be encoded is an array of 64-bit *items*, in order: a doc id in the high half, and in the
low half a position or, where there are no positions, a count.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import bit_width, store64, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.base.varints import Output

BLOCK_SIZE = cython.declare(u32, 128)
HEADER_BYTES = cython.declare(i64, 3)
NO_ITEM = cython.declare(u64, 0xFFFFFFFF00000000)
"""Stands before a block's first item. No document has its doc id."""


@cython.cfunc
@cython.nogil
def size_in(header: u32) -> u32:
    return (header & 127) + 1


@cython.cfunc
@cython.nogil
def gap_width_in(header: u32) -> u32:
    return (header >> 7) & 31


@cython.cfunc
@cython.nogil
def count_width_in(header: u32) -> u32:
    return (header >> 12) & 31


@cython.cfunc
@cython.nogil
def position_width_in(header: u32) -> u32:
    return (header >> 17) & 63


@cython.cfunc
@cython.nogil
def most_list_bytes(item_count: i64) -> i64:
    """Return the most that the postings, or the positions, of so many items can take."""
    return 9 * item_count + 32


@cython.final
@cython.cclass
class ListEncoder:
    buffers: list[Array]
    gaps: p_u32
    counts: p_u32
    widths: p_u32
    size: i64
    next_doc: u64
    has_positions: bint

    def __init__(self, has_positions: bint) -> None:
        self.buffers = [zeros("I", BLOCK_SIZE) for _ in range(3)]
        self.gaps = u32s(self.buffers[0])
        self.counts = u32s(self.buffers[1])
        self.widths = u32s(self.buffers[2])
        self.has_positions = has_positions

    @cython.cfunc
    @cython.nogil
    def encode(self, items: p_u64, start: i64, stop: i64, postings: Output, positions: Output) -> cython.void:
        """Write one list. Both outputs have room for `most_list_bytes`."""
        self.next_doc = 0
        while start < stop:
            start = self._encode_block(items, start, stop, postings, positions)

    @cython.cfunc
    @cython.nogil
    def _encode_block(self, items: p_u64, start: i64, stop: i64, postings: Output, positions: Output) -> i64:
        """Write the next block, and return where its items end."""
        gaps: p_u32 = self.gaps
        counts: p_u32 = self.counts
        widths: p_u32 = self.widths
        at: i64 = self._gather(items, start, stop)
        size: u32 = self.size
        next_doc: u64 = self.next_doc
        gap_bits: u32 = 0
        count_bits: u32 = 0
        position_width: u32 = 0
        posting: i64
        for posting in range(size):
            doc: u64 = gaps[posting]
            gap_bits |= gaps[posting - 1] if posting else 0
            gaps[posting] = doc - next_doc
            next_doc = doc + 1
            if not self.has_positions:
                counts[posting] = widths[posting] - 1
            count_bits |= counts[posting]
            widths[posting] = bit_width(widths[posting] | 1)
            position_width = max(position_width, widths[posting])

        positions_at: i64 = positions.size
        if self.has_positions:
            self._encode_positions(items, start, at, position_width, positions)
        gap_width: u32 = bit_width(gap_bits)
        count_width: u32 = bit_width(count_bits)
        store64(
            postings.data,
            postings.size,
            (size - 1) | gap_width << 7 | count_width << 12 | position_width << 17,
        )
        postings.size += HEADER_BYTES
        postings.varint(next_doc - 1 - self.next_doc)
        postings.varint(positions.size - positions_at)
        postings.pack(gaps, size - 1, gap_width)
        postings.pack(counts, size, count_width)
        self.next_doc = next_doc
        return at

    @cython.cfunc
    @cython.nogil
    def _gather(self, items: p_u64, at: i64, stop: i64) -> i64:
        """Note the next block's size, and each posting's doc id, count - 1, and the bits set in its steps.

        Return where its items end. No branch here depends on where a document's items end.
        """
        docs: p_u32 = self.gaps
        counts: p_u32 = self.counts
        bits: p_u32 = self.widths
        previous: u64 = NO_ITEM
        posting: i64 = -1
        count: u64 = 0
        step_bits: u64 = 0
        while at < stop:
            item: u64 = items[at]
            repeats: u64 = _is_same_document(previous, item)
            if posting + 1 - repeats == BLOCK_SIZE:
                break
            posting += 1 - repeats
            count = (count + 1) * repeats
            step_bits = step_bits * repeats | _step(previous, item)
            docs[posting] = item >> 32
            counts[posting] = count
            bits[posting] = step_bits
            previous = item
            at += 1
        self.size = posting + 1
        return at

    @cython.cfunc
    @cython.nogil
    def _encode_positions(
        self, items: p_u64, start: i64, stop: i64, widest: u32, positions: Output
    ) -> cython.void:
        savings: p_u32 = self.widths
        posting: i64
        for posting in range(self.size):
            savings[posting] = min((widest - savings[posting]) >> 1, 3)
        positions.pack(savings, self.size, 2)
        previous: u64 = NO_ITEM
        posting = -1
        at: i64
        for at in range(start, stop):
            item: u64 = items[at]
            posting += 1 - _is_same_document(previous, item)
            positions.put(_step(previous, item), widest - 2 * savings[posting])
            previous = item
        positions.end_bits()


@cython.cfunc
@cython.nogil
def _is_same_document(previous: u64, item: u64) -> u64:
    return (previous ^ item) >> 32 == 0


@cython.cfunc
@cython.nogil
def _step(previous: u64, item: u64) -> u32:
    """Return a position less the even part of the one before, which leaves its own lowest bit as it is."""
    return (item - (previous >> 1 << 1) * _is_same_document(previous, item)) & LOW_HALF
