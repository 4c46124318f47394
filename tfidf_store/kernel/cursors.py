"""Going through a posting list in order, decoding only the blocks that are entered."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import f64s, load64, u32s, zeros
from tfidf_store.kernel.codec import BLOCK_SIZE, count_width_in, gap_width_in, position_width_in, size_in
from tfidf_store.kernel.postings import (
    BLOCK_COLUMNS,
    END,
    GAPS_AT,
    HEADER,
    LEAST_DOC,
    POSITIONS_AT,
    PostingList,
)
from tfidf_store.kernel.types import Array, i64, p_f64, p_u8, p_u32, u32, u64
from tfidf_store.kernel.varints import LOW_HALF, packed_bytes, unpack


@cython.final
@cython.cclass
class Cursor:
    postings: PostingList
    doc_buffer: Array
    docs: p_u32
    """The doc ids of the block that the cursor is in, followed by END."""
    weight_buffer: Array
    weights: p_f64
    """Room for a weight for each of them."""
    block: i64
    size: i64
    index: i64
    """Which of the block's postings the cursor is on."""
    counts_bit: i64
    count_width: u32
    # How many of the block's postings have been passed in finding positions, and the bits that theirs take.
    passed: i64
    passed_bits: i64
    positions_bit: i64
    position_width: u32

    def __init__(self) -> None:
        self.doc_buffer = zeros("I", BLOCK_SIZE + 16)
        self.docs = u32s(self.doc_buffer)
        self.weight_buffer = zeros("d", BLOCK_SIZE)
        self.weights = f64s(self.weight_buffer)

    @cython.cfunc
    def open(self, postings: PostingList) -> None:
        """Stand before a list's first block."""
        self.postings = postings
        self.block = -1
        self.size = self.index = 0

    @cython.cfunc
    @cython.nogil
    def seek(self, target: u32) -> u32:
        """Move on to the first document at or after the target, and return it."""
        lasts: p_u32 = self.postings.lasts
        block: i64 = self.block
        if block < 0 or lasts[block] < target:
            block += 1
            while lasts[block] < target:
                block += 1
            self.enter(block)
        self.index = self.index_of(target)
        return self.docs[self.index]

    @cython.cfunc
    @cython.nogil
    def index_of(self, target: u32) -> i64:
        """Return the index of the block's next document at or after a target that is at most END."""
        docs: p_u32 = self.docs
        index: i64 = self.index
        while docs[index + 15] < target:
            index += 16
        # Counting has no branch to mispredict, and the compiler does it four at a time.
        smaller: u32 = 0
        step: i64
        for step in range(16):
            smaller += docs[index + step] < target
        return index + smaller

    @cython.cfunc
    @cython.nogil
    def enter(self, block: i64) -> cython.void:
        """Decode a block's doc ids, and stand on its first."""
        data: p_u8 = self.postings.packed.data
        docs: p_u32 = self.docs
        row: i64 = block * BLOCK_COLUMNS
        header: u32 = self.postings.blocks[row + HEADER]
        gaps_at: i64 = self.postings.blocks[row + GAPS_AT]
        width: u32 = gap_width_in(header)
        gap_count: i64 = size_in(header) - 1
        doc: i64 = self.postings.blocks[row + LEAST_DOC]
        doc -= 1
        bit: i64 = 8 * gaps_at
        index: i64 = 0
        mask: u64 = LOW_HALF >> (32 - width)
        step: i64
        while width <= 14 and index + 4 <= gap_count:  # Four gaps fit in one load.
            gaps: u64 = load64(data, bit >> 3) >> (bit & 7)
            for step in range(4):
                doc += (gaps & mask) + 1
                docs[index + step] = doc & LOW_HALF
                gaps >>= width
            bit += 4 * width
            index += 4
        while index < gap_count:
            doc += unpack(data, bit, width) + 1
            docs[index] = doc & LOW_HALF
            bit += width
            index += 1
        if doc >= self.postings.lasts[block]:
            self.postings.is_damaged = True
            index = 0
        docs[index] = self.postings.lasts[block]
        for step in range(16):
            docs[index + 1 + step] = END
        self.block = block
        self.size = index + 1
        self.index = self.passed = self.passed_bits = 0
        self.counts_bit = 8 * (gaps_at + packed_bytes(gap_count, width))
        self.count_width = count_width_in(header)

    @cython.cfunc
    @cython.nogil
    def count_at(self, index: i64) -> u32:
        """Return the count of one of the block's postings."""
        bit: i64 = self.counts_bit + index * self.count_width
        return unpack(self.postings.packed.data, bit, self.count_width) + 1

    @cython.cfunc
    @cython.nogil
    def find_positions(self) -> i64:
        """Prepare `step` for the posting that the cursor is on, and return how many positions it has."""
        row: i64 = self.block * BLOCK_COLUMNS
        widest: u32 = position_width_in(self.postings.blocks[row + HEADER])
        start: i64 = self.postings.blocks[row + POSITIONS_AT]
        stop: i64 = self.postings.blocks[row + BLOCK_COLUMNS + POSITIONS_AT]
        first: i64 = start + packed_bytes(self.size, 2)
        if first > stop:
            self.postings.is_damaged = True
            return 0
        passed_bits: i64 = self.passed_bits
        index: i64
        for index in range(self.passed, self.index):
            passed_bits += self.count_at(index) * self._position_width(start, widest, index)
        self.passed_bits = passed_bits
        self.passed = self.index
        count: i64 = self.count_at(self.index)
        width: i64 = self._position_width(start, widest, self.index)
        self.position_width = width
        self.positions_bit = 8 * first + passed_bits
        if self.positions_bit + count * width > 8 * stop:
            self.postings.is_damaged = True
            return 0
        return count

    @cython.cfunc
    @cython.nogil
    def step(self, which: i64) -> u32:
        """Return one of the posting's positions, less the even part of the one before."""
        bit: i64 = self.positions_bit + which * self.position_width
        return unpack(self.postings.positions, bit, self.position_width)

    @cython.cfunc
    @cython.nogil
    def _position_width(self, start: i64, widest: i64, index: i64) -> i64:
        saving: i64 = (self.postings.positions[start + (index >> 2)] >> 2 * (index & 3)) & 3
        return max(widest - 2 * saving, 1)


@cython.cfunc
def cursor_on(postings: PostingList) -> Cursor:
    cursor: Cursor = Cursor()
    cursor.open(postings)
    return cursor
