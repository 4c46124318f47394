"""Random segments, made by the kernel with no store around it, and what they should hold."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, chain
from random import Random
from typing import Any, NamedTuple

from tfidf_store import kernel

# The compiled kernel does not export its constants.
_TOKEN_SHIFT, _STEP_NEXT = 3, 1

Words = list[int]
"""A document: the token at each position."""

Lists = dict[int, dict[int, list[int]]]
"""For each token, its positions in each document that holds it."""


class Segment(NamedTuple):
    documents: list[Words]
    rows: list[tuple[int, bytes, bytes]]
    """Each is its first token, its postings and its positions."""
    vectors: list[tuple[int, bytes]]
    dfs: Any


def random_documents(random: Random, count: int, token_count: int = 12) -> list[Words]:
    """Return documents with a few common tokens and some rare ones. Some are empty, and a few are long."""
    tokens = range(1, token_count)
    weights = [token**-2 for token in tokens]
    lengths = random.choices([0, 1, 3, 8, 300], [20, 30, 30, 20, 0.3], k=count)
    return [random.choices(tokens, weights, k=length) for length in lengths]


def lists_of(documents: list[Words]) -> Lists:
    lists: Lists = defaultdict(lambda: defaultdict(list))
    for doc, words in enumerate(documents):
        for position, token in enumerate(words):
            lists[token][doc].append(position)
    return {token: dict(by_doc) for token, by_doc in lists.items()}


def stream_of(words: Iterable[int]) -> Any:
    """Return words as the tokenizer would give them, each at the position after the last."""
    return array("I", [token << _TOKEN_SHIFT | _STEP_NEXT for token in words])


def segment_of(
    documents: list[Words], token_count: int = 12, row_bytes: int = 60, sorted_occurrences: int = 500
) -> Segment:
    """Index the documents. The last two arguments stand for the thresholds of those names."""
    stream, ends = stream_of(chain(*documents)), array("I", accumulate(map(len, documents)))
    dfs, vectorizer = kernel.zeros("I", token_count), kernel.Vectorizer()
    vectorizer.start_segment(row_bytes)
    vectorizer.add(stream, ends, dfs)
    vectors = [(first, bytes(row)) for first, row in vectorizer.rows.take()]
    inverter = kernel.Inverter(
        [(stream, ends)], token_count, row_bytes, kernel.zeros("Q", sorted_occurrences)
    )
    return Segment(documents, rows_from(inverter), vectors, dfs)


def rows_from(maker: kernel.Inverter | kernel.Merger) -> list[tuple[int, bytes, bytes]]:
    rows = chain.from_iterable(iter(maker.next_rows, None))
    return [(first, bytes(postings), bytes(positions)) for first, postings, positions in rows]


def merged(segments: list[Segment], live: bytes, row_bytes: int = 60) -> list[tuple[int, bytes, bytes]]:
    scanners = [
        kernel.SegmentScanner(iter(each.rows), first, stop)
        for each, first, stop in _with_doc_ranges(segments)
    ]
    return rows_from(kernel.Merger(scanners, live, row_bytes))


def posting_digests(segment: Segment, bundle_bytes: int) -> Any:
    digests = kernel.zeros("Q", len(segment.documents))
    scanner = kernel.SegmentScanner(iter(segment.rows), 0, len(digests))
    while bundle := kernel.ListBundle(scanner, bundle_bytes):
        bundle.add_to(digests)
    return digests


def postings_in(segments: list[Segment], token: int) -> kernel.PostingList:
    """Return a token's list in neighbouring segments, with its positions."""
    found = [
        (first, stop, *row)
        for segment, first, stop in _with_doc_ranges(segments)
        for row in [row for row in segment.rows if row[0] <= token][-1:]
    ]
    postings = kernel.find_list(token, found)
    postings.set_positions(kernel.find_positions(token, [row[2:] for row in found]))
    return postings


def _with_doc_ranges(segments: list[Segment]) -> Iterable[tuple[Segment, int, int]]:
    edges = [0, *accumulate(len(segment.documents) for segment in segments)]
    return zip(segments, edges, edges[1:], strict=False)
