"""Sets of documents as masks: a byte for each doc id, 1 if the document is allowed and else 0."""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel.base.buffers import load64, u8s, u32s, zeros
from tfidf_store.kernel.base.types import Array, i64, p_u8, p_u32, u8, u32


def mask_of(docs: Array, doc_count: i64) -> bytes:
    mask = bytearray(doc_count)
    allowed: p_u8 = u8s(mask)
    doc_of: p_u32 = u32s(docs)
    i: i64
    for i in range(len(docs)):
        if doc_of[i] >= doc_count:
            raise CorruptStoreError("a segment lies beyond the documents")
        allowed[doc_of[i]] = 1
    return bytes(mask)


def allowed_count(mask: Array) -> int:
    """Return how many documents a mask allows, ten times as fast as `bytes.count`."""
    allowed: p_u8 = u8s(mask)
    doc_count: i64 = len(mask)
    count: u32 = 0
    doc: i64
    for doc in range(doc_count):
        count += allowed[doc] != 0
    return count


def allowed_docs(mask: Array) -> Array:
    """Return the doc ids that a mask allows, in ascending order."""
    allowed: p_u8 = u8s(mask)
    doc_count: i64 = len(mask)
    doc_buffer = zeros("I", allowed_count(mask) + 1)
    docs: p_u32 = u32s(doc_buffer)
    size: i64 = 0
    start: i64 = 0
    step: i64
    while start + 8 <= doc_count:
        if load64(allowed, start):
            for step in range(8):
                docs[size] = start + step
                size += allowed[start + step] != 0
        start += 8
    for step in range(doc_count - start):
        docs[size] = start + step
        size += allowed[start + step] != 0
    doc_buffer.pop()
    return doc_buffer


def joined_masks(first: bytes, second: bytes, needed: u8) -> bytes:
    """Return 1 wherever at least so many of two masks have 1, and 0 elsewhere."""
    if len(first) != len(second):
        raise ValueError("the masks differ in length")
    a: p_u8 = u8s(first)
    b: p_u8 = u8s(second)
    joined_buffer = bytearray(len(first))
    joined: p_u8 = u8s(joined_buffer)
    i: i64
    for i in range(len(first)):
        joined[i] = a[i] + b[i] >= needed
    return bytes(joined_buffer)


def kept_values(values: Array, mask: bytes) -> Array:
    """Return the elements of an array whose byte in the mask is not 0."""
    kept = zeros(values.typecode, 0)
    allowed: p_u8 = u8s(mask)
    count: i64 = min(len(mask), len(values))
    start: i64 = 0
    while start < count:
        stop: i64 = start
        while stop < count and allowed[stop]:
            stop += 1
        kept.extend(values[start:stop])
        start = stop + 1
    return kept
