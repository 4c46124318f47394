"""A list of numbers that a loop without the GIL can append to."""

from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s, zeros
from tfidf_store.kernel.base.types import bint, i64, p_u32, u32


@cython.final
@cython.cclass
class IntBuffer:
    """The GIL is taken only to double the room. If memory runs out, items are dropped and `verify` raises."""

    buffer: object
    items: p_u32
    size: i64
    capacity: i64
    has_failed: bint

    def __init__(self) -> None:
        self.size = 0
        self.capacity = 64
        self.has_failed = False
        self.buffer = zeros("I", self.capacity)
        self.items = u32s(self.buffer)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def push(self, item: u32) -> cython.void:
        if self.size < self.capacity or self.grow():
            self.items[self.size] = item
            self.size += 1

    @cython.cfunc
    @cython.nogil
    def reserve(self, count: i64) -> bint:
        """Make room for so many more items, and tell whether that worked."""
        while self.size + count > self.capacity:
            if not self.grow():
                return False
        return True

    @cython.cfunc
    @cython.nogil
    def grow(self) -> bint:
        if not self.has_failed:
            with cython.gil:
                try:
                    self.buffer *= 2  # type: ignore[operator]
                    self.items = u32s(self.buffer)
                    self.capacity *= 2
                except MemoryError:
                    self.has_failed = True
        return not self.has_failed

    @cython.cfunc
    @cython.nogil
    def drop_first(self, count: i64) -> cython.void:
        index: i64
        self.size -= count
        for index in range(self.size):
            self.items[index] = self.items[count + index]

    @cython.cfunc
    def verify(self) -> cython.void:
        if self.has_failed:
            raise MemoryError

    @cython.cfunc
    def move_to(self, target: Any) -> cython.void:
        """Append the items to an array, and forget them."""
        self.verify()
        target.frombytes(memoryview(self.buffer)[: self.size].cast("B"))  # type: ignore[arg-type]
        self.size = 0
