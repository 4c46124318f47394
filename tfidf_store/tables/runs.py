"""The two shapes in which index data passes to and from the database."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from tfidf_store.arrays import Ints, Mask, bounds_of, ranges, sizes_of


class Runs(NamedTuple):
    """Encoded runs, joined, with the byte bounds between them."""

    data: bytes
    bounds: Ints

    @classmethod
    def join(cls, runs: Sequence[bytes]) -> "Runs":
        return cls(b"".join(runs), np.array([*accumulate(map(len, runs), initial=0)]))

    def at(self, places: Ints) -> "Runs":
        """Return some of the runs."""
        starts = self.bounds[places]
        sizes = self.bounds[1:][places] - starts
        return Runs(
            np.frombuffer(self.data, np.uint8).take(ranges(starts, sizes)).tobytes(), bounds_of(sizes)
        )

    def where(self, is_kept: Mask) -> "Runs":
        """Return some of the runs, which is quicker this way if they are long."""
        sizes = sizes_of(self.bounds)
        return Runs(
            np.frombuffer(self.data, np.uint8)[is_kept.repeat(sizes)].tobytes(), bounds_of(sizes[is_kept])
        )

    def split(self, kind: type[Any] = bytes) -> list[Any]:
        data = kind(self.data)
        return [data[start:stop] for start, stop in pairwise(self.bounds.tolist())]


class Counts(NamedTuple):
    """Runs of ascending keys, each key with a count."""

    keys: Ints
    counts: Ints
    bounds: Ints
