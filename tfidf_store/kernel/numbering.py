"""Between a tokenizer's own token numbers and the store's. `numbers` maps them, with 0 for none."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.buffers import bit_width, u32s, zeros
from tfidf_store.kernel.positions import TOKEN_SHIFT
from tfidf_store.kernel.types import Array, i64, p_u32, u32, u64
from tfidf_store.kernel.varints import Output

FLAG_BITS = cython.declare(u32, 7)


def renumber(stream: Array, numbers: Array) -> None:
    """Put the store's numbers in a stream. `numbers` must cover all its tokens."""
    items: p_u32 = u32s(stream)
    number_of: p_u32 = u32s(numbers)
    count: i64 = len(stream)
    i: i64
    with cython.nogil:
        for i in range(count):
            items[i] = number_of[items[i] >> TOKEN_SHIFT] << TOKEN_SHIFT | items[i] & FLAG_BITS


def unnumbered_tokens(stream: Array, numbers: Array) -> set[int]:
    """Return those of a stream's tokens that `numbers` covers, and has no number for."""
    items: p_u32 = u32s(stream)
    number_of: p_u32 = u32s(numbers)
    token_count: i64 = len(numbers)
    found = set()
    i: i64
    for i in range(len(stream)):
        token: u32 = items[i] >> TOKEN_SHIFT
        if 0 < token < token_count and not number_of[token]:
            found.add(token)
    return found


def forget_free_numbers(numbers: Array, dfs: Array) -> list[int]:
    """Take away the numbers that no document holds any more, and return whose they were."""
    number_of: p_u32 = u32s(numbers)
    values: p_u32 = u32s(dfs)
    token_count: i64 = len(dfs)
    forgotten = []
    token: i64
    for token in range(len(numbers)):
        if number_of[token] and (number_of[token] >= token_count or not values[number_of[token]]):
            number_of[token] = 0
            forgotten.append(token)
    return forgotten


def distinct_as_json(values: Array, shift: u32) -> str:
    """Return an array's distinct values but 0 as JSON, each without its lowest `shift` bits."""
    items: p_u32 = u32s(values)
    bucket_buffer = zeros("I", 2 << bit_width(len(values)))
    buckets: p_u32 = u32s(bucket_buffer)
    mask: u64 = len(bucket_buffer) - 1
    text: Output = Output(11 * len(values) + 2)
    i: i64
    for i in range(len(values)):
        token: u64 = items[i] >> shift
        bucket: u64 = (token * 0x61C88647 >> 12) & mask
        while buckets[bucket] and buckets[bucket] != token:
            bucket = (bucket + 1) & mask
        if buckets[bucket] != token:
            buckets[bucket] = token
            _write_decimal(text, token)
    return f"[{text.part(1, text.size).decode()}]"


@cython.cfunc
@cython.nogil
def _write_decimal(text: Output, number: u64) -> cython.void:
    """Write a comma, and then a number's digits."""
    text.data[text.size] = 44
    digits: i64 = 1
    bound: u64 = 10
    while number >= bound:
        digits += 1
        bound *= 10
    place: i64
    for place in range(digits, 0, -1):
        text.data[text.size + place] = 48 + number % 10
        number //= 10
    text.size += digits + 1
