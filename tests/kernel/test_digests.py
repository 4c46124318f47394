from array import array
from contextlib import suppress
from itertools import accumulate, chain
from random import Random

import pytest

from scripts.trials.segments import posting_digests, random_documents, segment_of, stream_of
from tfidf_store import CorruptStoreError, kernel

FORMULA = kernel.Formula("log", "smooth", 1000)


def digested(documents):
    digester = kernel.StreamDigester()
    for part in (documents[:3], documents[3:]):
        digester.add(stream_of(chain(*part)), array("I", accumulate(map(len, part))), 12)
    return digester


def vector_digests(rows, doc_count):
    digester = kernel.VectorDigester(doc_count, FORMULA, kernel.zeros("d", 12))
    digester.add(rows, 0, doc_count)
    return digester.digests


@pytest.mark.parametrize("seed", range(10))
def test_a_segment_gives_the_digests_of_its_documents(seed):
    random = Random(seed)
    documents = random_documents(random, random.choice([1, 20, 600]))
    segment, expected = segment_of(documents), digested(documents)
    assert posting_digests(segment, random.choice([1, 100, 10_000])) == expected.postings
    assert vector_digests(segment.vectors, len(documents)) == expected.vectors
    assert list(expected.dfs) == [sum(token in words for words in documents) for token in range(12)]


def test_every_changed_bit_of_the_positions_is_noticed():
    segment = segment_of(random_documents(Random(1), 12), row_bytes=10_000)
    [(first, postings, positions)], sound = segment.rows, posting_digests(segment, 100)
    for bit in range(8 * len(positions)):
        changed = (int.from_bytes(positions) ^ 1 << bit).to_bytes(len(positions))
        with suppress(CorruptStoreError):
            assert posting_digests(segment._replace(rows=[(first, postings, changed)]), 100) != sound


@pytest.mark.parametrize("positions", [b"", b"\0", b"\0\0\0"])
def test_positions_that_lack_zeros_or_have_more_are_noticed(positions):
    segment = segment_of([[1]])
    [(first, postings, sound)] = segment.rows
    assert sound == b"\0\0"
    with pytest.raises(CorruptStoreError):
        posting_digests(segment._replace(rows=[(first, postings, positions)]), 100)


def test_different_documents_have_different_digests():
    documents = random_documents(Random(0), 2000)
    found = digested(documents)
    assert len(set(found.postings)) == len(set(map(tuple, documents)))
    assert len(set(found.vectors)) == len({tuple(sorted(words)) for words in documents})


@pytest.mark.parametrize(
    "row", [b"\2\2\0\0", b"\4\3\2\3\0\0", b"\2\3\x82\0"], ids=["repeated token", "count of 0", "too long"]
)
def test_an_impossible_vector_has_another_digest(row):
    assert vector_digests([(0, b"\2\3\2\0")], 2) == digested([[1, 1], []]).vectors
    assert vector_digests([(0, row)], 2) != digested([[1, 1], []]).vectors
