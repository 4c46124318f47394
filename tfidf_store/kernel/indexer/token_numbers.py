"""Token numbers: from a tokenizer's own to the store's, and to and from the log's JSON.

`numbers` has the store's number for each of the tokenizer's, or 0 for none.
"""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import first_bucket
from tfidf_store.kernel.base.buffers import bit_width, u8s, u32s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u8, p_u32, u32, u64
from tfidf_store.kernel.base.varints import Output
from tfidf_store.kernel.postings.positions import FLAG_BITS, TOKEN_SHIFT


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


def highest_token(stream: Array) -> int:
    items: p_u32 = u32s(stream)
    highest: u32 = 0
    i: i64
    for i in range(len(stream)):
        highest = max(highest, items[i])
    return highest >> TOKEN_SHIFT


def distinct_tokens(stream: Array) -> Array:
    """Return a stream's tokens, each once."""
    items: p_u32 = u32s(stream)
    bucket_buffer = zeros("I", 2 << bit_width(len(stream)))
    buckets: p_u32 = u32s(bucket_buffer)
    mask: u64 = len(bucket_buffer) - 1
    token_buffer = zeros("I", len(stream))
    tokens: p_u32 = u32s(token_buffer)
    count: i64 = 0
    i: i64
    for i in range(len(stream)):
        token: u64 = items[i] >> TOKEN_SHIFT
        bucket: u64 = first_bucket(token, mask)
        while buckets[bucket] and buckets[bucket] != token:
            bucket = (bucket + 1) & mask
        tokens[count] = token
        count += buckets[bucket] != token
        buckets[bucket] = token
    return token_buffer[:count]


def tokens_to_json(tokens: Array) -> str:
    values: p_u32 = u32s(tokens)
    text: Output = Output(11 * len(tokens))
    i: i64
    for i in range(len(tokens)):
        _write_decimal(text, values[i])
    return f"[{text.part(1, text.size).decode()}]"


def tokens_from_json(text: bytes) -> Array:
    """Return the tokens of any number of JSON arrays that stand one after another."""
    data: p_u8 = u8s(text)
    token_buffer = zeros("I", len(text) // 2)
    tokens: p_u32 = u32s(token_buffer)
    count: i64 = 0
    token: u64 = 0
    at: i64
    for at in range(len(text)):
        if ord("0") <= data[at] <= ord("9") and token < 1 << 28:
            token = 10 * token + data[at] - ord("0")
        elif data[at] not in (ord("["), ord(","), ord("]")):
            raise CorruptStoreError("the log's tokens cannot be decoded")
        elif token:
            tokens[count] = token
            count += 1
            token = 0
    return token_buffer[:count]


@cython.cfunc
@cython.nogil
def _write_decimal(text: Output, number: u64) -> cython.void:
    """Write a comma, and then a number's digits."""
    text.data[text.size] = ord(",")
    digits: i64 = 1
    bound: u64 = 10
    while number >= bound:
        digits += 1
        bound *= 10
    place: i64
    for place in range(digits, 0, -1):
        text.data[text.size + place] = ord("0") + number % 10
        number //= 10
    text.size += digits + 1
