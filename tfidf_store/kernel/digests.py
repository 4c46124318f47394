"""Digests of documents, which come out the same from their tokens as from the index.

A document has two: the sum of a 64-bit hash of each occurrence's token and position, which its postings must
give, and the sum of a hash of each occurrence's token alone, which its vector must give. A sum does not
depend on the order of its terms, so nothing is sorted or encoded.
"""

from array import array
from itertools import accumulate
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import f64s, u32s, u64s, zeros
from tfidf_store.kernel.cursors import Cursor, cursor_on
from tfidf_store.kernel.formulas import Formula
from tfidf_store.kernel.frequencies import UNSCORED_DF
from tfidf_store.kernel.merge import SegmentScanner
from tfidf_store.kernel.norms import LEAST_SQUARE
from tfidf_store.kernel.positions import TOKEN_SHIFT, UNSCORED_BIT, next_position
from tfidf_store.kernel.postings import PostingList
from tfidf_store.kernel.rows import NO_MORE_TOKENS
from tfidf_store.kernel.types import Array, bint, f64, i64, p_f64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.varints import LOW_HALF
from tfidf_store.kernel.vectors import VectorReader

WHOLE_WORD = cython.declare(u64, 0xFFFFFFFFFFFFFFFF)
HASH_FACTOR = cython.declare(u64, 0x9E3779B97F4A7C15)


@cython.cfunc
@cython.nogil
def hash_of(number: u64) -> u64:
    number = number * HASH_FACTOR & WHOLE_WORD
    number = (number ^ number >> 32) * HASH_FACTOR & WHOLE_WORD
    return number ^ number >> 32


@cython.final
@cython.cclass
class StreamDigester:
    """Takes documents' tokens. It keeps both digests of each document, in the order given, and all dfs."""

    postings = cython.declare(Array, visibility="readonly")
    vectors = cython.declare(Array, visibility="readonly")
    dfs = cython.declare(Array, visibility="readonly")
    holders: Array
    """For each token, the last document that held it, counted from 1."""

    def __init__(self) -> None:
        self.postings = zeros("Q", 0)
        self.vectors = zeros("Q", 0)
        self.dfs = zeros("I", 0)
        self.holders = zeros("I", 0)

    def add(self, stream: Array, ends: Array, token_count: i64) -> None:
        """All of the stream's tokens are below `token_count`."""
        first: i64 = len(self.postings)
        doc_count: i64 = len(ends)
        self.postings.extend(zeros("Q", doc_count))
        self.vectors.extend(zeros("Q", doc_count))
        self.dfs.extend(zeros("I", token_count - len(self.dfs)))
        self.holders.extend(zeros("I", token_count - len(self.holders)))
        items: p_u32 = u32s(stream)
        stops: p_u32 = u32s(ends)
        postings: p_u64 = u64s(self.postings)
        vectors: p_u64 = u64s(self.vectors)
        dfs: p_u32 = u32s(self.dfs)
        holders: p_u32 = u32s(self.holders)
        start: i64 = 0
        doc: i64
        at: i64
        with cython.nogil:
            for doc in range(first, first + doc_count):
                with_positions: u64 = 0
                alone: u64 = 0
                position: u64 = 0
                for at in range(start, stops[doc - first]):
                    position = next_position(position, items[at]) if at > start else 0
                    token: u64 = items[at] >> TOKEN_SHIFT
                    if token:
                        with_positions += hash_of(token << 32 | position)
                        alone += hash_of(token)
                        mark: u32 = UNSCORED_DF if items[at] & UNSCORED_BIT else 0
                        dfs[token] = dfs[token] + (holders[token] != doc + 1) | mark
                        holders[token] = doc + 1
                postings[doc] = with_positions & WHOLE_WORD
                vectors[doc] = alone & WHOLE_WORD
                start = stops[doc - first]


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
                self.postings.is_damaged |= tokens[block] > LOW_HALF
                _digest_block(cursor, tokens[block] & LOW_HALF, sums)
        self.postings.require_sound()


@cython.cfunc
@cython.nogil
def _digest_block(cursor: Cursor, token: u64, sums: p_u64) -> cython.void:
    index: i64
    which: i64
    for index in range(cursor.size):
        cursor.index = index
        total: u64 = sums[cursor.docs[index]]
        position: u64 = 0
        for which in range(cursor.find_positions()):
            position = ((position >> 1 << 1) + cursor.step(which)) & LOW_HALF
            total += hash_of(token << 32 | position)
        sums[cursor.docs[index]] = total & WHOLE_WORD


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
        digests[self.doc] = total & WHOLE_WORD
        squares[self.doc] = square
        self.doc += 1
