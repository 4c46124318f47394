import itertools
import math
import random
import sys

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.oracle import RANKINGS, Ask, Entry, Oracle, assert_same, cosine
from tfidf_store import Analyzer, Document, DocumentNotFoundError, InvalidInputError, MissingExtraError, TfIdf
from tfidf_store.thresholds import THRESHOLDS

VARIANTS = [TfIdf(tf, idf) for tf in ("relative", "count", "binary", "log") for idf in ("plain", "smooth")]


def random_texts(count, seed=0):
    rng = random.Random(seed)
    texts = [
        " ".join(f"w{int(rng.paretovariate(0.5)) % 60}" for _ in range(rng.randint(1, 14)))
        for _ in range(count)
    ]
    return [f"all {rng.choice(texts[:9]) if rng.random() < 0.2 else text}" for text in texts]


TEXTS = random_texts(80)
QUERIES = [text.removeprefix("all ") for text in random_texts(12, seed=1)]
ORACLE = Oracle((str(n), Entry(text)) for n, text in enumerate(TEXTS))


@pytest.fixture
def corpus(store_of):
    def make(**settings):
        documents = [Document(text, id=str(n), metadata={"odd": n % 2}) for n, text in enumerate(TEXTS)]
        store = store_of(*documents, "w1 w2 removed later", **settings)
        store.remove("w1 w2 removed later")
        return store

    return make


def dense_scores(store, query, ranking):
    scores = np.zeros(len(TEXTS))
    for hit in store.search(query, limit=len(TEXTS), ranking=ranking):
        scores[int(hit.id)] = hit.score
    return scores


@pytest.mark.parametrize(
    "analyzer", [Analyzer(), Analyzer(ngrams=2, stop_words=["w3"])], ids=["words", "pairs"]
)
@pytest.mark.parametrize("ranking", ["sklearn", "tfidf"])
def test_scores_equal_scikit_learns(corpus, analyzer, ranking):
    store = corpus(analyzer=analyzer)
    vectorizer = TfidfVectorizer(analyzer=analyzer.tokens, sublinear_tf=ranking == "tfidf")
    rows = vectorizer.fit_transform(TEXTS)
    for query in QUERIES:
        expected = (rows @ vectorizer.transform([query]).T).toarray().ravel()
        assert dense_scores(store, query, ranking) == pytest.approx(expected, abs=1e-9)


def test_scores_equal_bm25s(corpus):
    store, peer = corpus(), bm25s.BM25(k1=1.2, b=0.75, method="lucene", dtype="float64")
    peer.index([text.split() for text in TEXTS], show_progress=False)
    for query in QUERIES:
        assert dense_scores(store, query, "bm25") == pytest.approx(peer.get_scores(query.split()), abs=1e-6)


@pytest.mark.parametrize("ranking", VARIANTS, ids=repr)
def test_every_variant_per_query_and_as_the_default(corpus, ranking):
    plain, own = corpus(), corpus(ranking=ranking)
    for query in QUERIES:
        expected = ORACLE.search(Ask(query.split()), ranking)[:10]
        assert_same(plain.search(query, ranking=ranking), expected)
        assert_same(own.search(query), expected)
    vectors = ORACLE.vectors(ranking)
    assert own.vector("3") == plain.vector("3", ranking=ranking) == pytest.approx(vectors["3"])
    assert own.similarity("3", "4") == pytest.approx(cosine(vectors["3"], vectors["4"]))


@pytest.mark.parametrize("ranking", [*RANKINGS, TfIdf("relative", "smooth")])
def test_an_explanation_adds_up_to_the_score(corpus, ranking):
    store = corpus()
    for query in [*QUERIES, "w1* w1 all unknown"]:
        for hit in store.search(query, ranking=ranking, limit=3):
            told = store.explain(query, hit.id, ranking=ranking)
            by_hand = told.dot_product and told.dot_product / (told.query_norm * told.document_norm)
            assert [told.score, by_hand, sum(t.contribution for t in told.terms)] == pytest.approx(
                [hit.score] * 3
            )
            assert told.is_match


def test_an_explanation_says_when_operators_leave_the_document_out(store_of):
    store = store_of("cats dogs", "birds")
    assert not store.explain("cats -dogs", "cats dogs").is_match
    assert (store.explain("cats", "birds").score, store.explain("cats", "birds").is_match) == (0, False)


@pytest.mark.parametrize(
    "limits", [{}, {"min_df": 3}, {"min_df": 0.05, "max_df": 0.3}, {"max_df": 9}, {"max_features": 17}]
)
def test_matrix_and_vocabulary_equal_scikit_learns(corpus, limits):
    store, vectorizer = corpus(), TfidfVectorizer(analyzer=str.split, **limits)
    expected, matrix = vectorizer.fit_transform(TEXTS).toarray(), store.matrix(ranking="sklearn", **limits)
    assert matrix.tokens == list(store.vocabulary(**limits)) == list(vectorizer.get_feature_names_out())
    assert matrix.ids == list(ORACLE.entries)
    assert matrix.values.toarray() == pytest.approx(expected, abs=1e-12)
    odd = store.matrix(ranking="sklearn", where={"odd": 1}, **limits)
    assert odd.values.toarray() == pytest.approx(expected[1::2], abs=1e-12)
    store.close()
    texts = [*QUERIES, "", "unknown"]
    assert matrix.transform(texts).toarray() == pytest.approx(
        vectorizer.transform(texts).toarray(), abs=1e-12
    )


def test_the_matrix_of_an_empty_store(store_of):
    assert store_of().matrix().values.shape == (0, 0)


def test_matrix_says_how_to_install_scipy(store_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.sparse", None)
    with pytest.raises(MissingExtraError, match=r"pip install '\.\[matrix\]'"):
        store_of("text").matrix()


@pytest.mark.parametrize("threshold", [0.2, 0.6, 0.9, 1.0])
@pytest.mark.parametrize("ranking", ["tfidf", "classic"])
def test_duplicates_equal_all_pairs(corpus, monkeypatch, threshold, ranking):
    monkeypatch.setattr("tfidf_store.similarity.duplicates._WORK_PER_STEP", 50)
    monkeypatch.setattr("tfidf_store.similarity.duplicates._ENTRIES_PER_STEP", 50)
    vectors = ORACLE.vectors(RANKINGS[ranking])
    cosines = {(a, b): cosine(vectors[a], vectors[b]) for a, b in itertools.combinations(vectors, 2)}
    found = corpus(ranking=ranking).duplicates(threshold)
    expected = {pair: score for pair, score in cosines.items() if score >= threshold - 1e-12}
    assert {(a, b): score for a, b, score in found} == pytest.approx(expected)
    assert len(found) == len(expected) > 3
    assert [round(score, 9) for _, _, score in found] == sorted(
        (round(s, 9) for s in expected.values()), reverse=True
    )
    assert [found[2], found[-1], found[1:9:3], found[::-2]] == [
        (pairs := list(found))[2],
        pairs[-1],
        pairs[1:9:3],
        pairs[::-2],
    ]


def test_duplicates_come_in_groups_and_empty_documents_are_in_none(store_of):
    texts = ["a b c d", "x y", "", "...", "a b c d e", "y x", "b c d e", "alone"]
    store = store_of(*(Document(text, id=str(n)) for n, text in enumerate(texts)))
    assert store.duplicates(0.8).groups() == [["0", "4", "6"], ["1", "5"]]
    assert store.duplicates(1) == [("1", "5", 1.0)]
    assert store_of().duplicates() == store_of().duplicates().groups() == []
    assert (store.similarity("2", "3"), store.similar("2"), store.vector("2")) == (0, [], {})


def test_many_copies_are_not_spelt_out(store_of):
    found = store_of(*(Document("the same text", id=str(n)) for n in range(5000))).duplicates()
    assert (len(found), found[0], len(found.groups()[0])) == (5000 * 4999 // 2, ("0", "1", 1.0), 5000)


@pytest.mark.parametrize("threshold", [0, -0.5, 1.5, "high", math.nan])
def test_a_bad_threshold_is_named(store_of, threshold):
    with pytest.raises(InvalidInputError, match="threshold"):
        store_of("text").duplicates(threshold)


def test_a_long_unrelated_text_is_not_a_duplicate_of_a_short_document(store_of):
    store = store_of("printer jam", "coffee machine")
    long = "Minutes: budget approved, holiday rota agreed, a printer jam mentioned, next meeting on Tuesday"
    assert store.similar(text="Printer jam!")[0].score == pytest.approx(1)
    assert store.similar(text=long)[0].score == pytest.approx(math.sqrt(2 / 14))
    assert store.similar(text=long, min_score=0.9) == []


def test_similar_respects_filters_and_uses_tfidf_where_the_default_is_bm25(corpus):
    store, vectors = corpus(ranking="bm25"), ORACLE.vectors(RANKINGS["tfidf"])
    hits = store.similar("3", where={"odd": 1}, limit=99)
    assert {hit.id: hit.score for hit in hits} == pytest.approx(
        {id: cosine(vectors["3"], vectors[id]) for id in vectors if int(id) % 2 and id != "3"}
    )
    with pytest.raises(InvalidInputError, match="BM25"):
        store.similar("3", ranking="bm25")
    with pytest.raises(InvalidInputError, match="either"):
        store.similar()
    with pytest.raises(DocumentNotFoundError, match="nobody"):
        store.similar("nobody")


def test_keywords_are_real_words(store_of):
    store = store_of(Document("Happy studies, studies, study", id="a"), "happy", analyzer=Analyzer("english"))
    assert store.keywords("a", 1) == [("studies", pytest.approx((1 + math.log(3)) * (math.log(3 / 2) + 1)))]
    assert list(store.vector("a")) == list(store.vocabulary())[::-1] == ["studi", "happi"]
    assert store.df("Studying") == store.df("studi") == 1


def test_duplicates_equal_only_the_same_pairs(store_of):
    found, none = store_of("a b", "b a").duplicates(), store_of().duplicates()
    assert found == [("a b", "b a", 1.0)] == list(found)
    assert all(found != other for other in ("x", [0], [None], ["abc"], b"x", None, none))
    assert none not in ("", b"", range(0), {})


@pytest.mark.parametrize("method", ["vocabulary", "idfs", "matrix", "table"])
@pytest.mark.parametrize(
    "limits",
    [
        {"min_df": 2, "max_df": 1},
        {"min_df": 0.6, "max_df": 0.5},
        {"min_df": 1.0, "max_df": 1},
        {"min_df": 2, "max_df": 0.1},
        {"min_df": True},
        {"max_df": 1.5},
        {"max_features": 0},
    ],
)
def test_impossible_limits_are_refused(store_of, method, limits):
    with pytest.raises(InvalidInputError, match=r"_df|max_features"):
        getattr(store_of("a b", "a c", "a"), method)(**limits)


@pytest.mark.parametrize("seed", range(4))
def test_duplicates_of_long_edited_texts_equal_a_dense_product(store_of, seed):
    rng = random.Random(seed)
    bases = [[f"w{int(rng.paretovariate(0.2)) % 400}" for _ in range(rng.randint(2, 150))] for _ in range(8)]
    texts = [" ".join(word for word in rng.choice(bases) if rng.random() < 0.9) for _ in range(70)]
    store = store_of(*(Document(text, id=str(n), metadata={"n": n}) for n, text in enumerate(texts)))
    rows = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit_transform(texts)
    cosines = np.triu((rows @ rows.T).toarray(), 1)
    for threshold, first in [(0.1, 0), (0.85, 0), (0.95, 0), (0.85, 30), (0.1, 66)]:
        pairs = [(a, b) for a, b in zip(*(cosines >= threshold).nonzero(), strict=True) if a >= first]
        found = store.duplicates(threshold, where={"n": {"$gte": first}})
        assert {(int(a), int(b)): score for a, b, score in found} == pytest.approx(
            {p: cosines[p] for p in pairs}
        )


def test_too_many_pairs_are_refused(corpus, monkeypatch):
    monkeypatch.setattr("tfidf_store.similarity.duplicates.MAX_PAIRS", 100)
    with pytest.raises(InvalidInputError, match="over 100 pairs"):
        corpus().duplicates(0.01)


@pytest.mark.parametrize("ranking", ["tfidf", "classic"])
def test_similar_is_the_same_however_many_tokens_are_summed(corpus, monkeypatch, ranking):
    def found(**source):
        return [(hit.id, hit.score, hit.highlights) for hit in store.similar(ranking=ranking, **source)]

    store = corpus()
    store.add(text := "w2 w3 w7 w11 fresh", id="late")
    sources = [{"id": "3"}, {"id": "late"}, {"text": f"{text} unknown"}]
    expected = [[(id, pytest.approx(score), marks) for id, score, marks in found(**each)] for each in sources]
    monkeypatch.setattr("tfidf_store.similarity.nearest._SUMMED_DOCUMENTS_PER_TERM", 0)
    assert [found(**each) for each in sources] == expected
    monkeypatch.setattr(THRESHOLDS, "separate_terms", 2)
    assert [found(**each) for each in sources] == expected


def test_ids_choose_the_rows_and_their_order(corpus):
    store = corpus()
    whole, some = store.matrix(), store.matrix(ids=iter(["7", "2", "7", "40"]))
    assert (some.ids, some.shape) == (["7", "2", "7", "40"], (4, len(whole.tokens)))
    assert (some.values != whole.values[[7, 2, 7, 40]]).nnz == 0
    assert list(some.idf) == list(store.idfs().values()) == [store.idf(token) for token in some.tokens]
    assert store.matrix(ids=["7", "2", "5"], where={"odd": 1}).ids == ["7", "5"]
    with pytest.raises(DocumentNotFoundError, match="nobody"):
        store.matrix(ids=["7", "nobody"])
    with pytest.raises(InvalidInputError, match="several ids"):
        store.matrix(ids="72")


def test_unscored_tokens_never_show(store_of):
    documents = [Document(f"Running émigrés {n}", id=n, title="Studies") for n in "xy"]
    store = store_of(*documents, analyzer=Analyzer("english", fold_accents=False))
    tokens = ["run", "studi", "x", "y", "émigré"]
    assert list(store.vocabulary()) == store.matrix().tokens == store.table().tokens == tokens
    assert store.matrix().labels == store.table().labels == ["running", "studies", "x", "y", "émigrés"]
    assert {*store.vector("x"), "y"} == set(tokens)
    assert {term.token for term in store.explain_similarity("x", "y").terms} == {"run", "studi", "émigré"}
    assert store.term("~running").token != "~running"
