"""Digests of documents, which come out the same from their tokens as from the index.

A document has two: the sum of a 64-bit hash of each occurrence's token and position, which its postings must
give, and the sum of a hash of each occurrence's token alone, which its vector must give. A sum does not
depend on the order of its terms, so nothing is sorted or encoded.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, HASH_FACTOR
from tfidf_store.kernel.base.buffers import u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u32, p_u64, u32, u64
from tfidf_store.kernel.indexer.dfs import UNSCORED_DF
from tfidf_store.kernel.postings.positions import TOKEN_SHIFT, UNSCORED_BIT, next_position


@cython.cfunc
@cython.nogil
def hash_of(number: u64) -> u64:
    number = number * HASH_FACTOR & ALL_BITS
    number = (number ^ number >> 32) * HASH_FACTOR & ALL_BITS
    return number ^ number >> 32


@cython.final
@cython.cclass
class StreamDigester:
    """Takes documents' tokens. It keeps both digests of each document, in the order given, and all dfs."""

    postings = cython.declare(Array, visibility="readonly")
    vectors = cython.declare(Array, visibility="readonly")
    dfs = cython.declare(Array, visibility="readonly")
    holders: Array
    """For each token, the last document that held it, counted from 1."""

    def __init__(self) -> None:
        self.postings = zeros("Q", 0)
        self.vectors = zeros("Q", 0)
        self.dfs = zeros("I", 0)
        self.holders = zeros("I", 0)

    def add(self, stream: Array, ends: Array, token_count: i64) -> None:
        """All of the stream's tokens are below `token_count`."""
        first: i64 = len(self.postings)
        doc_count: i64 = len(ends)
        self.postings.extend(zeros("Q", doc_count))
        self.vectors.extend(zeros("Q", doc_count))
        self.dfs.extend(zeros("I", token_count - len(self.dfs)))
        self.holders.extend(zeros("I", token_count - len(self.holders)))
        items: p_u32 = u32s(stream)
        stops: p_u32 = u32s(ends)
        postings: p_u64 = u64s(self.postings)
        vectors: p_u64 = u64s(self.vectors)
        dfs: p_u32 = u32s(self.dfs)
        holders: p_u32 = u32s(self.holders)
        start: i64 = 0
        doc: i64
        at: i64
        with cython.nogil:
            for doc in range(first, first + doc_count):
                with_positions: u64 = 0
                alone: u64 = 0
                position: u64 = 0
                for at in range(start, stops[doc - first]):
                    position = next_position(position, items[at]) if at > start else 0
                    token: u64 = items[at] >> TOKEN_SHIFT
                    if token:
                        with_positions += hash_of(token << 32 | position)
                        alone += hash_of(token)
                        mark: u32 = UNSCORED_DF if items[at] & UNSCORED_BIT else 0
                        dfs[token] = dfs[token] + (holders[token] != doc + 1) | mark
                        holders[token] = doc + 1
                postings[doc] = with_positions & ALL_BITS
                vectors[doc] = alone & ALL_BITS
                start = stops[doc - first]
