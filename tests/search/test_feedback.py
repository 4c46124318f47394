"""`expand=True`, against the recipe worked out in full with NumPy."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from tfidf_store import Analyzer, Document, InvalidInputError
from tfidf_store.thresholds import THRESHOLDS

rng = random.Random(3)
TEXTS = [[f"w{int(rng.paretovariate(0.3)) % 90}" for _ in range(rng.randint(4, 25))] for _ in range(130)]
DOCUMENTS = [Document(" ".join(words), id=str(n), metadata={"odd": n % 2}) for n, words in enumerate(TEXTS)]
TOKENS = sorted({word for words in TEXTS for word in words})
COUNTS = np.array([[Counter(words)[token] for token in TOKENS] for words in TEXTS])


def bm25(counts):
    lengths, df = COUNTS.sum(axis=1), np.count_nonzero(counts)
    idf = math.log(1 + (len(TEXTS) - df + 0.5) / (df + 0.5))
    return idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))


def best(scores, count):
    return [at for at in np.argsort(-scores.round(10), kind="stable")[:count] if scores[at] > 0]


def by_the_recipe(word, allowed):
    units = np.log(np.maximum(COUNTS, 1)) + (COUNTS > 0)
    units *= np.log((1 + len(TEXTS)) / (1 + (COUNTS > 0).sum(axis=0))) + 1
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    scores = bm25(COUNTS[:, TOKENS.index(word)]) * allowed
    leading = best(scores, 10)
    centre = (scores[leading] / scores.max()) ** 4 @ units[leading]
    added = best(centre, 20)
    scores += sum(bm25(COUNTS[:, at]) * centre[at] for at in added) / centre[added].sum() * 3 / 7 * allowed

    leading = best(scores, 100)
    links = (units[leading] @ units[leading].T * (1 - np.eye(len(leading)))) ** 2
    for row in links:
        row[np.argsort(-row.round(12), kind="stable")[10:]] = 0
    smoothed = scores[leading]
    for _ in range(15):
        smoothed = 0.4 * scores[leading] + 0.6 * links @ smoothed / links.sum(axis=1)
    scores[leading] = smoothed
    return {str(at): score for at, score in enumerate(scores) if score}


@pytest.mark.parametrize("word", ["w1", "w7", "w30"])
def test_scores_follow_the_recipe(store_of, word):
    store = store_of(*DOCUMENTS, ranking="bm25")
    for where, allowed in [(None, 1), ({"odd": 1}, np.arange(len(TEXTS)) % 2)]:
        hits = store.search(word, expand=True, limit=999, where=where)
        assert {hit.id: hit.score for hit in hits} == pytest.approx(by_the_recipe(word, allowed))


@pytest.mark.parametrize("ranking", ["pivoted", "tfidf", "classic", "bm25"])
def test_pages_counts_and_explanations_agree(store_of, ranking):
    store, options = store_of(*DOCUMENTS), {"expand": True, "ranking": ranking}
    for query in ["w2 w5 w9", DOCUMENTS[4].text]:
        hits = store.search(query, limit=999, **options)
        pages = [store.search(query, limit=45, offset=offset, **options) for offset in (0, 45, 90)]
        assert [hit.id for hit in itertools.chain(*pages)] == [hit.id for hit in hits]
        assert store.count(query, **options) == len(hits) > 100
        assert ranking in ("pivoted", "bm25") or hits[0].score <= 1
        for hit in (hits[0], hits[20], hits[-1]):
            reaching = sum(each.score >= hit.score for each in hits)
            assert store.count(query, min_score=hit.score, **options) == reaching
            assert len(store.search(query, min_score=hit.score, limit=999, **options)) == reaching
            assert store.explain(query, hit.id, **options).score == pytest.approx(hit.score)


def test_words_that_stand_together_win(store_of):
    filler = "a b c d e f g h i j"
    texts = [f"red {filler} wine", f"wine a red {filler[2:]}", f"red wine {filler}"]
    assert [hit.id for hit in store_of(*texts).search("red wine", expand=True)] == texts[::-1]


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer("english"), Analyzer(ngrams=2)], ids=range(3))
def test_function_words_are_not_added(store_of, analyzer):
    texts = ["heart was one of the valve", "it was the end of the road", "a valve"]
    store = store_of(*texts, analyzer=analyzer)
    assert {hit.id for hit in store.search("heart", expand=True)} == {texts[0], texts[2]}


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer("english"), Analyzer(ngrams=2)], ids=range(3))
@pytest.mark.parametrize(
    "query",
    [
        "title:rocket",
        "title:Rocket",
        "text:orbit",
        "title:rock*",
        "rocket",
        "title:(rocket OR x)",
        "low-orbit",
    ],
)
def test_what_is_required_stays_required(store_of, analyzer, query):
    documents = [Document("low orbit fuel", id="a", title="rocket"), "rocket fuel", "fuel prices"]
    store = store_of(*documents, analyzer=analyzer)
    for text, match in [(query, "all"), ("+" + query, "any")]:
        plain, wider = (
            {hit.id for hit in store.search(text, match=match, expand=on)} for on in (False, True)
        )
        assert "a" in plain
        assert wider == plain


@pytest.mark.parametrize("options", [{"where": {"stars": 1}}, {"boost": "stars"}])
def test_a_filter_and_a_boost_cover_the_added_words(store_of, monkeypatch, options):
    monkeypatch.setattr(THRESHOLDS, "keeping_share", 1e9)  # As in a large store, when they are new.
    texts = ["heart valve", "valve repair", "other"]
    store = store_of(*(Document(text, id=text, metadata={"stars": 1}) for text in texts))
    expected = {hit.id: hit.score for hit in store.search("heart", expand=True)}
    assert list(expected) == texts[:2]
    why = store.explain("heart", "valve repair", expand=True, **options)
    assert (why.is_match, why.score) == (True, pytest.approx(expected["valve repair"]))
    assert {hit.id: hit.score for hit in store.search("heart", expand=True, **options)} == expected
    assert store.count("heart", expand=True, **options) == 2


def test_a_match_of_the_added_words_must_have_a_fit_boost(store_of):
    store = store_of("heart valve", Document("valve repair", id="b", metadata={"stars": "many"}))
    with pytest.raises(InvalidInputError, match="'b' cannot be boosted"):
        store.search("heart", expand=True, boost="stars")
