"""Runs and ragged arrays: the few NumPy idioms that the rest is written in.

A ragged array is a flat array with `bounds`: run i is `flat[bounds[i]:bounds[i + 1]]`.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Roughs = NDArray[np.float32]
Mask = NDArray[np.bool_]

NO_INTS: Ints = np.zeros(0, np.int32)
NO_FLOATS: Floats = np.zeros(0)


# glibc hands large freed blocks back to the kernel, so each temporary array pays for its page faults anew,
# which can cost more than the arithmetic. Freeing one untouched block raises what counts as large.
np.empty(16 << 20, np.uint8)


def bounds_of(sizes: Ints | Mask | Sequence[int]) -> Ints:
    """Return the bounds of runs that have these sizes."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    bounds[1:] = sizes
    return bounds.cumsum(out=bounds)


def sizes_of(bounds: Ints) -> Ints:
    """Return the sizes of runs that have these bounds."""
    return bounds[1:] - bounds[:-1]


def run_bounds(keys: NDArray[Any], *more_keys: NDArray[Any]) -> Ints:
    """Return the bounds of the runs in which no key changes."""
    is_bound = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_bound[1:-1])
    for other in more_keys:
        is_bound[1:-1] |= other[1:] != other[:-1]
    return is_bound.nonzero()[0]


def run_numbers(bounds: Ints) -> Ints:
    """Return, for each element, the number of the run that it is in."""
    return np.arange(len(bounds) - 1, dtype=np.int32).repeat(sizes_of(bounds))


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return range(start, start + size) for each pair, joined."""
    bounds = bounds_of(sizes)
    indices: Ints = (starts - bounds[:-1]).repeat(sizes)
    indices += np.arange(len(indices))
    return indices


def slices_of_about(bounds: Ints, size: int) -> Iterator[slice]:
    """Cut the runs into consecutive groups of about `size` elements each."""
    cuts = run_bounds(bounds[:-1] // size).tolist()
    return (slice(start, stop) for start, stop in pairwise(cuts))


def sums_by(keys: Ints, values: Floats, size: int = 0) -> Floats:
    """Return the sum of the values for each key from 0 up."""
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def sort_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """Sort keys below 2³¹ stably, and say where each came from. Much quicker than a stable argsort."""
    packed = keys.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(keys))
    packed.sort()
    sorted_keys = (packed >> 32).astype(np.int32)
    packed &= 0xFFFFFFFF
    return sorted_keys, packed


def narrowed(values: Ints) -> Ints:
    """Return values from 0 up in the narrowest of uint8, uint16 and their own type that holds them."""
    if values.itemsize == 1:
        return values
    largest = values.max(initial=0)
    return values.astype(np.min_scalar_type(largest), copy=False) if largest < 2**16 else values


def distinct(values: Ints) -> Ints:
    """Return the sorted distinct values, without the overhead of np.unique."""
    values = np.sort(values)
    return values[run_bounds(values)[:-1]]


def find(haystack: Ints, needles: Ints) -> tuple[Ints, Mask]:
    """Look needles up in a sorted array: where each would be, and whether it is there."""
    places = haystack.searchsorted(needles.astype(haystack.dtype, copy=False))
    if not len(haystack):
        return places, np.zeros(len(needles), bool)
    return places, haystack.take(places, mode="clip") == needles


class _Buffer(np.ndarray[Any, Any]):
    """The memory behind a grown array, with room to spare."""

    used: int


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array padded with zeros to `size`, in amortised constant time per new element.

    The result may share its start with the array given, so only one of them may be changed from then on.
    """
    if size <= len(array):
        return array
    buffer = array.base
    if not (isinstance(buffer, _Buffer) and buffer.used == len(array) and size <= len(buffer)):
        buffer = _Buffer(size + size // 8 + 64, array.dtype)
        buffer[: len(array)] = array
    buffer.used = size
    view: NDArray[Any] = np.ndarray(size, array.dtype, buffer)
    view[len(array) :] = 0
    return view


def extended(array: NDArray[Any], more: ArrayLike) -> NDArray[Any]:
    """Return the array with more elements at its end, on the terms of `grown`."""
    more = np.asarray(more)
    longer = grown(array, len(array) + len(more))
    longer[len(array) :] = more
    return longer
