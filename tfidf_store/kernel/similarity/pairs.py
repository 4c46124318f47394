"""Every pair of rows whose cosine reaches a threshold, by prefix filtering.

Columns go from the rarest token to the commonest. A unit row's *tail* at an entry is its length from there
on. Two rows share nothing before their first common column, so their cosine is at most the product of their
tails at it. So only a row's *prefix*, where its tail still reaches the threshold, is indexed and looked up.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF, ONE
from tfidf_store.kernel.base.buffers import f32s, f64s, square_root, u32s, u64s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.sorting import sort_between
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f32, p_f64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.similarity.sparse_rows import SparseRows

BOUND_MARGIN = cython.declare(f64, 1e-6)
"""More than a bound can lose by rounding, to single precision too."""
TESTED_ENTRIES = cython.declare(i64, 12)
"""How many of a row's next entries are tested against another row's signature."""


@cython.final
@cython.cclass
class PairFinder:
    """Compares each row with those before it, from the shortest row up. Exact copies are set aside first."""

    rows: SparseRows
    bounds: p_u32
    least: f64
    least_bound: f64
    buffers: list[Array]
    originals = cython.declare(Array, visibility="readonly")
    """For each row that has been prepared, the first one with the same entries."""
    buckets: p_u32
    bucket_mask: u64
    queue = cython.declare(Array, visibility="readonly")
    """The rows to compare, each as its size × 2³² + its number."""
    scales: p_f64
    prefix_sizes: p_u32
    starts: p_u32
    stops: p_u32
    """Where each column's postings start, and where they stop so far."""
    posted_rows: p_u32
    posted_weights: p_f32
    """For each posting, its weight and the tail after it."""
    posted_signatures: p_u64
    """A bit for each of the row's columns, modulo 64. A bit that is not set proves a column absent."""
    dense: p_f64
    """The weights of the row at hand, by column."""
    compared_with: p_u32
    close: IntBuffer
    firsts = cython.declare(Array, visibility="readonly")
    seconds = cython.declare(Array, visibility="readonly")
    cosines = cython.declare(Array, visibility="readonly")
    work: i64

    def __init__(self, rows: SparseRows, least: f64) -> None:
        row_count = len(rows.bounds) - 1
        self.rows = rows
        self.bounds = u32s(rows.bounds)
        self.least = least
        self.least_bound = max(least - BOUND_MARGIN, 0.0)
        self.buffers = []
        self.bucket_mask = (2 << row_count.bit_length()) - 1
        self.buckets = u32s(self._buffer("I", self.bucket_mask + 1))
        self.scales = f64s(self._buffer("d", row_count))
        self.prefix_sizes = u32s(self._buffer("I", row_count))
        self.compared_with = u32s(self._buffer("I", row_count))
        self.starts = u32s(self._buffer("I", rows.columns.count))
        self.stops = u32s(self._buffer("I", rows.columns.count))
        self.dense = f64s(self._buffer("d", rows.columns.count))
        self.close = IntBuffer()
        self.originals, self.queue = zeros("I", 0), zeros("Q", 0)
        self.firsts, self.seconds, self.cosines = zeros("I", 0), zeros("I", 0), zeros("d", 0)

    def prepare(self, most_work: i64) -> bool:
        """Sort and measure some more rows. Return whether any are left."""
        row: i64 = len(self.originals)
        first_entry: i64 = self.bounds[row]
        while row < len(self.rows.bounds) - 1:
            start: i64 = self.bounds[row]
            stop: i64 = self.bounds[row + 1]
            if start - first_entry > most_work:
                return True
            sort_between(self.rows.entries, start, stop)
            self.scales[row] = self.rows.scale_of(start, stop)
            original: i64 = self._original_of(row) if self.scales[row] else row
            self.originals.append(original)
            if original == row and self.scales[row]:
                self.queue.append((stop - start) << 32 | row)
                self._count_prefix(row)
            row += 1
        self._make_room_for_postings()
        return False

    def compare(self, done: i64, most_work: i64) -> int:
        """Go on through the queue from one place, and return the place that was reached."""
        queue: p_u64 = u64s(self.queue)
        self.work = 0
        while done < len(self.queue) and self.work <= most_work:
            row: i64 = queue[done] & LOW_HALF
            with cython.nogil:
                self._spread(row, self.scales[row])
                self._look_up_prefix(row)
            self.close.verify()
            i: i64
            for i in range(self.close.size):
                self.firsts.append(self.close.items[i])
                self.seconds.append(row)
                self.cosines.append(min(self._cosine_with(self.close.items[i]), 1.0))
            self.close.size = 0
            self._spread(row, 0)
            done += 1
        return done

    @cython.cfunc
    def _buffer(self, code: str, count: i64) -> Array:
        self.buffers.append(zeros(code, count))
        return self.buffers[len(self.buffers) - 1]

    @cython.cfunc
    @cython.nogil
    def _original_of(self, row: i64) -> i64:
        mixed: u64 = 0
        at: i64
        for at in range(self.bounds[row], self.bounds[row + 1]):
            entry: u64 = self.rows.entries[at]
            mixed = ((mixed ^ entry >> 32) * 0x61C88647 + (entry & LOW_HALF)) >> 7 & LOW_HALF
        bucket: u64 = mixed & self.bucket_mask
        while self.buckets[bucket] and not self._are_same(self.buckets[bucket] - 1, row):
            bucket = (bucket + 1) & self.bucket_mask
        if not self.buckets[bucket]:
            self.buckets[bucket] = row + 1
        return self.buckets[bucket] - 1

    @cython.cfunc
    @cython.nogil
    def _are_same(self, row: i64, other: i64) -> bint:
        at: i64 = self.bounds[row]
        other_at: i64 = self.bounds[other]
        stop: i64 = self.bounds[row + 1]
        if self.bounds[row + 1] - self.bounds[row] != self.bounds[other + 1] - self.bounds[other]:
            return False
        while at < stop and self.rows.entries[at] == self.rows.entries[other_at]:
            at += 1
            other_at += 1
        return at == stop

    @cython.cfunc
    @cython.nogil
    def _count_prefix(self, row: i64) -> cython.void:
        square: f64 = 1
        at: i64
        for at in range(self.bounds[row], self.bounds[row + 1]):
            self.prefix_sizes[row] += 1
            self.stops[self.rows.entries[at] >> 32] += 1
            weight: f64 = self.rows.weight_at(at) * self.scales[row]
            square -= weight * weight
            if square_root(max(square, 0.0)) < self.least_bound:
                break

    @cython.cfunc
    def _make_room_for_postings(self) -> None:
        total: i64 = 0
        column: i64
        for column in range(self.rows.columns.count):
            self.starts[column] = total
            total += self.stops[column]
            self.stops[column] = self.starts[column]
        self.posted_rows = u32s(self._buffer("I", total))
        self.posted_weights = f32s(self._buffer("f", 2 * total))
        self.posted_signatures = u64s(self._buffer("Q", total))

    @cython.cfunc
    @cython.nogil
    def _spread(self, row: i64, scale: f64) -> cython.void:
        at: i64
        for at in range(self.bounds[row], self.bounds[row + 1]):
            self.dense[self.rows.entries[at] >> 32] = self.rows.weight_at(at) * scale
        self.work += 4 * (self.bounds[row + 1] - self.bounds[row])

    @cython.cfunc
    @cython.nogil
    def _look_up_prefix(self, row: i64) -> cython.void:
        """Note the earlier rows that are close to the row at hand, and post its own prefix."""
        square: f64 = 1
        signature: u64 = 0
        at: i64
        for at in range(self.bounds[row], self.bounds[row + 1]):
            signature |= ONE << (self.rows.entries[at] >> 32 & 63)
        for at in range(self.bounds[row], self.bounds[row] + self.prefix_sizes[row]):
            column: i64 = self.rows.entries[at] >> 32
            weight: f64 = self.dense[column]
            square -= weight * weight
            tail: f64 = square_root(max(square, 0.0))
            self._scan(row, at, weight, tail)
            posting: i64 = self.stops[column]
            self.stops[column] += 1
            self.posted_rows[posting] = row
            self.posted_weights[2 * posting] = weight
            self.posted_weights[2 * posting + 1] = tail
            self.posted_signatures[posting] = signature

    @cython.cfunc
    @cython.nogil
    def _scan(self, row: i64, at: i64, weight: f64, tail: f64) -> cython.void:
        column: i64 = self.rows.entries[at] >> 32
        tested_stop: i64 = min(at + 1 + TESTED_ENTRIES, self.bounds[row + 1])
        posted: p_f32 = self.posted_weights
        posting: i64
        for posting in range(self.starts[column], self.stops[column]):
            lacking: f64 = self.least_bound - weight * posted[2 * posting]
            other_tail: f64 = posted[2 * posting + 1]
            if tail * other_tail < lacking:
                continue
            square: f64 = tail * tail - self._absent_square(
                at + 1, tested_stop, self.posted_signatures[posting]
            )
            other: u32 = self.posted_rows[posting]
            if lacking > 0 and (square + BOUND_MARGIN) * other_tail * other_tail < lacking * lacking:
                continue
            if self.compared_with[other] != row + 1:
                self.compared_with[other] = row + 1
                if self._cosine_with(other) >= self.least:
                    self.close.push(other)
        self.work += 4 * (self.stops[column] - self.starts[column])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _absent_square(self, start: i64, stop: i64, signature: u64) -> f64:
        """Return the squared length of those among some entries that a signature rules out."""
        square: f64 = 0
        at: i64
        for at in range(start, stop):
            column: u64 = self.rows.entries[at] >> 32
            square += (
                self.dense[column]
                * self.dense[column]
                * (1 - cython.cast(i64, signature >> (column & 63) & 1))
            )
        return square

    @cython.cfunc
    @cython.nogil
    def _cosine_with(self, other: i64) -> f64:
        """Return a row's cosine with the row at hand, or 0 as soon as it cannot reach the threshold."""
        scale: f64 = self.scales[other]
        cosine: f64 = 0
        square: f64 = 1 + BOUND_MARGIN
        self.work += 32
        at: i64
        for at in range(self.bounds[other], self.bounds[other + 1]):
            weight: f64 = self.rows.weight_at(at) * scale
            cosine += weight * self.dense[self.rows.entries[at] >> 32]
            square -= weight * weight
            lacking: f64 = self.least_bound - cosine
            self.work += 2
            if lacking > 0 and lacking * lacking > square:
                return 0
        return cosine


def connected_rows(firsts: Array, seconds: Array, row_count: i64) -> Array:
    """Return, for each row, the lowest one that a chain of pairs leads to."""
    leader_buffer = zeros("I", row_count)
    leaders: p_u32 = u32s(leader_buffer)
    first_of: p_u32 = u32s(firsts)
    second_of: p_u32 = u32s(seconds)
    i: i64
    for i in range(row_count):
        leaders[i] = i
    for i in range(len(firsts)):
        first: u32 = _leader_of(leaders, first_of[i])
        second: u32 = _leader_of(leaders, second_of[i])
        leaders[max(first, second)] = min(first, second)
    for i in range(row_count):
        leaders[i] = leaders[leaders[i]]
    return leader_buffer


@cython.cfunc
@cython.nogil
def _leader_of(leaders: p_u32, row: u32) -> u32:
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row
