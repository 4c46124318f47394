"""Every table and chart of the two articles, from `term`, `table`, `idfs` and `explain_similarity`."""

import math

import pytest

from tests.search.test_worked_examples import examples  # noqa: F401
from tests.search.test_worked_examples import store_of as example_store
from tests.similarity.test_vector_space import TEXTS
from tfidf_store import Document, InvalidInputError


@pytest.mark.parametrize("name", ["news", "four"])
def test_tables_and_terms_equal_the_articles_formulas(examples, name):  # noqa: F811
    example = examples[name]
    words = {id: text.lower().rstrip(".").split() for id, text in example["documents"].items()}
    tokens = sorted(example.get("vocabulary") or {word for each in words.values() for word in each})
    dfs = [sum(token in each for each in words.values()) for token in tokens]
    idfs = {token: math.log(len(words) / df) for token, df in zip(tokens, dfs, strict=True)}
    formulas = {
        "count": lambda token, each: each.count(token),
        "tf": lambda token, each: each.count(token) / len(each),
        "weight": lambda token, each: each.count(token) / len(each) * idfs[token],
    }
    with example_store(example) as store:
        assert store.idfs() == pytest.approx(idfs)
        for cells, formula in formulas.items():
            table = store.table(cells)
            assert (table.ids, table.tokens, table.df) == (list(words), tokens, dfs)
            assert table.rows == [
                pytest.approx([formula(t, each) for t in tokens]) for each in words.values()
            ]
        for token, df in zip(tokens, dfs, strict=True):
            term = store.term(token)
            assert (term.documents, term.df, term.idf) == (len(words), df, pytest.approx(idfs[token]))
            assert {each.id: [each.count, each.tf, each.weight] for each in term.weights} == {
                id: pytest.approx([formula(token, each) for formula in formulas.values()])
                for id, each in words.items()
                if token in each
            }


def test_the_printed_figures(examples):  # noqa: F811
    with example_store(four := examples["four"]) as store:
        table = store.table()
        assert {token: round(store.idfs()[token], 3) for token in four["idf"]} == four["idf"]
        for id, weights in four["tfidf"].items():
            row = dict(zip(table.tokens, table.rows[table.ids.index(id)], strict=True))
            assert {token: round(row[token], 3) for token in weights} == weights
        assert (len(table.tokens), table.rows[0].count(0)) == (9, 7)
        for a, b, cosine in four["similarity"]:
            told = store.explain_similarity(a, b)
            by_hand = told.dot_product / (told.query_norm * told.document_norm)
            figures = [told.score, by_hand, sum(term.contribution for term in told.terms)]
            assert figures == pytest.approx([cosine] * 3, abs=5e-4)
        shared = [term.token for term in store.explain_similarity("D1", "D3").terms if term.contribution]
        assert shared == list(four["tfidf"]["D1"])
        assert store.similarity("D1", "D1") == 1


def test_a_terms_bm25_weights_are_its_scores(store_of):
    store = store_of(*(Document(text, id=str(n)) for n, text in enumerate(TEXTS)), ranking="bm25")
    store.remove("0")
    assert [(each.id, each.weight) for each in store.term("W1", limit=7).weights] == [
        (hit.id, pytest.approx(hit.score)) for hit in store.search("w1", limit=7)
    ]
    assert (store.term("unknown").df, store.term("unknown").weights) == (0, [])


def test_a_large_table_is_refused(store_of, monkeypatch):
    monkeypatch.setattr("tfidf_store.similarity.table.MAX_CELLS", 5)
    store = store_of("a b", "b c")
    with pytest.raises(InvalidInputError, match="2 documents × 3 tokens"):
        store.table()
    with pytest.raises(InvalidInputError, match="unknown cells 'idf'"):
        store.table("idf")
    assert store.table("count", ids=["b c"]).rows == [[0, 1, 1]]
