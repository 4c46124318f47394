"""For each row of one matrix, the nearest rows of another, by cosine.

A query's columns are taken from the rarest to the commonest, and their postings are summed in single
precision. The sums only choose which rows get their exact cosine. The long lists at the end are never read
once the query's *tail*, its length over those columns, is too short to lift a row into the best k by itself.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.buffers import f32s, f64s, square_root, u32s, u64s, zeros
from tfidf_store.kernel.base.sorting import sort_between
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f32, p_f64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.scoring.collector import LEAST_TIED
from tfidf_store.kernel.similarity.sparse_rows import SparseRows

SKIPPED_TAIL = cython.declare(f64, 0.8)
"""Reading stops at a tail this share of the k-th cosine. Nearer to 1, too many rows would need measuring."""
PROMISING_SUM = cython.declare(f64, 0.8)
"""A row is measured as soon as its sum is this share of the k-th cosine, which thus rises early."""
COMMON_SHARE = cython.declare(f64, 1 / 128)
"""A column is common if more than this share of the rows hold it."""
SUM_ROUNDING = cython.declare(f64, 2.5e-7)
"""More than one addition can lose in single precision."""
LEAST_WEIGHT = cython.declare(f64, 1e-15)
"""Stands for the weight 0, so that every row which shares a column gets a sum."""
MEASURED = cython.declare(f64, -1e30)
"""The sum of a row that needs no further look."""
FOUND_PER_COPY = cython.declare(i64, 4096)
"""How many found rows gather before the GIL is taken to copy them out."""


@cython.final
@cython.cclass
class InvertedRows:
    """Unit rows by column, for the columns that some queries hold. It never changes, so threads share it."""

    rows: SparseRows
    count: i64
    buffers: list[Array]
    bounds: p_u32
    scales: p_f64
    common_lengths: p_f32
    """Each row's length over the common columns."""
    starts: p_u32
    """Where each column's postings start, and the next one's."""
    posted_rows: p_u32
    posted_weights: p_f32

    def __init__(self, rows: SparseRows, queries: SparseRows) -> None:
        self.rows = rows
        self.count = len(rows.bounds) - 1
        self.bounds = u32s(rows.bounds)
        self.buffers = [zeros("d", self.count), zeros("f", self.count), zeros("I", queries.columns.count + 1)]
        self.scales = f64s(self.buffers[0])
        self.common_lengths = f32s(self.buffers[1])
        self.starts = u32s(self.buffers[2])
        place_buffer = zeros("I", queries.columns.count)
        places: p_u32 = u32s(place_buffer)
        at: i64
        for at in range(queries.size):
            places[queries.entries[at] >> 32] = 1
        for at in range(rows.size):
            self.starts[(rows.entries[at] >> 32) + 1] += places[rows.entries[at] >> 32]
        self.starts[0] = 1  # The place 0 marks a column that no query holds.
        for at in range(queries.columns.count):
            places[at] *= self.starts[at]
            self.starts[at + 1] += self.starts[at]
        self.buffers += [zeros(code, self.starts[queries.columns.count]) for code in "If"]
        self.posted_rows = u32s(self.buffers[3])
        self.posted_weights = f32s(self.buffers[4])
        with cython.nogil:
            for at in range(self.count):
                self._post(at, places)

    @cython.cfunc
    @cython.nogil
    def size_of(self, column: i64) -> i64:
        return self.starts[column + 1] - self.starts[column]

    @cython.cfunc
    @cython.nogil
    def is_common(self, column: i64) -> bint:
        return self.size_of(column) > COMMON_SHARE * self.count

    @cython.cfunc
    @cython.nogil
    def _post(self, row: i64, places: p_u32) -> cython.void:
        self.scales[row] = self.rows.scale_of(self.bounds[row], self.bounds[row + 1])
        square: f64 = 0
        at: i64
        for at in range(self.bounds[row], self.bounds[row + 1]):
            column: i64 = self.rows.entries[at] >> 32
            if places[column]:
                weight: f64 = self.rows.weight_at(at) * self.scales[row]
                self.posted_rows[places[column]] = row
                self.posted_weights[places[column]] = max(weight, LEAST_WEIGHT)
                places[column] += 1
                square += weight * weight * self.is_common(column)
        self.common_lengths[row] = square_root(square)


@cython.final
@cython.cclass
class NearestRows:
    """One thread's search. The queries have the rows' columns, and may have further ones after those."""

    index: InvertedRows
    queries: SparseRows
    bounds: p_u32
    own_rows: p_u32
    """For each query, the row that it must not find, or else the number of rows."""
    k: i64
    least: f64
    threshold: f64
    """What a cosine must reach: the k-th best so far, or `least`."""
    buffers: list[Array]
    factors: p_f64
    """By column, the weight in the query at hand times the idf."""
    sums: p_f32
    met: p_u32
    """The rows that have a sum."""
    order: p_u64
    """The query's entries, each as its number of postings × 2³² + its place."""
    found_rows: p_u32
    found_cosines: p_f64
    first: i64
    size: i64
    """From `first` on, so many of the found rows are the query's best: a heap with the worst on top."""

    def __init__(self, index: InvertedRows, queries: SparseRows, own_rows: Array, k: i64, least: f64) -> None:
        self.index = index
        self.queries = queries
        self.bounds = u32s(queries.bounds)
        self.own_rows = u32s(own_rows)
        self.k = k
        self.least = least * LEAST_TIED
        self.buffers = [zeros("I", k + FOUND_PER_COPY), zeros("d", k + FOUND_PER_COPY), own_rows]
        self.buffers += [zeros("d", queries.columns.count), zeros("Q", queries.columns.count)]
        self.buffers += [zeros("f", index.count + 1), zeros("I", index.count + 1)]
        self.found_rows = u32s(self.buffers[0])
        self.found_cosines = f64s(self.buffers[1])
        self.factors = f64s(self.buffers[3])
        self.order = u64s(self.buffers[4])
        self.sums = f32s(self.buffers[5])
        self.met = u32s(self.buffers[6])

    def find(self, start: i64, stop: i64) -> tuple[Array, Array, Array]:
        """Return how many rows each of some queries finds, those rows, best first, and their cosines."""
        size_buffer, rows, cosines = zeros("I", stop - start), zeros("I", 0), zeros("d", 0)
        sizes: p_u32 = u32s(size_buffer)
        query: i64 = start
        while query < stop and self.k:
            self.first = 0
            with cython.nogil:
                while query < stop and self.first <= FOUND_PER_COPY:
                    self._search(query)
                    sizes[query - start] = self.size
                    self._sort_heap(self.first)
                    self.first += self.size
                    query += 1
            rows += self.buffers[0][: self.first]
            cosines += self.buffers[1][: self.first]
        return size_buffer, rows, cosines

    @cython.cfunc
    @cython.nogil
    def _search(self, query: i64) -> cython.void:
        start: i64 = self.bounds[query]
        count: i64 = self.bounds[query + 1] - start
        scale: f64 = self.queries.scale_of(start, start + count)
        column: i64
        at: i64
        for at in range(start, start + count):
            column = self.queries.entries[at] >> 32
            self.factors[column] = self.queries.weight_at(at) * scale * self.queries.columns.idfs[column]
            self.order[at - start] = cython.cast(u64, self.index.size_of(column)) << 32 | at
        sort_between(self.order, 0, count)

        self.size = 0
        self.threshold = self.least
        self.sums[self.own_rows[query]] = MEASURED
        margin: f64 = SUM_ROUNDING * (count + 4)
        tail: f64 = 1 + margin
        square: f64 = 1
        met_count: i64 = 0
        is_tail_common: bint = False
        for at in range(count):
            column = self.queries.entries[self.order[at] & LOW_HALF] >> 32
            if tail < SKIPPED_TAIL * self.threshold:
                is_tail_common = self.index.is_common(column)
                break
            weight: f64 = self.queries.weight_at(self.order[at] & LOW_HALF) * scale
            met_count = self._add_column(column, max(weight, LEAST_WEIGHT), met_count)
            square -= weight * weight
            tail = square_root(max(square, 0.0)) + margin

        for at in range(met_count):
            row: u32 = self.met[at]
            lacking: f64 = self.threshold - margin - self.sums[row]
            if tail >= lacking and (not is_tail_common or tail * self.index.common_lengths[row] >= lacking):
                self._measure(row)
            self.sums[row] = 0
        self.sums[self.own_rows[query]] = 0
        for at in range(start, start + count):
            self.factors[self.queries.entries[at] >> 32] = 0

    @cython.cfunc
    @cython.nogil
    def _add_column(self, column: i64, weight: f64, met_count: i64) -> i64:
        rows: p_u32 = self.index.posted_rows
        weights: p_f32 = self.index.posted_weights
        sums: p_f32 = self.sums
        met: p_u32 = self.met
        promising: f64 = PROMISING_SUM * self.threshold
        posting: i64
        for posting in range(self.index.starts[column], self.index.starts[column + 1]):
            row: u32 = rows[posting]
            total: f64 = sums[row]
            met[met_count] = row
            met_count += total == 0
            total += weight * weights[posting]
            sums[row] = total
            if total > promising:
                self._measure(row)
                sums[row] = MEASURED
                promising = PROMISING_SUM * self.threshold
        return met_count

    @cython.cfunc
    @cython.nogil
    def _measure(self, row: u32) -> cython.void:
        """Work out a row's exact cosine, and keep the row if it is among the best so far."""
        cosine: f64 = 0
        at: i64
        for at in range(self.index.bounds[row], self.index.bounds[row + 1]):
            entry: u64 = self.index.rows.entries[at]
            cosine += self.factors[entry >> 32] * self.queries.formula.tf_of(entry & LOW_HALF)
        cosine *= self.index.scales[row]
        cosine = cosine if cosine < LEAST_TIED else 1.0
        if cosine < self.threshold:
            return
        if self.size < self.k:
            at = self.size
            self.size += 1
            while at and self._is_worse(row, cosine, self.first + (at - 1 >> 1)):
                self._move(self.first + (at - 1 >> 1), self.first + at)
                at = at - 1 >> 1
            self.found_rows[self.first + at] = row
            self.found_cosines[self.first + at] = cosine
        elif not self._is_worse(row, cosine, self.first):
            self._replace_worst(self.first, self.size, row, cosine)
        if self.size == self.k:
            self.threshold = max(self.least, self.found_cosines[self.first] * LEAST_TIED)

    @cython.cfunc
    @cython.nogil
    def _is_worse(self, row: u32, cosine: f64, place: i64) -> bint:
        """Of two cosines that differ by rounding alone, the later row's is the worse."""
        other: f64 = self.found_cosines[place]
        return cosine < other * LEAST_TIED or (other >= cosine * LEAST_TIED and row > self.found_rows[place])

    @cython.cfunc
    @cython.nogil
    def _move(self, source: i64, target: i64) -> cython.void:
        self.found_rows[target] = self.found_rows[source]
        self.found_cosines[target] = self.found_cosines[source]

    @cython.cfunc
    @cython.nogil
    def _replace_worst(self, first: i64, size: i64, row: u32, cosine: f64) -> cython.void:
        hole: i64 = first
        child: i64 = first + 1
        while child < first + size:
            if child + 1 < first + size:
                child += self._is_worse(self.found_rows[child + 1], self.found_cosines[child + 1], child)
            if self._is_worse(row, cosine, child):
                break
            self._move(child, hole)
            hole = child
            child = 2 * hole - first + 1
        self.found_rows[hole] = row
        self.found_cosines[hole] = cosine

    @cython.cfunc
    @cython.nogil
    def _sort_heap(self, first: i64) -> cython.void:
        """Put the best first, and make ties equal."""
        at: i64
        for at in range(first + self.size - 1, first, -1):
            row: u32 = self.found_rows[at]
            cosine: f64 = self.found_cosines[at]
            self._move(first, at)
            self._replace_worst(first, at - first, row, cosine)
        for at in range(first + 1, first + self.size):
            if self.found_cosines[at] >= self.found_cosines[at - 1] * LEAST_TIED:
                self.found_cosines[at] = self.found_cosines[at - 1]
