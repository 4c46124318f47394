import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.similarity.test_vector_space import TEXTS
from tfidf_store import Analyzer, Document, InvalidInputError


@pytest.mark.parametrize("ranking", ["pivoted", "classic"])
def test_a_text_has_the_keywords_of_the_same_document(store_of, ranking):
    text = "The studies of the happy studies were done by a study group"
    store = store_of(text, "a happy end", analyzer=Analyzer("english", ngrams=2), ranking=ranking)
    assert store.keywords(text=text, limit=99) == store.keywords(text, 99)
    words = {word for word, _ in store.keywords(text, 99)}
    assert {"studies", "happy studies", "group"} <= words
    assert words.isdisjoint(["the", "of", "the studies", "studies of", "were"])


def test_an_unknown_word_weighs_as_the_rarest_would(store_of):
    store = store_of("common rare", "common")
    assert store.keywords(text="rare new", limit=10**30) == [
        (word, store.idf("rare")) for word in ("new", "rare")
    ]


@pytest.mark.parametrize(
    ("against", "others"), [(None, slice(20, None)), ({"n": {"$lt": 23}}, slice(20, 23))]
)
def test_a_groups_keywords_are_where_its_mean_vector_leads(store_of, monkeypatch, against, others):
    monkeypatch.setattr("tfidf_store.similarity.rows._DOCUMENTS_PER_SUM", 5)
    store = store_of(*(Document(text, metadata={"n": n}) for n, text in enumerate(TEXTS)))
    vectorizer = TfidfVectorizer(analyzer=str.split, sublinear_tf=True)
    rows = vectorizer.fit_transform(TEXTS).toarray()
    leads = rows[:20].mean(axis=0) - rows[others].mean(axis=0)
    expected = [
        (vectorizer.get_feature_names_out()[at], pytest.approx(leads[at])) for at in np.argsort(-leads)
    ]
    assert store.keywords(where={"n": {"$lt": 20}}, against=against, limit=5) == expected[:5]
    assert store.keywords(where={"n": -1}) == []


def test_a_groups_keywords_are_spelt_as_the_group_spells_them(store_of):
    documents = [
        Document(text, metadata={"own": "ies" in text}) for text in ("the studies", "study x y", "study z")
    ]
    [(word, _)] = store_of(*documents, analyzer=Analyzer("english")).keywords(where={"own": True})
    assert word == "studies"


@pytest.mark.parametrize(
    "arguments",
    [{}, {"id": "a", "text": "a"}, {"text": "a", "where": {}}, {"id": "a", "against": {}}, {"text": 1}],
)
def test_bad_arguments_are_refused(store_of, arguments):
    with pytest.raises(InvalidInputError, match=r"text|against"):
        store_of("a").keywords(**arguments)
