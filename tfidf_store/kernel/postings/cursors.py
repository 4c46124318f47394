"""Going through a posting list in order, decoding only the blocks that are entered."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import f64s, load64, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_f64, p_u8, p_u32, u32, u64
from tfidf_store.kernel.base.varints import packed_bytes, unpack
from tfidf_store.kernel.postings.codec import (
    BLOCK_SIZE,
    count_width_in,
    gap_width_in,
    position_width_in,
    size_in,
)
from tfidf_store.kernel.postings.posting_list import (
    BLOCK_COLUMNS,
    END,
    GAPS_AT,
    HEADER,
    LEAST_DOC,
    POSITIONS_AT,
    PostingList,
)


@cython.final
@cython.cclass
class Cursor:
    postings: PostingList
    doc_buffer: Array
    docs: p_u32
    """The doc ids of the block that the cursor is in, and END in any places that are left."""
    weight_buffer: Array
    weights: p_f64
    """Room for a weight for each of them."""
    is_weighed: bint
    """Whether the weights have been set, from where the cursor stands."""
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
        self.doc_buffer = zeros("I", BLOCK_SIZE)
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
        """Return the index of the block's first document at or after a target that is at most its last.

        It narrows the block down to 16 places, to 4 and to 1, by counting, which has no branch to mispredict.
        """
        index: i64 = 16 * self._count_below(target, 0, 16, 8)
        index += 4 * self._count_below(target, index, 4, 4)
        return index + self._count_below(target, index, 1, 4)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _count_below(self, target: u32, start: i64, group_size: i64, group_count: i64) -> i64:
        """Return how many groups of doc ids lie wholly below a target. The last group must not."""
        count: i64 = 0
        group: i64
        for group in range(1, group_count):
            count += self.docs[start + group * group_size - 1] < target
        return count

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
                doc += gaps & mask  # Each step waits for this sum, so the 1 is added aside.
                docs[index + step] = (doc + step + 1) & LOW_HALF
                gaps >>= width
            doc += 4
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
        for step in range(index + 1, BLOCK_SIZE):
            docs[step] = END
        self.block = block
        self.is_weighed = False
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
        widest: i64 = position_width_in(self.postings.blocks[row + HEADER])
        start: i64 = self.postings.blocks[row + POSITIONS_AT]
        stop: i64 = self.postings.blocks[row + BLOCK_COLUMNS + POSITIONS_AT]
        first: i64 = start + packed_bytes(self.size, 2)
        if first > stop:
            self.postings.is_damaged = True
            return 0
        self._pass_positions(start, widest)
        count: i64 = self.count_at(self.index)
        width: i64 = widest - 2 * unpack(self.postings.positions, 8 * start + 2 * self.index, 2)
        self.position_width = width & 63
        self.positions_bit = 8 * first + self.passed_bits
        if width < 1 or self.passed_bits < 0 or self.positions_bit + count * width > 8 * stop:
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
    def _pass_positions(self, start: i64, widest: i64) -> cython.void:
        """Add up the bits that the positions take of the postings before the cursor's."""
        width: u32 = self.count_width
        mask: u64 = LOW_HALF >> (32 - width)
        per_load: i64 = 28 if width <= 2 else 8 if width <= 7 else 1
        total: i64 = 0
        saved: i64 = 0
        while self.passed < self.index:
            bit: i64 = self.counts_bit + self.passed * width
            counts: u64 = load64(self.postings.packed.data, bit >> 3) >> (bit & 7)
            savings: u64 = load64(self.postings.positions, start + (self.passed >> 2)) >> 2 * (
                self.passed & 3
            )
            taken: i64 = min(self.index - self.passed, per_load)
            for _ in range(taken):
                count: i64 = (counts & mask) + 1
                total += count
                saved += count * (savings & 3)
                counts >>= width
                savings >>= 2
            self.passed += taken
        self.passed_bits += total * widest - 2 * saved


@cython.cfunc
def cursor_on(postings: PostingList) -> Cursor:
    cursor: Cursor = Cursor()
    cursor.open(postings)
    return cursor
