import asyncio

import pytest
from langchain_core.documents import Document

from tfidf_store import BM25
from tfidf_store.integrations.langchain import TfidfStoreRetriever


def ids(documents):
    return [document.id for document in documents]


def test_documents_carry_the_hit(store):
    score = store.search("policy", ranking=BM25(2))[0].score
    metadata = {"id": "a1", "score": score, "title": "Refunds", "line": 1, "tenant": "a", "year": 2020}
    retriever = TfidfStoreRetriever(store=store, ranking=BM25(2))
    assert retriever.invoke("policy") == [Document("refund policy", id="a1", metadata=metadata)]


def test_k_can_change_for_one_call(store):
    retriever = TfidfStoreRetriever(store=store, k=2)
    assert ids(retriever.invoke("refund", k=1, verbose=False)) == ["b1"]
    assert retriever.invoke("refund", k=0) == []
    assert ids(retriever.invoke("refund")) == ["b1", "a1"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [(None, ["a1", "a2"]), ({}, ["a1", "a2"]), ({"year": 2024}, ["a2"]), ({"tenant": "b"}, [])],
)
def test_a_calls_filter_only_narrows(store, where, expected):
    retriever = TfidfStoreRetriever(store=store, where={"tenant": "a"})
    assert ids(retriever.invoke("refund", where=where)) == expected
    assert ids(asyncio.run(retriever.ainvoke("refund", where=where))) == expected


def test_a_misspelt_filter_is_an_error(store):
    with pytest.raises(ValueError, match="filter"):
        TfidfStoreRetriever(store=store, filter={"tenant": "a"})
    with pytest.raises(TypeError, match="filter"):
        TfidfStoreRetriever(store=store).invoke("refund", filter={"tenant": "a"})


def test_queries_are_literal_unless_asked(store):
    assert ids(TfidfStoreRetriever(store=store).invoke("-window")) == ["a2"]
    assert ids(TfidfStoreRetriever(store=store, literal=False).invoke("refund -window")) == ["b1", "a1"]


def test_it_runs_in_a_chain_and_sees_new_documents(store):
    chain = TfidfStoreRetriever(store=store) | ids
    store.add("shipping times", id="new")
    assert chain.batch(["policy", "shipping"]) == [["a1"], ["new"]]
