import asyncio

import pytest
from langchain_core.documents import Document

from tfidf_store import BM25, InvalidInputError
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


def test_from_documents_makes_a_store_in_memory():
    loaded = [
        Document("paper jam", metadata={"source": "manual.pdf", "title": "Printers", "page": 0}),
        Document("more paper", metadata={"source": "manual.pdf"}),
        Document("paper cups and plates", id="party"),
    ]
    retriever = TfidfStoreRetriever.from_documents(iter(loaded), k=5, per_source=1, typos=True)
    assert len(retriever.invoke("paper")) == 2
    [found] = retriever.invoke("printres")
    assert found.page_content == "paper jam"
    assert found.metadata.items() >= loaded[0].metadata.items()


def test_add_documents_replaces_by_id_and_returns_the_ids(store):
    retriever = TfidfStoreRetriever.from_documents([Document("first")], store=store, ids=["a1"])
    given, fresh = retriever.add_documents([Document("second", id="a2"), Document("third")])
    assert asyncio.run(retriever.aadd_documents([Document("fourth", id="unused")], ids=["b1"])) == ["b1"]
    texts = [store.get(id).text for id in ("a1", given, fresh, "b1")]
    assert (texts, len(store)) == (["first", "second", "third", "fourth"], 4)


def test_an_id_of_none_leaves_a_document_its_own(store):
    documents = [Document("a", id="own"), Document("b"), Document("c")]
    own, fresh, given = TfidfStoreRetriever(store=store).add_documents(documents, ids=[None, None, "x"])
    assert (own, store.get(fresh).text, given) == ("own", "b", "x")


def test_a_mistake_adds_nothing(store):
    retriever = TfidfStoreRetriever(store=store)
    with pytest.raises(InvalidInputError, match="not plain texts"):
        retriever.add_documents(["a"])
    with pytest.raises(InvalidInputError, match="one id for each"):
        retriever.add_documents([Document("a"), Document("b")], ids=["x"])
    with pytest.raises(InvalidInputError, match="'y' at 'tags'"):
        retriever.add_documents([Document("a"), Document("b", id="y", metadata={"tags": {1}})])
    with pytest.raises(ValueError, match="filter"):
        TfidfStoreRetriever.from_documents([Document("a")], store=store, filter={})
    assert len(store) == 3


def test_the_options_of_a_search_page(store):
    retriever = TfidfStoreRetriever(store=store, prefix=True, synonyms={"rules": ["policy"]}, boost="year")
    found = retriever.invoke("rules wind")
    assert sorted(ids(found)) == ["a1", "a2"]
    assert all(document.metadata["score"] > 100 for document in found)
