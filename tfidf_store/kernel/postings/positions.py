"""From the tokenizer's stream to positions.

An item of the stream is token × 8, plus 4 if the token is unscored, plus its step from the item before.
Token 0 only moves the position on. A stored position is twice the word's place in the document, plus 1 if the
word continues a compound.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import LOW_HALF
from tfidf_store.kernel.base.types import u32, u64

TOKEN_SHIFT = cython.declare(u32, 3)
FLAG_BITS = cython.declare(u32, 7)
UNSCORED_BIT = cython.declare(u32, 4)
STEP_BITS = cython.declare(u32, 3)

STEP_SAME = cython.declare(u32, 0)  # Another token of the same word.
STEP_NEXT = cython.declare(u32, 1)  # The next word.
STEP_JOINED = cython.declare(u32, 2)  # The next word of a compound.
STEP_APART = cython.declare(u32, 3)  # The first word of another field.

FIELD_GAP = 64
"""How many places lie between two fields. No proximity may reach this far."""
WIDE_STEP = cython.declare(u64, 2 * FIELD_GAP)


@cython.cfunc
@cython.nogil
def next_position(position: u64, item: u32) -> u64:
    """Return an item's position, given that of the item before it."""
    step: u32 = item & STEP_BITS
    if step == STEP_SAME:
        return position
    if step == STEP_APART:  # Millions of fields would run out of places, so the later ones stand closer.
        return ((position | 1) + (WIDE_STEP if position < 1 << 30 else 2) + 1) & LOW_HALF
    return ((position | 1) + step) & LOW_HALF
