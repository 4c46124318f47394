"""Shell's sort of 64-bit items. It needs no room, and a long one can be interrupted between its passes."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u64s
from tfidf_store.kernel.base.types import Array, i64, p_u64, u64


@cython.cfunc
@cython.nogil
def smaller_gap(gap: i64) -> i64:
    return (gap * 3 >> 3) | 1 if gap > 1 else 0


@cython.cfunc
@cython.nogil
def insert_across(items: p_u64, start: i64, stop: i64, gap: i64) -> cython.void:
    """Put in order the items that are a multiple of the gap apart."""
    at: i64
    for at in range(start + gap, stop):
        item: u64 = items[at]
        hole: i64 = at
        while hole - gap >= start and items[hole - gap] > item:
            items[hole] = items[hole - gap]
            hole -= gap
        items[hole] = item


@cython.cfunc
@cython.nogil
def sort_between(items: p_u64, start: i64, stop: i64) -> cython.void:
    gap: i64 = smaller_gap(stop - start) if stop - start > 48 else 1
    while gap:
        insert_across(items, start, stop, gap)
        gap = smaller_gap(gap)


def sort_further(items: Array, gap: i64) -> int:
    """Make one pass. Begin with the number of items, and go on with the gap returned until it is 0."""
    gap = smaller_gap(gap)
    if gap:
        insert_across(u64s(items), 0, len(items), gap)
    return gap
