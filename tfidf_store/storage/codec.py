"""The byte format of postings, positions and vectors.

A number is written in groups of 7 bits, highest first, one group to a byte. Every byte but its last has the
top bit set. A run is numbers one after another, so runs can be joined and decoded in one go.

    positions   position, position, ...
    postings    gap, count, gap, count, ...   the gaps add up to slots, from the segment's start
    vector      gap, count, gap, count, ...   the gaps add up to token numbers, from 0
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_store.arrays import Ints, sizes_of
from tfidf_store.errors import CorruptStoreError

_MAX_BYTES = 5


class Runs(NamedTuple):
    """Encoded runs, joined, with the byte bounds between them."""

    data: bytes
    bounds: Ints

    @classmethod
    def join(cls, runs: Sequence[bytes]) -> "Runs":
        return cls(b"".join(runs), np.array([*accumulate(map(len, runs), initial=0)]))

    def split(self) -> list[bytes]:
        data = self.data
        return [data[start:stop] for start, stop in pairwise(self.bounds.tolist())]


class Counts(NamedTuple):
    """Runs of ascending keys, each key with a count."""

    keys: Ints
    counts: Ints
    bounds: Ints


def encode(numbers: Ints, bounds: Ints) -> Runs:
    """Encode runs of numbers below 2³¹."""
    sizes = np.ones(len(numbers), np.uint8)
    largest = int(numbers.max(initial=0))
    for bits in range(7, largest.bit_length(), 7):
        sizes += numbers >= 1 << bits
    ends = np.zeros(len(numbers) + 1, np.int64)
    sizes.cumsum(dtype=np.int64, out=ends[1:])

    padded = np.empty(ends[-1] + 1, np.uint8)  # One byte ahead, so that each end is its last byte's place.
    places = ends[1:]
    padded[places] = numbers.astype(np.uint8) & 127
    while len(longer := (numbers > 127).nonzero()[0]):
        numbers, places = numbers[longer] >> 7, places[longer] - 1
        padded[places] = numbers.astype(np.uint8) | 128
    return Runs(padded[1:].tobytes(), ends[bounds])


def decode(runs: Runs) -> tuple[Ints, Ints]:
    """Return the numbers, and the bounds of the runs among them."""
    data = np.frombuffer(runs.data, np.uint8)
    is_last = data < 128
    leading = (~is_last).nonzero()[0]
    if not len(leading):
        return data.astype(np.int32), runs.bounds
    if not is_last[-1]:
        raise CorruptStoreError("a number is cut short")

    numbers = data[is_last].astype(np.int32)
    owners = leading - np.arange(len(leading))
    bits = (data[leading].astype(np.int32) - 128) << 7
    for distance in range(1, _MAX_BYTES):
        has_more = (owners[distance:] == owners[:-distance]).nonzero()[0]
        if not len(has_more):
            break
        if distance == _MAX_BYTES - 1 or bits[has_more].max() >> 24:
            raise CorruptStoreError("a number is too large")
        bits[has_more] <<= 7
    np.add.at(numbers, owners, bits)
    return numbers, runs.bounds - leading.searchsorted(runs.bounds)


def encode_counts(counted: Counts, origins: Ints | int = 0) -> Runs:
    """Encode runs of keys and counts. Each run's first gap is measured from its origin."""
    keys, counts, bounds = counted
    pairs = np.empty((len(keys), 2), np.int32)
    pairs[1:, 0] = keys[1:] - keys[:-1]
    pairs[:, 1] = counts
    is_filled = sizes_of(bounds) > 0
    firsts = bounds[:-1][is_filled]
    pairs[firsts, 0] = keys[firsts] - (origins if isinstance(origins, int) else origins[is_filled])
    return encode(pairs.ravel(), 2 * bounds)


def decode_counts(runs: Runs, limit: int, origins: Ints | int = 0) -> Counts:
    """Return what `encode_counts` was given. Every key must lie below the limit."""
    numbers, bounds = decode(runs)
    if len(numbers) % 2:
        raise CorruptStoreError("a key has no count")
    bounds = bounds >> 1
    totals = np.zeros(len(numbers) // 2 + 1, np.int64)
    numbers[::2].cumsum(dtype=np.int64, out=totals[1:])
    keys = (origins - totals[bounds[:-1]]).repeat(sizes_of(bounds))
    keys += totals[1:]
    counts = numbers[1::2]
    if len(keys) and (keys.max() >= limit or not counts.min()):
        raise CorruptStoreError("a key or a count is out of range")
    return Counts(keys.astype(np.int32), counts, bounds)
