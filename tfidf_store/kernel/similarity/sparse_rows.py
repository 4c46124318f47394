"""Many documents' vectors, decoded into the rows of a sparse matrix."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import f64s, square_root, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, f64, i64, p_f64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.forward_index import VectorReader
from tfidf_store.kernel.scoring.formulas import Formula

NO_COLUMN = cython.declare(u32, 0xFFFFFFFF)


@cython.final
@cython.cclass
class Columns:
    """Which column each token goes to, if any, and each column's idf."""

    count = cython.declare(i64, visibility="readonly")
    token_count: i64
    column_buffer: Array
    of_token: p_u32
    idf_buffer: Array
    idfs: p_f64

    def __init__(self, tokens: Array, idfs: Array) -> None:
        """Take the token of each column, and an array with the idf of each token."""
        self.count = len(tokens)
        self.token_count = len(idfs)
        self.column_buffer = zeros("I", self.token_count)
        self.of_token = u32s(self.column_buffer)
        self.idf_buffer = zeros("d", self.count)
        self.idfs = f64s(self.idf_buffer)
        idf_of: p_f64 = f64s(idfs)
        token: i64
        for token in range(self.token_count):
            self.of_token[token] = NO_COLUMN
        column: i64
        for column in range(self.count):
            token = tokens[column]
            if 0 <= token < self.token_count:
                self.of_token[token] = column
                self.idfs[column] = idf_of[token]


@cython.final
@cython.cclass
class SparseRows:
    """An entry is column × 2³² + count. Row i has those from `bounds[i]` up to `bounds[i + 1]`."""

    columns: Columns
    formula: Formula
    entry_buffer: Array
    entries: p_u64
    size: i64
    bounds = cython.declare(Array, visibility="readonly")

    def __init__(self, columns: Columns, formula: Formula) -> None:
        self.columns = columns
        self.formula = formula
        self.entry_buffer = zeros("Q", 0)
        self.size = 0
        self.bounds = zeros("I", 1)

    def add(self, tokens: Array, counts: Array) -> None:
        """Add a row from a decoded vector."""
        token_of: p_u32 = u32s(tokens)
        count_of: p_u32 = u32s(counts)
        self._reserve(len(tokens))
        i: i64
        for i in range(min(len(tokens), len(counts))):
            self._put(token_of[i], count_of[i])
        self.bounds.append(self.size)

    def add_stored(self, row: bytes, doc: i64, mask: bytes | None) -> int:
        """Add the vectors that a mask allows, of a stored row with this first doc id. Return the next one."""
        reader: VectorReader = VectorReader(self.columns.token_count)
        reader.open(row)
        self._reserve(len(row))
        while reader.next_vector():
            if mask is not None and not 0 <= doc < len(mask):
                raise CorruptStoreError("there are more vectors than documents")
            if mask is None or mask[doc]:
                while reader.next_entry():
                    self._put(reader.token, reader.count)
                self.bounds.append(self.size)
            doc += 1
        reader.require_sound()
        return doc

    def unit_rows(self) -> tuple[Array, Array]:
        """Return each entry's weight, scaled so that its row has length 1 or 0, and its column."""
        weight_buffer = zeros("d", self.size)
        column_buffer = zeros("i", self.size)
        weights: p_f64 = f64s(weight_buffer)
        columns: p_u32 = u32s(column_buffer)
        bounds: p_u32 = u32s(self.bounds)
        row: i64
        at: i64
        for row in range(len(self.bounds) - 1):
            square: f64 = 0  # `scale_of` would weigh each entry a second time.
            for at in range(bounds[row], bounds[row + 1]):
                weights[at] = self.weight_at(at)
                columns[at] = self.entries[at] >> 32
                square += weights[at] * weights[at]
            scale: f64 = 1 / square_root(square) if square > 0 else 0.0
            for at in range(bounds[row], bounds[row + 1]):
                weights[at] *= scale
        return weight_buffer, column_buffer

    def add_to_totals(self, weight_totals: Array, count_totals: Array) -> None:
        """Add the unit rows to one array of floats, and the counts to another. Both go by column."""
        if min(len(weight_totals), len(count_totals)) < self.columns.count:
            raise ValueError("there must be a total for each column")
        weights: p_f64 = f64s(weight_totals)
        counts: p_f64 = f64s(count_totals)
        bounds: p_u32 = u32s(self.bounds)
        row: i64
        at: i64
        for row in range(len(self.bounds) - 1):
            scale: f64 = self.scale_of(bounds[row], bounds[row + 1])
            for at in range(bounds[row], bounds[row + 1]):
                weights[self.entries[at] >> 32] += self.weight_at(at) * scale
                counts[self.entries[at] >> 32] += self.entries[at] & LOW_HALF

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def weight_at(self, at: i64) -> f64:
        entry: u64 = self.entries[at]
        return self.formula.tf_of(entry & LOW_HALF) * self.columns.idfs[entry >> 32]

    @cython.cfunc
    @cython.nogil
    def scale_of(self, start: i64, stop: i64) -> f64:
        """Return the factor that gives some entries the length 1, or 0 if they weigh nothing."""
        square: f64 = 0
        at: i64
        for at in range(start, stop):
            weight: f64 = self.weight_at(at)
            square += weight * weight
        return 1 / square_root(square) if square > 0 else 0.0

    @cython.cfunc
    def _reserve(self, count: i64) -> None:
        if self.size + count > len(self.entry_buffer):
            self.entry_buffer.extend(zeros("Q", max(count, min(self.size, 1 << 16))))
        self.entries = u64s(self.entry_buffer)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _put(self, token: i64, count: u32) -> cython.void:
        if token < self.columns.token_count and self.columns.of_token[token] != NO_COLUMN:
            self.entries[self.size] = cython.cast(u64, self.columns.of_token[token]) << 32 | count
            self.size += 1
