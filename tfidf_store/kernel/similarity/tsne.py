"""Places the nodes of a graph in the plane by t-SNE: neighbours attract, and all nodes repel."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, u32s, zeros
from tfidf_store.kernel.base.types import Array, f64, i64, p_f64, p_u32

GRAVITY = cython.declare(f64, 0.002)
"""A pull towards the centre, which keeps a node without neighbours from drifting far off."""


@cython.final
@cython.cclass
class Tsne:
    """Positions, speeds and forces each hold an x and a y for every node."""

    count: i64
    nearest: i64
    buffers: tuple[Array, ...]
    neighbours: p_u32
    strengths: p_f64
    positions: p_f64
    speeds: p_f64
    forces: p_f64

    def __init__(self, positions: Array, neighbours: Array, strengths: Array) -> None:
        """Take the array of positions to move, and a graph as `Neighbourhood.graph` gives it."""
        self.count = len(positions) // 2
        self.nearest = len(neighbours) // max(self.count, 1)
        self.buffers = (
            positions,
            neighbours,
            strengths,
            zeros("d", 2 * self.count),
            zeros("d", 2 * self.count),
        )
        self.positions = f64s(positions)
        self.neighbours = u32s(neighbours)
        self.strengths = f64s(strengths)
        self.speeds = f64s(self.buffers[3])
        self.forces = f64s(self.buffers[4])

    def step(self, attraction: f64, rate: f64, momentum: f64) -> None:
        at: i64
        with cython.nogil:
            closeness: f64 = self._repel()
            for at in range(2 * self.count):
                self.forces[at] *= self.count / closeness if closeness else 0.0
                self.forces[at] -= GRAVITY * self.positions[at]
            self._attract(attraction / 2)
            for at in range(2 * self.count):
                self.speeds[at] = momentum * self.speeds[at] + rate * self.forces[at]
                self.positions[at] += self.speeds[at]
                self.forces[at] = 0

    @cython.cfunc
    @cython.nogil
    def _repel(self) -> f64:
        """Return the sum of the closeness of every node to every other."""
        positions: p_f64 = self.positions
        forces: p_f64 = self.forces
        total: f64 = 0
        node: i64
        other: i64
        for node in range(self.count):
            x_force: f64 = 0
            y_force: f64 = 0
            for other in range(node):
                dx: f64 = positions[2 * node] - positions[2 * other]
                dy: f64 = positions[2 * node + 1] - positions[2 * other + 1]
                closeness: f64 = 1 / (1 + dx * dx + dy * dy)
                total += 2 * closeness
                x_force += closeness * closeness * dx
                y_force += closeness * closeness * dy
                forces[2 * other] -= closeness * closeness * dx
                forces[2 * other + 1] -= closeness * closeness * dy
            forces[2 * node] += x_force
            forces[2 * node + 1] += y_force
        return total

    @cython.cfunc
    @cython.nogil
    def _attract(self, attraction: f64) -> cython.void:
        at: i64
        for at in range(self.count * self.nearest):
            node: i64 = at // self.nearest
            other: i64 = self.neighbours[at]
            dx: f64 = self.positions[2 * other] - self.positions[2 * node]
            dy: f64 = self.positions[2 * other + 1] - self.positions[2 * node + 1]
            pull: f64 = attraction * self.strengths[at] / (1 + dx * dx + dy * dy)
            self.forces[2 * node] += pull * dx
            self.forces[2 * node + 1] += pull * dy
            self.forces[2 * other] -= pull * dx
            self.forces[2 * other + 1] -= pull * dy
