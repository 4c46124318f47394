"""The byte format of a posting list: one token's documents, counts and positions, in blocks of 128 postings.

A block's header is

    3 bytes   its size - 1 in 7 bits, then the bit widths of its gaps (5), counts (5) and positions (6)
    varint    its last doc id, less the lowest that its first could have been
    varint    its occurrences, less its size

Then come the gaps, bit-packed: for each doc id but the last, how many were passed over before it. Then each
count - 1, bit-packed. The positions are bit-packed in a string of bytes of their own, so that a search reads
them only for a phrase, and reaches one document's without decoding the others'.

In memory a list to be encoded is an array of 64-bit *items*, in order: a doc id in the high half, and in the
low half a position or, where there are no positions, a count.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import store64, u64s, zeros
from tfidf_store.kernel.types import Array, bint, i64, p_u64, u32, u64
from tfidf_store.kernel.varints import LOW_HALF, Output, bit_width

BLOCK_SIZE = cython.declare(u32, 128)
HEADER_BYTES = cython.declare(i64, 3)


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
    gap_buffer: Array
    count_buffer: Array
    gaps: p_u64
    counts: p_u64
    next_doc: u64
    has_positions: bint

    def __init__(self, has_positions: bint) -> None:
        self.gap_buffer = zeros("Q", BLOCK_SIZE)
        self.count_buffer = zeros("Q", BLOCK_SIZE)
        self.gaps = u64s(self.gap_buffer)
        self.counts = u64s(self.count_buffer)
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
        gaps: p_u64 = self.gaps
        counts: p_u64 = self.counts
        next_doc: u64 = self.next_doc
        gap_bits: u64 = 0
        count_bits: u64 = 0
        position_bits: u64 = (
            1  # No position is free to store, so bytes bound the occurrences that are claimed.
        )
        repeats: u64 = 0
        size: u32 = 0
        at: i64 = start
        while at < stop and size < BLOCK_SIZE:
            doc: u64 = items[at] >> 32
            count: u64 = 0
            if self.has_positions:
                while at < stop and items[at] >> 32 == doc:
                    position_bits |= items[at]
                    count += 1
                    at += 1
            else:
                count = items[at] & LOW_HALF
                at += 1
            gap_bits |= gaps[size - 1] if size else 0
            gaps[size] = doc - next_doc
            counts[size] = count - 1
            count_bits |= count - 1
            repeats += count - 1
            next_doc = doc + 1
            size += 1

        gap_width: u32 = bit_width(gap_bits)
        count_width: u32 = bit_width(count_bits)
        position_width: u32 = bit_width(position_bits & LOW_HALF) if self.has_positions else 0
        header: u64 = (size - 1) | gap_width << 7 | count_width << 12 | position_width << 17
        store64(postings.data, postings.size, header)
        postings.size += HEADER_BYTES
        postings.varint(next_doc - 1 - self.next_doc)
        postings.varint(repeats & LOW_HALF)
        postings.pack(gaps, 0, size - 1, gap_width)
        postings.pack(counts, 0, size, count_width)
        if self.has_positions:
            positions.pack(items, start, at, position_width)
        self.next_doc = next_doc
        return at
