"""Numbers in as few bytes as they need.

A number is written in groups of 7 bits, highest first, one group to a byte. Every byte but its last has the
top bit set.
"""

import numpy as np

from tfidf_store.arrays import Ints
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.runs import Runs

_MAX_BYTES = 5


def encode(numbers: Ints, bounds: Ints) -> Runs:
    """Encode runs of numbers below 2³¹."""
    ends = np.ones(len(numbers) + 1, np.intp)
    ends[0] = 0
    groups = []  # The numbers that have a second group, then those that have a third, and so on.
    longer = (numbers > 127).nonzero()[0]
    rest = numbers[longer] >> 7
    while len(longer):
        groups.append((longer, rest))
        ends[1:][longer] = len(groups) + 1
        more = (rest > 127).nonzero()[0]
        longer, rest = longer[more], rest[more] >> 7
    ends.cumsum(out=ends)

    padded = np.empty(ends[-1] + 1, np.uint8)  # One byte ahead, so that each end is its last byte's place.
    padded[ends[1:]] = numbers.astype(np.uint8) & 127
    for distance, (longer, rest) in enumerate(groups, 1):
        padded[ends[1:][longer] - distance] = rest.astype(np.uint8) | 128
    return Runs(padded[1:].tobytes(), ends[bounds])


def ends(data: bytes) -> Ints:
    """Return where each number's last byte is."""
    return (np.frombuffer(data, np.uint8) < 128).nonzero()[0]


def decode(runs: Runs) -> tuple[Ints, Ints]:
    """Return the numbers, and the bounds of the runs among them."""
    data = np.frombuffer(runs.data, np.uint8)
    if runs.data.isascii():
        return data.astype(np.int32), runs.bounds
    if runs.data[-1] > 127:
        raise CorruptStoreError("a number is cut short")

    is_leading = data > 127
    leading = is_leading.nonzero()[0]
    numbers = data[(~is_leading).nonzero()[0]].astype(np.int32)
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
