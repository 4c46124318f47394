"""What the kernel encodes, it decodes as it was: posting lists, vectors, and segments that it merges."""

from array import array
from collections import Counter
from itertools import accumulate, compress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.trials.segments import lists_of, merged, postings_in, random_documents, segment_of
from tfidf_store import kernel

MOST = 2**31 - 1


def decoded(postings, mask=None):
    return dict(zip(*kernel.decode_list(postings, mask), strict=True))


def counts_of(documents):
    return {
        token: {doc: len(places) for doc, places in held.items()}
        for token, held in lists_of(documents).items()
    }


@pytest.mark.parametrize("size", [0, 1, 2, 127, 128, 129, 256, 700])
def test_a_list_survives_whatever_the_widths_of_its_gaps_and_counts(size):
    random = Random(size)
    for bits in range(32):
        gaps = [random.randint(1, max(1, min(2**bits, MOST // (size + 1)))) for _ in range(size)]
        docs = array("I", [doc - 1 for doc in accumulate(gaps)])
        counts = array("I", [random.randint(1, min(2 ** (31 - bits), MOST)) for _ in docs])
        postings = kernel.list_of(docs, counts)
        assert (postings.size, *kernel.decode_list(postings)) == (size, docs, counts)


@given(st.dictionaries(st.integers(0, MOST - 1), st.integers(0, MOST)), st.sets(st.integers(0, MOST - 1)))
def test_seeking_finds_exactly_the_documents_of_a_list(counts, others):
    docs, asked = sorted(counts), sorted(others | set(list(counts)[::2]))
    postings = kernel.list_of(array("I", docs), array("I", map(counts.get, docs)))
    assert list(kernel.counts_at(postings, array("I", asked))) == [counts.get(doc, 0) for doc in asked]


@pytest.mark.parametrize("seed", range(20))
def test_a_segment_holds_its_documents(seed):
    random = Random(seed)
    token_count = random.choice([3, 70, 5000])
    documents = random_documents(random, random.choice([1, 30, 500]), token_count)
    documents.append(random.sample(range(1, token_count), token_count // 2))
    segment = segment_of(
        documents, token_count, random.choice([1, 60, 1000]), random.choice([1, 100, 10_000])
    )
    expected, mask = counts_of(documents), bytes(random.random() < 0.5 for _ in documents)

    lists = kernel.lists_in(
        [row[:2] for row in segment.rows], array("I", range(token_count)), 0, len(documents)
    )
    assert {token: decoded(postings) for token, postings in lists} == expected
    for token in range(1, min(token_count, 20)):
        allowed = {doc: count for doc, count in expected.get(token, {}).items() if mask[doc]}
        assert decoded(postings_in([segment], token), mask) == allowed
    assert list(segment.dfs) == [len(expected.get(token, ())) for token in range(token_count)]

    stops = [*(first for first, _ in segment.vectors[1:]), len(documents)]
    vectors = {
        first + place: list(zip(*kernel.decode_vector(row, place, token_count), strict=True))
        for (first, row), stop in zip(segment.vectors, stops, strict=False)
        for place in range(stop - first)
    }
    assert vectors == {doc: sorted(Counter(words).items()) for doc, words in enumerate(documents)}


@pytest.mark.parametrize("seed", range(20))
def test_a_merge_gives_the_segment_of_the_live_documents(seed):
    random = Random(seed)
    parts = [random_documents(random, random.choice([1, 20, 300])) for _ in range(random.randint(1, 4))]
    documents, share = [words for part in parts for words in part], random.choice([0, 0.1, 0.7, 1])
    live = bytes(random.random() < share for _ in documents)
    segments, expected = list(map(segment_of, parts)), segment_of(list(compress(documents, live)))

    rows = merged(segments, live)
    assert rows == expected.rows
    lists = kernel.lists_in([row[:2] for row in rows], array("I", range(100)), 0, sum(live))
    assert {token: decoded(postings) for token, postings in lists} == counts_of(expected.documents)

    copies, doc = kernel.VectorRows(60), 0
    for _, row in (row for segment in segments for row in segment.vectors):
        doc = kernel.copy_live_vectors(row, live, doc, copies)
    assert copies.take() == expected.vectors


@given(st.sets(st.integers(1, 60) | st.integers(2**40, 2**40 + 5)), st.data())
def test_doc_ids_map_to_row_numbers_and_back(held, data):
    numbers, doc_ids = sorted(held), kernel.DocIds(array("I"), array("Q"), 0)
    shared = data.draw(st.integers(0, len(numbers)))
    doc_ids.extend([*numbers[:shared], 2**50])
    doc_ids = doc_ids.copy(shared)
    doc_ids.extend(numbers[shared:])
    assert doc_ids.numbers(range(len(numbers))) == numbers
    asked = [*range(62), *numbers, 2**50]
    assert list(map(doc_ids.doc, asked)) == [numbers.index(each) if each in held else -1 for each in asked]
