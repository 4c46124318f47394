"""The digests of `digests.py`, worked out from a segment's postings and vectors."""

from array import array
from itertools import accumulate
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, LOW_HALF
from tfidf_store.kernel.base.buffers import f64s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u8, p_u64, u64
from tfidf_store.kernel.base.varints import packed_bytes, unpack
from tfidf_store.kernel.check.digests import hash_of
from tfidf_store.kernel.indexer.merger import SegmentScanner
from tfidf_store.kernel.postings.codec import gap_width_in, position_width_in
from tfidf_store.kernel.postings.cursors import Cursor, cursor_on
from tfidf_store.kernel.postings.forward_index import VectorReader
from tfidf_store.kernel.postings.posting_list import BLOCK_COLUMNS, GAPS_AT, HEADER, POSITIONS_AT, PostingList
from tfidf_store.kernel.postings.rows import NO_MORE_TOKENS
from tfidf_store.kernel.scoring.formulas import Formula
from tfidf_store.kernel.scoring.norms import LEAST_SQUARE


@cython.final
@cython.cclass
class ListBundle:
    """The next lists of a segment, joined as if they were one, so that they are decoded without the GIL."""

    postings: PostingList
    tokens: Array
    """The token of each block."""

    def __init__(self, scanner: SegmentScanner, byte_count: i64) -> None:
        self.postings = PostingList(byte_count)
        self.tokens = array("Q")
        positions = []
        while scanner.reader.token != NO_MORE_TOKENS and self.postings.packed.size < byte_count:
            self.postings.doc_stop = 0  # Each list begins again at the segment's first document.
            before: i64 = self.postings.position_bytes
            scanner.reader.append_to(self.postings, scanner.first_doc, scanner.doc_stop)
            own: bytes = scanner.reader.positions_in(scanner.positions)
            if len(own) != self.postings.position_bytes - before:
                raise CorruptStoreError("positions and postings disagree")
            positions.append(own)
            for _ in range(self.postings.block_count - len(self.tokens)):
                self.tokens.append(scanner.reader.token)
            scanner.advance()
        self.postings.set_positions(b"".join(positions))

    def __len__(self) -> int:
        return len(self.tokens)

    def add_to(self, digests: Array) -> None:
        """Add these postings to the digests, of which there is one for each doc id."""
        if self.postings.doc_stop > len(digests):
            raise CorruptStoreError("a segment lies beyond the documents")
        sums: p_u64 = u64s(digests)
        tokens: p_u64 = u64s(self.tokens)
        cursor: Cursor = cursor_on(self.postings)
        block: i64
        with cython.nogil:
            for block in range(self.postings.block_count):
                cursor.enter(block)
                is_read: bint = tokens[block] <= LOW_HALF and _digest_block(cursor, tokens[block], sums)
                if not (is_read and _has_clear_padding(cursor)):
                    self.postings.is_damaged = True
        self.postings.require_sound()


@cython.cfunc
@cython.nogil
def _digest_block(cursor: Cursor, token: u64, sums: p_u64) -> bint:
    """Read a block's positions straight through, and tell whether they fill their bytes."""
    row: i64 = cursor.block * BLOCK_COLUMNS
    widest: i64 = position_width_in(cursor.postings.blocks[row + HEADER])
    start: i64 = cursor.postings.blocks[row + POSITIONS_AT]
    stop: i64 = cursor.postings.blocks[row + BLOCK_COLUMNS + POSITIONS_AT]
    data: p_u8 = cursor.postings.positions
    bit: i64 = 8 * (start + packed_bytes(cursor.size, 2))
    if bit > 8 * stop:
        return False
    index: i64
    for index in range(cursor.size):
        count: i64 = cursor.count_at(index)
        width: i64 = widest - 2 * unpack(data, 8 * start + 2 * index, 2)
        end: i64 = bit + count * width
        if width < 1 or end > 8 * stop:
            return False
        position: u64 = unpack(data, bit, width)
        total: u64 = hash_of(token << 32 | position)
        bit += width
        while bit < end:
            position = ((position >> 1 << 1) + unpack(data, bit, width)) & LOW_HALF
            total += hash_of(token << 32 | position)
            bit += width
        sums[cursor.docs[index]] = (sums[cursor.docs[index]] + total) & ALL_BITS
    return (bit + 7) >> 3 == stop and _is_padding(data, bit)


@cython.cfunc
@cython.nogil
def _has_clear_padding(cursor: Cursor) -> bint:
    """Tell whether the bits are 0 that follow a block's gaps, its counts, and its positions' widths."""
    row: i64 = cursor.block * BLOCK_COLUMNS
    gap_bits: i64 = (cursor.size - 1) * gap_width_in(cursor.postings.blocks[row + HEADER])
    gaps_at: i64 = cursor.postings.blocks[row + GAPS_AT]
    widths_at: i64 = cursor.postings.blocks[row + POSITIONS_AT]
    return (
        _is_padding(cursor.postings.packed.data, 8 * gaps_at + gap_bits)
        and _is_padding(cursor.postings.packed.data, cursor.counts_bit + cursor.size * cursor.count_width)
        and _is_padding(cursor.postings.positions, 8 * widths_at + 2 * cursor.size)
    )


@cython.cfunc
@cython.nogil
def _is_padding(data: p_u8, bit: i64) -> bint:
    return unpack(data, bit, -bit & 7) == 0


@cython.final
@cython.cclass
class VectorDigester:
    """Takes the rows of all vectors in order. It keeps each doc id's digest, and its squared norm."""

    digests = cython.declare(Array, visibility="readonly")
    squares = cython.declare(Array, visibility="readonly")
    doc = cython.declare(i64, visibility="readonly")
    """The next doc id."""
    formula: Formula
    idf_buffer: Array
    idfs: p_f64
    reader: VectorReader

    def __init__(self, doc_count: i64, formula: Formula, idfs: Array) -> None:
        self.digests = zeros("Q", doc_count)
        self.squares = zeros("d", doc_count)
        self.doc = 0
        self.formula = formula
        self.idf_buffer = idfs
        self.idfs = f64s(idfs)
        self.reader = VectorReader(len(idfs))

    def add(self, rows: list[Any], first_doc: i64, doc_stop: i64) -> None:
        """Take some of a segment's rows, each as its first document's place there, and its vectors."""
        place_buffer = array("Q", [place for place, _ in rows])
        end_buffer = array("Q", accumulate([len(row) for _, row in rows]))
        self.reader.open(b"".join([row for _, row in rows]))
        places: p_u64 = u64s(place_buffer)
        ends: p_u64 = u64s(end_buffer)
        digests: p_u64 = u64s(self.digests)
        squares: p_f64 = f64s(self.squares)
        row_count: i64 = len(rows)
        doc_stop = min(doc_stop, len(self.digests))
        is_in_place: bint = True
        index: i64
        with cython.nogil:
            for index in range(row_count):
                place: i64 = places[index]
                is_in_place &= first_doc + place == self.doc
                self.reader.row.stop = ends[index]
                while is_in_place and self.reader.next_vector():
                    is_in_place = self.doc < doc_stop
                    if is_in_place:
                        self._take_vector(digests, squares)
        self.reader.require_sound()
        if not is_in_place:
            raise CorruptStoreError("a row of vectors is under the wrong key")

    @cython.cfunc
    @cython.nogil
    def _take_vector(self, digests: p_u64, squares: p_f64) -> cython.void:
        total: u64 = 0
        square: f64 = LEAST_SQUARE
        previous: i64 = 0
        while self.reader.next_entry():
            token: i64 = self.reader.token
            # A repeated token or a count of 0 must not come to the right sum.
            is_possible: bint = token > previous and self.reader.count > 0
            total += hash_of(token) * self.reader.count if is_possible else 1
            weight: f64 = self.formula.tf_of(self.reader.count) * self.idfs[token]
            square += weight * weight
            previous = token
        total += self.reader.row.at != self.reader.vector_stop  # Nor may an entry reach into the next vector.
        digests[self.doc] = total & ALL_BITS
        squares[self.doc] = square
        self.doc += 1
