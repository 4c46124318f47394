"""From the tokenizer's stream to positions.

An item of the stream is token × 8, plus 4 if the token is unscored, plus its step from the item before.
Token 0 only moves the position on. A stored position is twice the word's place in the document, plus 1 if the
word continues a compound.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.types import u32, u64
from tfidf_store.kernel.varints import LOW_HALF

TOKEN_SHIFT = cython.declare(u32, 3)
FLAG_BITS = cython.declare(u32, 7)
UNSCORED_BIT = cython.declare(u32, 4)

FIELD_GAP = 64
"""How many places lie between two fields. No proximity may reach this far."""
WIDE_STEP = cython.declare(u64, 2 * FIELD_GAP)


@cython.cfunc
@cython.nogil
def next_position(position: u64, item: u32) -> u64:
    """Return an item's position, given that of the item before it."""
    step: u32 = item & 3
    if step == 0:  # The same place.
        return position
    if step == 3:  # Another field. Millions of them would run out of places, and so stand closer.
        return ((position | 1) + (WIDE_STEP if position < 1 << 30 else 2) + 1) & LOW_HALF
    return ((position | 1) + step) & LOW_HALF
