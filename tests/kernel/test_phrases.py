"""The kernel's counts of phrases equal those from reading each document word by word."""

from collections import Counter
from random import Random

import pytest

from scripts.trials.segments import postings_in, random_documents, segment_of
from tfidf_store import kernel


def counted(phrase, lists, slop):
    matcher = kernel.PhraseMatcher(phrase, [lists[token] for token in phrase], slop)
    return dict(zip(*kernel.decode_list(matcher.postings()), strict=True))


def positive(counts):
    return {doc: count for doc, count in enumerate(counts) if count}


@pytest.fixture(scope="module", params=range(4))
def corpus(request):
    random = Random(request.param)
    parts = [random_documents(random, 250) for _ in range(2)]
    parts[1].append([2, *[1] * 3000, 2, 3])  # Its positions need more bits than its neighbours'.
    segments = list(map(segment_of, parts))
    phrases = [random.choices([1, 1, 2, 2, 3, 4], k=random.randint(2, 4)) for _ in range(8)]
    return parts[0] + parts[1], {token: postings_in(segments, token) for token in range(1, 5)}, phrases


def test_words_in_a_row(corpus):
    documents, lists, phrases = corpus
    for phrase in phrases:
        expected = (
            sum(each[at : at + len(phrase)] == phrase for at in range(len(each))) for each in documents
        )
        assert counted(phrase, lists, None) == positive(expected), phrase


@pytest.mark.parametrize("slop", [0, 4])
def test_words_near_each_other_in_any_order(corpus, slop):
    def stretches(document):
        starts = (at for at, token in enumerate(document) if token in wanted)
        return sum(wanted <= Counter(document[at : at + span + 1]) for at in starts)

    documents, lists, phrases = corpus
    for phrase in phrases[:4]:
        wanted, span = Counter(phrase), len(phrase) - 1 + slop
        assert counted(phrase, lists, slop) == positive(map(stretches, documents)), phrase
