"""A long-lived reader follows writes at the cost of those writes, and stays right."""

import pytest

from tfidf_store import Document, Store
from tfidf_store.storage import segments


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db") as store:
        store.add_many(Document(f"shared filler own{n}", id=str(n)) for n in range(3000))
        yield store


@pytest.mark.parametrize("ranking", ["tfidf", "bm25", "sklearn"])
def test_no_single_write_costs_a_pass_over_the_postings(store, monkeypatch, ranking):
    store.search("shared", ranking=ranking)
    monkeypatch.setattr(segments, "scan_runs", lambda *_: pytest.fail("all postings were read"))
    for n in range(40):
        store.add(f"shared own7 new{n}", id=f"new{n}")
        store.remove(str(100 + n))
        assert store.search(f"shared new{n}", ranking=ranking)[0].id == f"new{n}"


def test_another_cosine_stays_exact_when_a_settlement_renumbers_new_tokens(store, monkeypatch):
    monkeypatch.setattr("tfidf_store.index.norms._PATCHED_SHARE", 1e9)
    store.search("shared", ranking="sklearn")
    # A reader numbers new tokens alphabetically, and a settlement roughly as they come.
    store.add_many(Document(f"zebra{n} shared", id=f"short{n}") for n in range(20))
    store.add_many([" ".join(f"apple{n}" for n in range(30))] * 200)
    shortest = [f"short{n}" for n in range(20)]
    assert [hit.id for hit in store.search("shared", ranking="sklearn", limit=20)] == shortest
    monkeypatch.setattr("tfidf_store.index.appender.MAX_BACKLOG", 0)
    store.add("anything")
    assert [hit.id for hit in store.search("shared", ranking="sklearn", limit=20)] == shortest
