"""The rows in which a segment's posting lists are stored.

A row holds the lists of neighbouring tokens: about a kilobyte of them, or one long list. So rows are few, and
a lookup reads little besides what it wants. Each entry of a row is three varints (its token, less the token
before or the row's first; the size of its list; the size of its positions) and then the list. The entries'
positions are joined in a row of their own.
"""

from collections.abc import Iterator
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u32, p_u64
from tfidf_store.kernel.base.varints import Input, Output
from tfidf_store.kernel.postings.codec import ListEncoder, most_list_bytes
from tfidf_store.kernel.postings.posting_list import PostingList

NO_MORE_TOKENS = cython.declare(i64, 1 << 40)
"""The token that a reader stands on after its last entry. It is above every real one."""
ROWS_PER_CHUNK = cython.declare(i64, 2048)


@cython.final
@cython.cclass
class RowWriter:
    """Takes lists in order of token, and hands finished rows back a chunk at a time."""

    row_bytes: i64
    encoder: ListEncoder
    encoded: Output
    postings: Output
    positions: Output
    start_buffer: Array
    starts: p_u64
    """For each row its first token, and where it starts in both outputs. The last row is still open."""
    row_count: i64
    last_token: i64

    def __init__(self, row_bytes: i64) -> None:
        self.row_bytes = row_bytes
        self.encoder = ListEncoder(True)
        self.encoded = Output(0)
        self.postings = Output(0)
        self.positions = Output(0)
        self.start_buffer = zeros("Q", 3 * (ROWS_PER_CHUNK + 1))
        self.starts = u64s(self.start_buffer)
        self.row_count = self.last_token = 0

    @cython.cfunc
    def reserve(self, item_count: i64) -> None:
        self.encoded.size = 0
        self.encoded.reserve(most_list_bytes(item_count))
        self.postings.reserve(most_list_bytes(item_count))
        self.positions.reserve(most_list_bytes(item_count))

    @cython.cfunc
    @cython.nogil
    def has_room(self, item_count: i64) -> bint:
        room: i64 = min(self.postings.capacity - self.postings.size, self.encoded.capacity)
        room = min(room, self.positions.capacity - self.positions.size)
        return self.row_count < ROWS_PER_CHUNK and most_list_bytes(item_count) <= room

    @cython.cfunc
    @cython.nogil
    def add(self, token: i64, items: p_u64, start: i64, stop: i64) -> cython.void:
        positions_at: i64 = self.positions.size
        self.encoded.size = 0
        self.encoder.encode(items, start, stop, self.encoded, self.positions)
        row: i64 = 3 * (self.row_count - 1)
        row_start: i64 = self.starts[row + 1] + self.starts[row + 2] if row >= 0 else 0
        if (
            row < 0
            or self.postings.size + self.encoded.size + self.positions.size - row_start > self.row_bytes
        ):
            self._start_row(token, positions_at)
        self.postings.varint(token - self.last_token)
        self.postings.varint(self.encoded.size)
        self.postings.varint(self.positions.size - positions_at)
        self.postings.copy(self.encoded.data, 0, self.encoded.size)
        self.last_token = token

    @cython.cfunc
    def take(self, is_last: bint) -> list[Any]:
        """Return the finished rows, each as its first token, its postings and its positions."""
        if is_last:
            self._start_row(0, self.positions.size)
        starts: p_u64 = self.starts
        rows = []
        row: i64 = 0
        while row < 3 * (self.row_count - 1):
            postings = self.postings.part(starts[row + 1], starts[row + 4])
            rows.append((starts[row], postings, self.positions.part(starts[row + 2], starts[row + 5])))
            row += 3
        if rows:
            self.postings.drop(starts[row + 1])
            self.positions.drop(starts[row + 2])
            starts[0] = starts[row]
            self.row_count = 1
        if is_last:
            self.row_count = 0
        return rows

    @cython.cfunc
    @cython.nogil
    def _start_row(self, token: i64, positions_at: i64) -> cython.void:
        self.starts[3 * self.row_count] = token
        self.starts[3 * self.row_count + 1] = self.postings.size
        self.starts[3 * self.row_count + 2] = positions_at
        self.row_count += 1
        self.last_token = token


@cython.final
@cython.cclass
class RowReader:
    """Stands on one entry of a row."""

    row: Input
    token: i64
    list_at: i64
    list_size: i64
    positions_at: i64
    positions_size: i64

    def __init__(self) -> None:
        self.row = Input()

    @cython.cfunc
    def open(self, first_token: i64, row: bytes) -> None:
        self.row.open(row)
        self.token = first_token
        self.positions_at = self.positions_size = 0
        self.advance()

    @cython.cfunc
    def advance(self) -> None:
        if self.row.at == self.row.stop:
            self.token = NO_MORE_TOKENS
            return
        self.token += self.row.varint()
        self.list_size = self.row.varint()
        self.positions_at += self.positions_size
        self.positions_size = self.row.varint()
        self.list_at = self.row.skip(self.list_size)
        if self.row.is_damaged:
            raise CorruptStoreError("a row of postings cannot be decoded")

    @cython.cfunc
    def find(self, first_token: i64, row: bytes, token: i64) -> bint:
        self.open(first_token, row)
        while self.token < token:
            self.advance()
        return self.token == token

    @cython.cfunc
    def append_to(self, postings: PostingList, first_doc: i64, doc_stop: i64) -> None:
        postings.append(self.row.data, self.list_at, self.list_size, first_doc, doc_stop)

    @cython.cfunc
    def positions_in(self, positions: bytes) -> bytes:
        return positions[self.positions_at : self.positions_at + self.positions_size]


def find_list(token: i64, rows: list[tuple[Any, ...]]) -> PostingList:
    """Return a token's list, given the row that may hold it in each segment, in order.

    Each row is its segment's first doc id and stop, its own first token, and its bytes.
    """
    reader: RowReader = RowReader()
    byte_count: i64 = 0
    holding = []
    for row in rows:
        if reader.find(row[2], row[3], token):
            byte_count += reader.list_size
            holding.append((row, reader.list_at, reader.list_size))
    found: PostingList = PostingList(byte_count)
    for row, list_at, list_size in holding:
        reader.row.open(row[3])
        found.append(reader.row.data, list_at, list_size, row[0], row[1])
    return found


def find_positions(token: i64, rows: list[tuple[Any, ...]]) -> bytes:
    """Return a token's positions, given rows as their first token, their postings and their positions."""
    reader: RowReader = RowReader()
    found = []
    for first_token, postings, positions in rows:
        if reader.find(first_token, postings, token):
            found.append(reader.positions_in(positions))
    return b"".join(found)


def rows_holding(first_tokens: Array, tokens: Array) -> list[int]:
    """Given the first tokens of all a segment's rows, return those of the rows that may hold some tokens.

    Both arrays ascend.
    """
    firsts: p_u32 = u32s(first_tokens)
    wanted: p_u32 = u32s(tokens)
    row_count: i64 = len(first_tokens)
    token_count: i64 = len(tokens)
    found = []
    place: i64 = 0
    row: i64
    for row in range(row_count):
        while place < token_count and wanted[place] < firsts[row]:
            place += 1
        if place < token_count and (row + 1 == row_count or wanted[place] < firsts[row + 1]):
            found.append(firsts[row])
    return found


def lists_in(
    rows: list[tuple[int, bytes]], tokens: Array, first_doc: i64, doc_stop: i64
) -> Iterator[tuple[int, PostingList]]:
    """Yield the lists that a segment's rows have for some tokens. Each holds only until the next comes.

    The rows and the array of tokens ascend.
    """
    reader: RowReader = RowReader()
    postings: PostingList = PostingList()
    wanted: p_u32 = u32s(tokens)
    token_count: i64 = len(tokens)
    place: i64 = 0
    row: i64
    for row in range(len(rows)):
        reader.open(rows[row][0], rows[row][1])
        token_stop: i64 = rows[row + 1][0] if row + 1 < len(rows) else NO_MORE_TOKENS
        while place < token_count and wanted[place] < token_stop:
            while reader.token < wanted[place]:
                reader.advance()
            if reader.token == NO_MORE_TOKENS:
                break
            if reader.token == wanted[place]:
                postings.clear()
                reader.append_to(postings, first_doc, doc_stop)
                yield reader.token, postings
            place += 1
