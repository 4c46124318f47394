import pickle

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.similarity.test_vector_space import random_texts
from tfidf_store import Analyzer, InvalidInputError
from tfidf_store.integrations.sklearn import TfidfStoreVectorizer
from tfidf_store.thresholds import THRESHOLDS

TEXTS = [*random_texts(60), "", "Running runs; the cafés' loadInvoice 3.1.4 東京 🟢", "a café \ud800 ran"]
ANALYZERS = [
    Analyzer(),
    Analyzer("english", stop_words="english", ngrams=2),
    Analyzer(chars=3),
    Analyzer(vocabulary=["w1", "w2", "w3", "cafe"], fields={"tags": 2}),
]


@pytest.mark.parametrize("analyzer", ANALYZERS)
@pytest.mark.parametrize("limits", [{}, {"min_df": 2, "max_df": 0.5}, {"max_features": 11}])
@pytest.mark.parametrize("ranking", ["tfidf", "sklearn"])
def test_it_equals_scikit_learns_given_the_same_tokens(monkeypatch, analyzer, limits, ranking):
    monkeypatch.setattr(THRESHOLDS, "batch_characters", 500)
    ours = TfidfStoreVectorizer(analyzer=analyzer, ranking=ranking, **limits)
    theirs = TfidfVectorizer(analyzer=analyzer.tokens, sublinear_tf=ranking == "tfidf", **limits)
    assert abs(ours.fit_transform(iter(TEXTS)) - theirs.fit_transform(TEXTS)).max() < 1e-12
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.idf_ == pytest.approx(theirs.idf_)
    new = [*random_texts(9, seed=5), "unknown", "cafe running"]
    for copy in (pickle.loads(pickle.dumps(ours)), clone(ours).fit(TEXTS)):
        assert abs(copy.transform(new) - theirs.transform(new)).max() < 1e-12
    assert ours.transform(["unknown"]).shape == (1, len(ours.idf_))
    assert ours.transform([]).shape == (0, len(ours.idf_))


def test_features_have_real_words_for_names():
    frame = pd.DataFrame({"body": ["Happy studies", "happy studies", "a study"], "size": [1, 2, 3]})
    vectorizer = TfidfStoreVectorizer(analyzer=Analyzer("english", ngrams=2), min_df=2)
    columns = ColumnTransformer([("text", vectorizer, "body")]).fit(frame)
    assert list(columns.get_feature_names_out()) == ["text__happy", "text__happy studies", "text__studies"]


def test_it_works_under_cross_validation_in_several_processes():
    texts = [f"{word} number {n}" for n in range(6) for word in ("rocket", "soup")]
    grid = {"tfidfstorevectorizer__analyzer": [Analyzer(vocabulary=["number"]), Analyzer("english")]}
    search = GridSearchCV(make_pipeline(TfidfStoreVectorizer(), LogisticRegression()), grid, cv=2, n_jobs=2)
    search.fit(texts, ["space", "food"] * 6)
    assert list(search.cv_results_["mean_test_score"]) == [0.5, 1]
    assert list(search.predict(["soups", "rockets"])) == ["food", "space"]


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one text", "several texts"),
        ({}, ["text", float("nan")], "text 1 must be a string, not nan"),
        ({}, pd.DataFrame({"body": ["text"]}), "one column"),
        ({}, ["...", ""], "no token"),
        ({}, [], "no token"),
        ({"ranking": "bm25"}, ["text"], "BM25"),
        ({"analyzer": "word"}, ["text"], "Analyzer"),
        ({"min_df": 2, "max_df": 1}, ["text"], "max_df"),
    ],
)
def test_bad_input_is_named(options, texts, message):
    with pytest.raises(InvalidInputError, match=message):
        TfidfStoreVectorizer(**options).fit(texts)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        TfidfStoreVectorizer().transform(["text"])
