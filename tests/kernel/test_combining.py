"""Unions of posting lists, whether they are merged or marked in an array."""

from array import array
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store import CorruptStoreError, kernel

DOC_COUNT = 300
COUNTS = st.dictionaries(st.integers(0, DOC_COUNT - 1), st.integers(1, 1000), min_size=1, max_size=200)


def list_of(counts):
    docs = sorted(counts)
    return kernel.list_of(array("I", docs), array("I", map(counts.get, docs)))


@given(st.lists(COUNTS, max_size=6), st.sampled_from([DOC_COUNT, 1000, 100_000]))
def test_a_union_has_each_documents_highest_count(lists, doc_count):
    union = kernel.ListUnion(doc_count)
    for counts in lists:
        union.add(list_of(counts))
    expected = [(doc, max(counts.get(doc, 0) for counts in lists)) for doc in sorted(set().union(*lists))]
    assert list(zip(*kernel.decode_list(union.as_list()), strict=True)) == expected


@given(st.lists(COUNTS, max_size=4), st.none() | st.sets(st.integers(0, DOC_COUNT - 1)))
def test_the_documents_in_any_list_are_those_that_the_mask_allows(lists, allowed):
    mask = None if allowed is None else bytes(doc in allowed for doc in range(DOC_COUNT))
    found = kernel.allowed_docs(kernel.mask_of_any(list(map(list_of, lists)), mask, DOC_COUNT))
    assert list(found) == sorted(doc for doc in set().union(*lists) if allowed is None or doc in allowed)


def test_a_list_beyond_the_documents_is_damage():
    beyond = list_of({DOC_COUNT: 1})
    with pytest.raises(CorruptStoreError):
        kernel.ListUnion(DOC_COUNT).add(beyond)
    with pytest.raises(CorruptStoreError):
        kernel.mask_of_any([beyond], None, DOC_COUNT)


def test_a_dense_union_is_whole_across_the_stretches_that_it_is_encoded_in():
    few, many = {5: 9, 8191: 2, 8192: 3, 29_999: 4}, dict.fromkeys(range(1, 17_000, 2), 2)
    union = kernel.ListUnion(30_000)
    union.add_all(enumerate(map(list_of, [few, many])))
    assert list(zip(*kernel.decode_list(union.as_list()), strict=True)) == sorted((many | few).items())


@given(st.lists(COUNTS, max_size=4), st.booleans())
def test_a_tally_sums_what_its_lists_weigh(lists, is_cosine):
    lengths = range(1, DOC_COUNT + 1)
    cosine = kernel.Weights.cosine(kernel.Formula("log", "none", 0), array("d", lengths), 0, None)
    weights = cosine if is_cosine else kernel.Weights.bm25(1.2, 0.75, 9, 9, array("I", lengths), 0)
    tally, expected = kernel.Tally(weights), Counter()
    for factor, counts in enumerate(lists, 1):
        tally.add(list_of(counts), factor)
        expected.update({doc: factor * weights.weigh(count, doc) for doc, count in counts.items()})
    postings, sums = tally.finish()
    found = {doc: sums.weigh(count, doc) for doc, count in zip(*kernel.decode_list(postings), strict=True)}
    assert found == pytest.approx(dict(expected))


@given(st.sets(st.integers(0, 40)), st.sets(st.integers(0, 50)))
def test_the_row_that_may_hold_a_token_is_the_last_to_begin_at_or_before_it(firsts, tokens):
    expected = {max((first for first in firsts if first <= token), default=-1) for token in tokens} - {-1}
    assert kernel.rows_holding(array("I", sorted(firsts)), array("I", sorted(tokens))) == sorted(expected)
