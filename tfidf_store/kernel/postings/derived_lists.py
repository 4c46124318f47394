"""Posting lists that are worked out from others, for prefixes, fields, filters and other nodes of a query.

They have counts and no positions.
"""

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.types import Array, bint, i64, p_u8, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.cursors import Cursor, cursor_on
from tfidf_store.kernel.postings.posting_list import END, PostingList, list_of_items


def decode_list(postings: PostingList, mask: bytes | None = None) -> tuple[Array, Array]:
    """Return the doc ids and the counts of all a list's documents, or of those that a mask allows."""
    if mask is not None and len(mask) < postings.doc_stop:
        raise CorruptStoreError("a segment lies beyond the documents")
    doc_buffer = zeros("I", postings.size)
    count_buffer = zeros("I", postings.size)
    docs: p_u32 = u32s(doc_buffer)
    counts: p_u32 = u32s(count_buffer)
    allowed: p_u8 = u8s(mask or b"")
    cursor: Cursor = cursor_on(postings)
    size: i64 = 0
    block: i64
    index: i64
    for block in range(postings.block_count):
        cursor.enter(block)
        for index in range(cursor.size):
            docs[size] = cursor.docs[index]
            counts[size] = cursor.count_at(index)
            size += mask is None or allowed[cursor.docs[index]] != 0
    postings.require_sound()
    del doc_buffer[size:]
    del count_buffer[size:]
    return doc_buffer, count_buffer


def list_of(docs: Array, counts: Array | None = None) -> PostingList:
    """Return the list of some ascending doc ids, without those whose count is 0. Counts default to 1."""
    if counts is not None and len(counts) != len(docs):
        raise ValueError("there must be one count for each document")
    doc_of: p_u32 = u32s(docs)
    count_of: p_u32 = u32s(docs if counts is None else counts)
    item_buffer = zeros("Q", len(docs))
    items: p_u64 = u64s(item_buffer)
    size: i64 = 0
    i: i64
    for i in range(len(docs)):
        if doc_of[i] >= END or (i and doc_of[i] <= doc_of[i - 1]):
            raise ValueError("doc ids must ascend")
        count: u32 = 1 if counts is None else min(count_of[i], END)
        items[size] = cython.cast(u64, doc_of[i]) << 32 | count
        size += count > 0
    return list_of_items(item_buffer, size, False)


def counts_at(postings: PostingList, docs: Array) -> Array:
    """Return a list's count for each of some ascending doc ids, which is 0 where it has none."""
    doc_of: p_u32 = u32s(docs)
    count_buffer = zeros("I", len(docs))
    counts: p_u32 = u32s(count_buffer)
    cursor: Cursor = cursor_on(postings)
    i: i64
    for i in range(len(docs)):
        if doc_of[i] < END and cursor.seek(doc_of[i]) == doc_of[i]:
            counts[i] = cursor.count_at(cursor.index)
    postings.require_sound()
    return count_buffer


def mask_of_any(lists: list[PostingList], mask: bytes | None, doc_count: i64) -> Array:
    """Return a mask of the documents that are in any of the lists, and that the given mask allows."""
    marked = bytearray(doc_count)
    marks: p_u8 = u8s(marked)
    allowed: p_u8 = u8s(mask or b"")
    has_mask: bint = mask is not None
    postings: PostingList
    block: i64
    index: i64
    for postings in lists:
        if postings.doc_stop > (doc_count if mask is None else min(doc_count, len(mask))):
            raise CorruptStoreError("a segment lies beyond the documents")
        cursor: Cursor = cursor_on(postings)
        for block in range(postings.block_count):
            cursor.enter(block)
            docs: p_u32 = cursor.docs
            size: i64 = cursor.size
            for index in range(size):
                marks[docs[index]] = allowed[docs[index]] if has_mask else 1
        postings.require_sound()
    return marked
