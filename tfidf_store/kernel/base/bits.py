"""Masks for 64-bit words, and what hash tables mix them with."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.types import u64

ONE = cython.declare(u64, 1)
"""A literal 1 would be shifted as a 32-bit number."""
TOP_BIT = cython.declare(u64, 0x8000000000000000)
LOW_HALF = cython.declare(u64, 0xFFFFFFFF)
ALL_BITS = cython.declare(u64, 0xFFFFFFFFFFFFFFFF)
"""Python's integers do not wrap, so a sum or a product that may overflow is masked with this."""
HASH_FACTOR = cython.declare(u64, 0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio."""


@cython.cfunc
@cython.inline
@cython.nogil
def first_bucket(token: u64, bucket_mask: u64) -> u64:
    """Return where the search for a token begins, in a hash table whose size is a power of two."""
    return (token * 0x61C88647 >> 12) & bucket_mask
