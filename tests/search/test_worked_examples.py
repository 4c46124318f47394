"""The figures of the two articles that define the method."""

import json

import pytest

from tfidf_store import Analyzer, Document, Store

# Sentences of our own, with the articles' word counts.
OWN = {
    "news": {
        "documents": {
            "1": "Young pilots often are flying the old glider with great care",
            "2": "Tired pilots and busy mechanics are checking every loose bolt",
            "3": "The old glider rests quietly inside its to scale hangar model",
            "4": "Maria paints a small boat to honour the fishermen of Porto",
            "5": "Children build a small fort in the shady corner of a hidden garden",
            "6": "The village baker sells seven kinds small buns of a hidden recipe",
            "7": "Farmers grow a sweet melon and crisp lettuce to supply river markets",
            "8": "A small wooden stall for our sharp cheese offers free samples for visitors",
            "9": "Weekend markets seem rather crowded to locals lettuce and early tourists alike",
            "10": "A small busy river ferry was finally repaired in the harbour after brief winter storms",
        },
        "vocabulary_size": 87,
        "search": {"brief river storms": {"10": 0.483284, "7": 0.109863}},
    },
    "four": {
        "documents": {
            "D1": "a fox slipped into town a fox stole eggs",
            "D2": "a heron stood by a cold pond a heron waited",
            "D3": "a vet drove through town behind a fox",
            "D4": "a baker poured a little milk through a cold sieve",
        },
        "vocabulary": ["fox", "town", "heron", "pond", "cold", "vet", "baker", "milk", "a"],
        "idf": {"fox": 0.693, "heron": 1.386, "a": 0.0},
        "tfidf": {"D1": {"fox": 0.154, "town": 0.077}, "D2": {"heron": 0.277}, "D3": {"fox": 0.087}},
        "similarity": [["D1", "D3", 0.548], ["D2", "D4", 0.073], ["D1", "D2", 0.0]],
        "search": {"fox": {"D1": 0.894, "D3": 0.408}, "fox town cold heron": {"D2": 0.742}},
    },
}


@pytest.fixture(params=["own", "articles"])
def examples(request):
    if request.param == "own":
        return OWN
    return json.loads((request.getfixturevalue("public_data") / "worked-examples.json").read_text())


def store_of(example):
    store = Store(":memory:", ranking="classic", analyzer=Analyzer(vocabulary=example.get("vocabulary")))
    store.add_many(Document(text, id=id) for id, text in example["documents"].items())
    return store


def test_news(examples):
    with store_of(news := examples["news"]) as store:
        assert len(store.vocabulary()) == store.stats().tokens == news["vocabulary_size"]
        for query, scores in news["search"].items():
            assert [(hit.id, round(hit.score, 6)) for hit in store.search(query)] == list(scores.items())


def test_four(examples):
    with store_of(four := examples["four"]) as store:
        assert {word: round(store.idf(word), 3) for word in four["idf"]} == four["idf"]
        for id, weights in four["tfidf"].items():
            assert {word: round(store.vector(id)[word], 3) for word in weights} == weights
        assert [[a, b, round(store.similarity(a, b), 3)] for a, b, _ in four["similarity"]] == four[
            "similarity"
        ]
        for query, scores in four["search"].items():
            hits = store.search(query, limit=len(scores))
            assert {hit.id: round(hit.score, 3) for hit in hits} == scores


def test_the_sum_can_be_redone_by_hand():
    with store_of(OWN["four"]) as store:
        explanation = store.explain("fox", "D1")
    [term] = explanation.terms
    assert (term.token, term.count, term.df) == ("fox", 2, 2)
    figures = [term.tf, term.idf, term.query_weight, term.document_weight, term.contribution]
    assert figures == pytest.approx([0.222, 0.693, 0.693, 0.154, 0.894], abs=5e-4)
    totals = [explanation.dot_product, explanation.query_norm, explanation.document_norm]
    assert totals == pytest.approx([0.1068, 0.6931, 0.1722], abs=5e-5)
