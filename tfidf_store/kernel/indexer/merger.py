"""Going through whole segments in order of token: to merge them, or to check them."""

from collections.abc import Iterator
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u8, p_u32, p_u64, u64
from tfidf_store.kernel.base.varints import PADDING
from tfidf_store.kernel.indexer.inverter import ITEMS_PER_CHUNK
from tfidf_store.kernel.postings.cursors import Cursor
from tfidf_store.kernel.postings.posting_list import END, PostingList
from tfidf_store.kernel.postings.rows import NO_MORE_TOKENS, RowReader, RowWriter


@cython.final
@cython.cclass
class SegmentScanner:
    """Stands on one token of a segment. Each row is its first token, its postings and its positions."""

    rows: Iterator[Any]
    reader: RowReader
    positions: bytes
    """The row's positions, padded."""
    position_data: p_u8
    first_doc: i64
    doc_stop: i64

    def __init__(self, rows: Iterator[Any], first_doc: i64, doc_stop: i64) -> None:
        self.rows = rows
        self.reader = RowReader()
        self.first_doc = first_doc
        self.doc_stop = doc_stop
        self._next_row()

    @cython.cfunc
    def advance(self) -> None:
        previous: i64 = self.reader.token
        self.reader.advance()
        if self.reader.token == NO_MORE_TOKENS:
            if self.reader.positions_at + self.reader.positions_size + PADDING != len(self.positions):
                raise CorruptStoreError("positions and postings disagree")
            self._next_row()
        if self.reader.token <= previous:
            raise CorruptStoreError("a segment's tokens are out of order")

    @cython.cfunc
    def read_list(self, postings: PostingList) -> None:
        """Fill a list with the token's. Its positions stay in the row, so it holds only until `advance`."""
        stop: i64 = self.reader.positions_at + self.reader.positions_size
        postings.clear()
        postings.positions = self.position_data
        postings.position_bytes = self.reader.positions_at
        self.reader.append_to(postings, self.first_doc, self.doc_stop)
        if postings.position_bytes != stop or stop + PADDING > len(self.positions):
            raise CorruptStoreError("positions and postings disagree")

    @cython.cfunc
    def _next_row(self) -> None:
        first_token, postings, positions = next(self.rows, (0, b"", b""))
        self.positions = bytes(positions) + bytes(PADDING)
        self.position_data = u8s(self.positions)
        self.reader.open(first_token, bytes(postings))
        if postings and self.reader.token != first_token:
            raise CorruptStoreError("a row of postings is under the wrong key")


@cython.final
@cython.cclass
class Merger:
    """Joins neighbouring segments into one, without their removed documents."""

    scanners: list[SegmentScanner]
    first_doc: i64
    new_doc_buffer: Array
    new_docs: p_u32
    """The new doc id of each old one, counted from the first segment's start, or END if it is dropped."""
    writer: RowWriter
    postings: PostingList
    cursor: Cursor
    item_buffer: Array
    items: p_u64
    item_count: i64
    item_capacity: i64

    def __init__(self, scanners: list[SegmentScanner], live: bytes, row_bytes: i64) -> None:
        self.scanners = scanners
        self.first_doc = min([cython.cast(SegmentScanner, each).first_doc for each in scanners])
        doc_stop: i64 = max([cython.cast(SegmentScanner, each).doc_stop for each in scanners])
        if not 0 <= self.first_doc <= doc_stop <= len(live):
            raise CorruptStoreError("a segment lies beyond the documents")
        self.new_doc_buffer = zeros("I", doc_stop - self.first_doc)
        self.new_docs = u32s(self.new_doc_buffer)
        is_live: p_u8 = u8s(live)
        kept: i64 = 0
        doc: i64
        for doc in range(self.first_doc, doc_stop):
            self.new_docs[doc - self.first_doc] = kept if is_live[doc] else END
            kept += is_live[doc] != 0
        self.writer = RowWriter(row_bytes)
        self.postings = PostingList()
        self.cursor = Cursor()
        self.item_buffer = zeros("Q", 0)
        self._make_room(0)

    def next_rows(self) -> list[Any] | None:
        """Return some more rows of postings, or None at the end."""
        scanner: SegmentScanner
        work: i64 = 0
        while (work < ITEMS_PER_CHUNK and self.writer.has_room(0)) or not work:
            token: i64 = NO_MORE_TOKENS
            for scanner in self.scanners:
                token = min(token, scanner.reader.token)
            if token == NO_MORE_TOKENS:
                return self.writer.take(True) or None
            self.item_count = 0
            for scanner in self.scanners:
                if scanner.reader.token == token:
                    self._take_list(scanner)
                    scanner.advance()
            self.writer.reserve(self.item_count + 1)
            if self.item_count:
                self.writer.add(token, self.items, 0, self.item_count)
            work += self.item_count + 1
        return self.writer.take(False)

    @cython.cfunc
    def _take_list(self, scanner: SegmentScanner) -> None:
        scanner.read_list(self.postings)
        self.cursor.open(self.postings)
        block: i64
        for block in range(self.postings.block_count):
            self.cursor.enter(block)
            self._take_block(self.cursor)
        self.postings.require_sound()

    @cython.cfunc
    def _take_block(self, cursor: Cursor) -> None:
        index: i64
        which: i64
        for index in range(cursor.size):
            doc: u64 = self.new_docs[cursor.docs[index] - self.first_doc]
            if doc != END:
                cursor.index = index
                count: i64 = cursor.find_positions()
                if self.item_count + count > self.item_capacity:
                    self._make_room(self.item_count + count)
                position: u64 = 0
                for which in range(count):
                    position = ((position >> 1 << 1) + cursor.step(which)) & LOW_HALF
                    self.items[self.item_count + which] = doc << 32 | position
                self.item_count += count

    @cython.cfunc
    def _make_room(self, item_count: i64) -> None:
        self.item_buffer.extend(zeros("Q", item_count))
        self.items = u64s(self.item_buffer)
        self.item_capacity = len(self.item_buffer)
