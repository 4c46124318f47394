"""A few documents as unit vectors: their weighted sum, and how near each is to each."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import first_bucket
from tfidf_store.kernel.base.buffers import f64s, square_root, u32s, zeros
from tfidf_store.kernel.base.types import Array, f64, i64, p_f64, p_u32, u32, u64
from tfidf_store.kernel.indexer.log_index import Recent
from tfidf_store.kernel.scoring.formulas import Formula


@cython.final
@cython.cclass
class Neighbourhood:
    """The vectors' entries, joined. Those of one token are chained. A link is an entry plus 1, or 0."""

    count: i64
    size: i64
    buffers: list[Array]
    tokens: p_u32
    owners: p_u32
    weights: p_f64
    earlier: p_u32
    """For each entry, a link to the same token's entry before."""
    buckets: p_u32
    """A hash table of links to each token's last entry."""
    bucket_mask: u64

    def __init__(self, vectors: list[tuple[Array, Array]], formula: Formula, recent: Recent) -> None:
        most = sum([len(vector[0]) for vector in vectors])
        self.count = self.size = 0
        self.bucket_mask = (2 << most.bit_length()) - 1
        self.buffers = [zeros("I", most), zeros("I", most), zeros("d", most), zeros("I", most)]
        self.buffers.append(zeros("I", self.bucket_mask + 1))
        self.tokens = u32s(self.buffers[0])
        self.owners = u32s(self.buffers[1])
        self.weights = f64s(self.buffers[2])
        self.earlier = u32s(self.buffers[3])
        self.buckets = u32s(self.buffers[4])
        for tokens, counts in vectors:
            self._add(u32s(tokens), u32s(counts), min(len(tokens), len(counts)), formula, recent)

    def weighted_sum(self, factors: list[float]) -> list[tuple[float, int]]:
        """Return each token's weight in the sum of the vectors, each times its factor, and the token."""
        totals = []
        bucket: u64
        for bucket in range(self.bucket_mask + 1):
            link: u32 = self.buckets[bucket]
            total: f64 = 0
            while link:
                factor: f64 = factors[self.owners[link - 1]]
                total += factor * self.weights[link - 1]
                link = self.earlier[link - 1]
            if total > 0:
                totals.append((total, self.tokens[self.buckets[bucket] - 1]))
        return totals

    def graph(self, nearest: i64) -> tuple[Array, Array]:
        """Return so many neighbours for each vector, and their squared cosines, scaled to sum to 1 or 0."""
        table = zeros("d", self.count * self.count)
        neighbour_buffer = zeros("I", self.count * nearest)
        strength_buffer = zeros("d", self.count * nearest)
        cosines: p_f64 = f64s(table)
        neighbours: p_u32 = u32s(neighbour_buffer)
        strengths: p_f64 = f64s(strength_buffer)
        row: i64
        at: i64
        with cython.nogil:
            self._measure(cosines)
            for row in range(self.count):
                self._link(row, cosines, nearest, neighbours, strengths)
                total: f64 = 0
                for at in range(row * nearest, (row + 1) * nearest):
                    total += strengths[at]
                for at in range(row * nearest, (row + 1) * nearest):
                    strengths[at] = strengths[at] / total if total else 0.0
        return neighbour_buffer, strength_buffer

    def smoothed(self, scores: Array, nearest: i64, share: f64, rounds: i64) -> Array:
        """Return the scores after each has, again and again, taken a share from its nearest neighbours'."""
        graph = self.graph(nearest)
        neighbours: p_u32 = u32s(graph[0])
        strengths: p_f64 = f64s(graph[1])
        own: p_f64 = f64s(scores)
        current = scores
        row: i64
        at: i64
        for _ in range(rounds):
            following = zeros("d", self.count)
            before: p_f64 = f64s(current)
            after: p_f64 = f64s(following)
            for row in range(self.count):
                after[row] = own[row]
                for at in range(row * nearest, (row + 1) * nearest):
                    after[row] += share * strengths[at] * (before[neighbours[at]] - own[row])
            current = following
        return current

    @cython.cfunc
    @cython.nogil
    def _measure(self, cosines: p_f64) -> cython.void:
        """Fill the square table of the vectors' cosines, but for its diagonal."""
        at: i64
        row: i64
        column: i64
        for at in range(self.size):
            row = self.owners[at] * self.count
            weight: f64 = self.weights[at]
            link: u32 = self.earlier[at]
            while link:
                cosines[row + self.owners[link - 1]] += weight * self.weights[link - 1]
                link = self.earlier[link - 1]
        for row in range(self.count):
            for column in range(row):
                cosines[column * self.count + row] = cosines[row * self.count + column]

    @cython.cfunc
    @cython.nogil
    def _link(self, row: i64, cosines: p_f64, nearest: i64, others: p_u32, strengths: p_f64) -> cython.void:
        """Keep a row's nearest others in order, each with its squared cosine. Of equals, the first wins."""
        first: i64 = row * nearest
        other: i64
        for other in range(self.count):
            strength: f64 = cosines[row * self.count + other] * cosines[row * self.count + other]
            hole: i64 = first + nearest
            while hole > first and strength > strengths[hole - 1] * (1 + 1e-9):
                hole -= 1
                if hole + 1 < first + nearest:
                    others[hole + 1] = others[hole]
                    strengths[hole + 1] = strengths[hole]
                others[hole] = other
                strengths[hole] = strength

    @cython.cfunc
    def _add(self, tokens: p_u32, counts: p_u32, size: i64, formula: Formula, recent: Recent) -> None:
        first: i64 = self.size
        square: f64 = 0
        at: i64
        for at in range(size):
            weight: f64 = formula.tf_of(counts[at]) * formula.idf_of(recent.marked_df(tokens[at]))
            if weight > 0:
                square += weight * weight
                self._chain(tokens[at], weight)
        for at in range(first, self.size):
            self.weights[at] /= square_root(square)
        self.count += 1

    @cython.cfunc
    @cython.nogil
    def _chain(self, token: u32, weight: f64) -> cython.void:
        bucket: u64 = first_bucket(token, self.bucket_mask)
        while self.buckets[bucket] and self.tokens[self.buckets[bucket] - 1] != token:
            bucket = (bucket + 1) & self.bucket_mask
        self.tokens[self.size] = token
        self.owners[self.size] = self.count
        self.weights[self.size] = weight
        self.earlier[self.size] = self.buckets[bucket]
        self.size += 1
        self.buckets[bucket] = self.size
