"""A posting list in memory: its packed bytes, and a table of its blocks by which a cursor skips."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import load64, u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u8, p_u32, u32
from tfidf_store.kernel.base.varints import PADDING, Input, Output, packed_bytes
from tfidf_store.kernel.postings.codec import (
    HEADER_BYTES,
    ListEncoder,
    count_width_in,
    gap_width_in,
    most_list_bytes,
    position_width_in,
    size_in,
)

END = cython.declare(u32, 0x7FFFFFFF)
"""The doc id that follows a list's last."""

# The columns of the table of blocks.
LEAST_DOC = cython.declare(i64, 0)
HEADER = cython.declare(i64, 1)
GAPS_AT = cython.declare(i64, 2)
POSITIONS_AT = cython.declare(i64, 3)
BLOCK_COLUMNS = cython.declare(i64, 4)


@cython.final
@cython.no_gc
@cython.cclass
class PostingList:
    """One term's lists from any number of segments, joined. Removed documents are among them.

    Headers are checked as they come in, and gaps and counts as they are decoded.
    """

    size = cython.declare(i64, visibility="readonly")
    """How many postings there are."""
    packed: Output
    block_count: i64
    last_buffer: Array
    block_buffer: Array
    lasts: p_u32
    """Each block's last doc id. A block that holds only END follows the real ones."""
    blocks: p_u32
    doc_stop: i64
    position_bytes: i64
    position_buffer: object
    positions: p_u8
    has_positions = cython.declare(bint, visibility="readonly")
    is_damaged: bint
    maxima: dict[object, object]
    """Block maxima, under the basis of each `Weights` that has measured them."""
    uses: i64

    def __init__(self, byte_count: i64 = 0) -> None:
        self.packed = Output(byte_count)
        self.last_buffer = zeros("I", 2)
        self.block_buffer = zeros("I", 2 * BLOCK_COLUMNS)
        self.lasts = u32s(self.last_buffer)
        self.blocks = u32s(self.block_buffer)
        self.maxima = {}
        self.uses = 0
        self.clear()

    @property
    def memory(self) -> int:
        """About how many bytes it takes."""
        positions: i64 = self.position_bytes if self.has_positions else 0
        return 700 + self.packed.capacity + 40 * len(self.last_buffer) + positions

    @cython.cfunc
    def clear(self) -> None:
        self.size = self.block_count = self.doc_stop = self.position_bytes = 0
        self.packed.size = 0
        self.has_positions = self.is_damaged = False
        self._end_blocks()

    @cython.cfunc
    def append(self, data: p_u8, start: i64, size: i64, first_doc: i64, doc_stop: i64) -> None:
        """Add one segment's list, whose doc ids count from `first_doc` and lie below `doc_stop`."""
        if not self.doc_stop <= first_doc <= doc_stop <= END:
            raise CorruptStoreError("segments overlap")
        self.doc_stop = doc_stop
        self.packed.reserve(size)
        self.packed.copy(data, start, size)
        encoded: Input = Input.__new__(Input)
        encoded.data = self.packed.data
        encoded.at = self.packed.size - size
        encoded.stop = self.packed.size
        encoded.is_damaged = False
        while encoded.at < encoded.stop:
            if self.block_count + 2 > len(self.last_buffer):
                self._grow_blocks()
            first_doc = self._read_header(encoded, first_doc) + 1
        self._end_blocks()
        encoded.require_sound("a posting list")

    @cython.ccall
    def set_positions(self, packed: bytes) -> None:
        """Take the positions of all the lists that were appended, joined."""
        if len(packed) != self.position_bytes:
            raise CorruptStoreError("positions and postings disagree")
        padded: bytes = packed + bytes(PADDING)
        if not self.has_positions:  # Another thread may be reading those that it set.
            self.position_buffer = padded
            self.positions = u8s(padded)
            self.has_positions = True

    @cython.cfunc
    def require_sound(self) -> None:
        if self.is_damaged:
            raise CorruptStoreError("a posting list cannot be decoded")

    @cython.cfunc
    @cython.nogil
    def _read_header(self, encoded: Input, least_doc: i64) -> i64:
        """Enter the next block in the table, and return its last doc id."""
        header: u32 = load64(encoded.data, encoded.skip(HEADER_BYTES)) & 0xFFFFFF
        size: i64 = size_in(header)
        last: i64 = least_doc + encoded.varint()
        position_bytes: i64 = self.position_bytes + encoded.varint()
        gaps_at: i64 = encoded.skip(packed_bytes(size - 1, gap_width_in(header)))
        encoded.skip(packed_bytes(size, count_width_in(header)))
        is_possible: bint = least_doc + size - 1 <= last < self.doc_stop and position_width_in(header) <= 32
        if encoded.is_damaged or not is_possible or max(position_bytes, gaps_at) > END:
            encoded.fail()
            return last
        row: i64 = self.block_count * BLOCK_COLUMNS
        self.lasts[self.block_count] = last
        self.blocks[row + LEAST_DOC] = least_doc
        self.blocks[row + HEADER] = header
        self.blocks[row + GAPS_AT] = gaps_at
        self.blocks[row + POSITIONS_AT] = self.position_bytes
        self.block_count += 1
        self.size += size
        self.position_bytes = position_bytes
        return last

    @cython.cfunc
    def _grow_blocks(self) -> None:
        self.last_buffer *= 2
        self.block_buffer *= 2
        self.lasts = u32s(self.last_buffer)
        self.blocks = u32s(self.block_buffer)

    @cython.cfunc
    @cython.nogil
    def _end_blocks(self) -> cython.void:
        column: i64
        for column in range(BLOCK_COLUMNS):
            self.blocks[self.block_count * BLOCK_COLUMNS + column] = 0
        self.blocks[self.block_count * BLOCK_COLUMNS + POSITIONS_AT] = self.position_bytes
        self.lasts[self.block_count] = END


@cython.cfunc
def list_of_items(items: Array, count: i64, has_positions: bint) -> PostingList:
    """Return a list that is made in memory and never stored."""
    postings: Output = Output(most_list_bytes(count))
    positions: Output = Output(most_list_bytes(count) if has_positions else 0)
    encoder: ListEncoder = ListEncoder(has_positions)
    encoder.encode(u64s(items), 0, count, postings, positions)
    made: PostingList = PostingList(postings.size)
    if count:
        made.append(postings.data, 0, postings.size, 0, (items[count - 1] >> 32) + 1)
    if has_positions:
        made.set_positions(bytes(positions.part(0, positions.size)))
    return made
