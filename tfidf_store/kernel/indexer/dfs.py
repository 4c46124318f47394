"""The array of document frequencies: 32 bits for each token, of which the top one marks it as unscored."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u32s
from tfidf_store.kernel.base.types import Array, i64, p_u32, u32
from tfidf_store.kernel.postings.forward_index import VectorReader

UNSCORED_DF = cython.declare(u32, 0x80000000)
DF_BITS = cython.declare(u32, 0x7FFFFFFF)


def dfs_of(dfs: Array, tokens: list[int]) -> list[int]:
    """Return some tokens' df, which is 0 beyond the array."""
    values: p_u32 = u32s(dfs)
    token_count: i64 = len(dfs)
    found = []
    token: i64
    for token in tokens:
        found.append(values[token] & DF_BITS if 0 <= token < token_count else 0)
    return found


def places_between(dfs: list[int], least: i64, most: i64) -> list[int]:
    """Return the places in a list at which the df is within two limits."""
    found = []
    place: i64
    for place in range(len(dfs)):
        df: i64 = dfs[place]
        if least <= df <= most:
            found.append(place)
    return found


def scored_token_count(dfs: Array) -> int:
    """Return how many scored tokens some document holds."""
    values: p_u32 = u32s(dfs)
    count: i64 = 0
    token: i64
    for token in range(len(dfs)):
        count += 0 < values[token] < UNSCORED_DF
    return count


def next_free_token(dfs: Array, start: i64) -> int:
    """Return the lowest number from `start` on that no token has."""
    values: p_u32 = u32s(dfs)
    count: i64 = len(dfs)
    while 0 <= start < count and values[start]:
        start += 1
    return start


def subtract_vector(row: bytes, place: i64, dfs: Array) -> None:
    """Take one document out of the frequencies, given the row of vectors that it is in."""
    values: p_u32 = u32s(dfs)
    reader: VectorReader = VectorReader(len(dfs))
    reader.find(row, place)
    while reader.next_entry():
        if not values[reader.token] & DF_BITS:
            raise CorruptStoreError("a document holds a token that none should")
        values[reader.token] -= 1
    reader.require_sound()


def subtract_tokens(tokens: Array, dfs: Array) -> None:
    """Take documents out of the frequencies, given the distinct tokens of each, joined."""
    values: p_u32 = u32s(dfs)
    held: p_u32 = u32s(tokens)
    token_count: i64 = len(dfs)
    at: i64
    for at in range(len(tokens)):
        if held[at] >= token_count or not values[held[at]] & DF_BITS:
            raise CorruptStoreError("the log removes a token more often than it was added")
        values[held[at]] -= 1


def changed_frequencies(before: Array, after: Array) -> tuple[list[int], dict[int, list[int]]]:
    """Return the tokens that are gone, whose marks are cleared, and the others that were there by change."""
    old: p_u32 = u32s(before)
    new: p_u32 = u32s(after)
    old_count: i64 = len(before)
    gone = []
    by_change: dict[int, list[int]] = {}
    token: i64
    for token in range(len(after)):
        was: i64 = old[token] & DF_BITS if token < old_count else 0
        now: i64 = new[token] & DF_BITS
        if not now:
            new[token] = 0
        if was and not now:
            gone.append(token)
        elif was and now != was:
            by_change.setdefault(now - was, []).append(token)
    return gone, by_change
