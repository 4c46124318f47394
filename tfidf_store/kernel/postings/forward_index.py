"""The byte format of a document's vector: its tokens in ascending order, with their counts.

Each entry is a varint, twice the gap from the token before. If it is odd, a varint with the count follows,
and otherwise the count is 1. A row holds the vectors of neighbouring documents, each after a varint with its
size.
"""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import load64, lowest_bit, store64, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u8, p_u32, u32, u64
from tfidf_store.kernel.base.varints import Input, Output

MOST_ENTRY_BYTES = cython.declare(i64, 10)


@cython.cfunc
@cython.nogil
def write_entry(vector: Output, gap: u32, count: u32) -> cython.void:
    has_count: u64 = count > 1
    code: u64 = 2 * gap + has_count
    if code < 1 << 21 and count < 128:  # Nearly always. This has no branch to mispredict.
        size: u64 = 1 + (code >= 1 << 7) + (code >= 1 << 14)
        groups: u64 = code & 0x7F | code << 1 & 0x7F00 | code << 2 & 0x7F0000
        store64(vector.data, vector.size, groups | 0x8080 >> 8 * (3 - size) | count << 8 * size)
        vector.size += size + has_count
        return
    vector.varint(code)
    if has_count:
        vector.varint(count)


@cython.final
@cython.cclass
class VectorRows:
    """Collects a segment's vectors in order, and cuts them into rows."""

    row_bytes: i64
    joined: Output
    doc_count: i64
    first_doc: i64
    """The first document that has not been handed back."""

    def __init__(self, row_bytes: i64) -> None:
        self.row_bytes = row_bytes
        self.joined = Output(0)
        self.doc_count = self.first_doc = 0

    @cython.cfunc
    @cython.nogil
    def add(self, data: p_u8, start: i64, size: i64) -> cython.void:
        self.joined.varint(size)
        self.joined.copy(data, start, size)
        self.doc_count += 1

    @cython.ccall
    def take(self) -> list[tuple[int, bytearray]]:
        """Return the rows so far, each with its first document."""
        sizes: Input = Input()
        sizes.data = self.joined.data
        sizes.at = 0
        sizes.stop = self.joined.size
        rows = []
        while sizes.at < sizes.stop:
            start: i64 = sizes.at
            first_doc: i64 = self.first_doc
            while sizes.at < sizes.stop and sizes.at - start < self.row_bytes:
                sizes.skip(sizes.varint())
                self.first_doc += 1
            rows.append((first_doc, self.joined.part(start, sizes.at)))
        self.joined.size = 0
        return rows


@cython.final
@cython.cclass
class VectorReader:
    """Goes through the vectors of a row, and through the entries of each."""

    row: Input
    vector_stop: i64
    token_count: i64
    token: i64
    count: u32

    def __init__(self, token_count: i64) -> None:
        self.row = Input()
        self.token_count = token_count

    @cython.cfunc
    def open(self, row: bytes) -> None:
        self.row.open(row)
        self.vector_stop = 0

    @cython.cfunc
    def find(self, row: bytes, place: i64) -> None:
        """Stand at the start of one of a row's vectors, counted from 0."""
        self.open(row)
        while self.next_vector():
            if place == 0:
                return
            place -= 1
        raise CorruptStoreError("a document's vector is missing")

    @cython.cfunc
    @cython.nogil
    def next_vector(self) -> bint:
        self.row.at = self.vector_stop
        if self.row.at == self.row.stop or self.row.is_damaged:
            return False
        size: i64 = self.row.varint()
        start: i64 = self.row.skip(size)
        self.vector_stop = self.row.at
        self.row.at = start
        self.token = 0
        return not self.row.is_damaged

    @cython.cfunc
    @cython.nogil
    def next_entry(self) -> bint:
        if self.row.at >= self.vector_stop:
            return False
        if not self._read_short_entry():
            code: u32 = self.row.varint()
            self.token += code >> 1
            self.count = self.row.varint() if code & 1 else 1
        if self.token >= self.token_count:
            self.row.fail()
        return not self.row.is_damaged

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _read_short_entry(self) -> bint:
        """Read an entry whose varints have up to three bytes and one, without a branch to mispredict."""
        if self.row.at + 8 > self.row.stop:
            return False
        eight: u64 = load64(self.row.data, self.row.at)
        bits: u64 = lowest_bit(~eight & 0x808080 | 1 << 30) + 1
        has_count: u64 = eight & 1
        count: u64 = 1 + has_count * ((eight >> bits & 0xFF) - 1)
        if bits > 24 or count > 127:
            return False
        groups: u64 = eight & 0xFFFFFF >> (24 - bits)
        self.token += (groups & 0x7F | groups >> 1 & 0x3F80 | groups >> 2 & 0x1FC000) >> 1
        self.count = count
        self.row.at += (bits >> 3) + has_count
        return True

    @cython.cfunc
    def require_sound(self) -> None:
        self.row.require_sound("a document's vector")


def decode_vector(row: bytes, place: i64, token_count: i64) -> tuple[Array, Array]:
    """Return the tokens and the counts of one of a row's vectors."""
    reader: VectorReader = VectorReader(token_count)
    reader.find(row, place)
    token_buffer = zeros("I", reader.vector_stop - reader.row.at)
    count_buffer = zeros("I", len(token_buffer))
    tokens: p_u32 = u32s(token_buffer)
    counts: p_u32 = u32s(count_buffer)
    size: i64 = 0
    while reader.next_entry():
        tokens[size] = reader.token
        counts[size] = reader.count
        size += 1
    reader.require_sound()
    return token_buffer[:size], count_buffer[:size]


def copy_live_vectors(row: bytes, live: bytes, doc: i64, target: VectorRows) -> int:
    """Add a row's live vectors, given its first doc id. Return the doc id after its last."""
    reader: VectorReader = VectorReader(0)
    reader.open(row)
    target.joined.reserve(len(row))
    while reader.next_vector():
        if not 0 <= doc < len(live):
            raise CorruptStoreError("there are more vectors than documents")
        if live[doc]:
            target.add(reader.row.data, reader.row.at, reader.vector_stop - reader.row.at)
        doc += 1
    reader.require_sound()
    return doc
