"""Unions of posting lists, whether they are merged or marked in an array."""

from array import array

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
    found = kernel.docs_in_any(list(map(list_of, lists)), mask, DOC_COUNT)
    assert list(found) == sorted(doc for doc in set().union(*lists) if allowed is None or doc in allowed)


def test_a_list_beyond_the_documents_is_damage():
    beyond = list_of({DOC_COUNT: 1})
    with pytest.raises(CorruptStoreError):
        kernel.ListUnion(DOC_COUNT).add(beyond)
    with pytest.raises(CorruptStoreError):
        kernel.docs_in_any([beyond], None, DOC_COUNT)
