"""A long-lived reader follows writes at the cost of those writes, and stays right."""

import pytest

from tfidf_store import BM25, Analyzer, Document, Store
from tfidf_store.tables import segments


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


@pytest.mark.parametrize("ranking", [BM25(0, 0.5), BM25(1.2, 1)])
def test_peaks_follow_a_write_at_the_ends_of_bm25s_range(tmp_path, monkeypatch, ranking):
    monkeypatch.setattr("tfidf_store.search.weighted._SHORT", 2)
    with Store(tmp_path / "store.db", ranking=ranking) as store:
        store.add_many(["red fish", "red red", "blue fish", "red", "fish fish", "blue"])
        before = [hit.id for hit in store.search("red fish", limit=1)]
        store.add_many(["", "green"])
        assert [hit.id for hit in store.search("red fish", limit=1)] == before


def test_a_writer_forgets_the_numbers_of_tokens_that_are_gone(tmp_path):
    with Store(tmp_path / "store.db") as store, Store(tmp_path / "store.db") as other:
        for settler in (store, other):
            store.add("walrus", id="old")
            store.optimize()
            store.add("walrus", id="old")
            store.remove("old")
            settler.optimize()
            settler.add("puffin", id="new")  # It takes the number that is now free.
            settler.optimize()
            store.add("walrus", id="old")
            assert (store.postings("walrus"), store.postings("puffin")) == ({"old": 1}, {"new": 1})
            store.remove("old", "new")
            store.optimize()


def test_a_word_may_take_the_number_of_a_spelling(tmp_path):
    with Store(tmp_path / "store.db", analyzer=Analyzer(language="english")) as store:
        store.add("running", id="gone")
        store.optimize()
        store.remove("gone")
        store.optimize()
        store.add("one two three")
        assert store.vocabulary() == {"one": 1, "three": 1, "two": 1}
        assert store.check() == []


def test_a_first_load_replaces_an_id_from_an_earlier_batch(monkeypatch):
    monkeypatch.setattr("tfidf_store.validation._BATCH_CHARACTERS", 300)
    monkeypatch.setattr("tfidf_store.index.writer._LEAST_LOAD", 2)
    with Store(":memory:") as store:
        store.add_many(Document(f"round{n // 10}", id=str(n % 10)) for n in range(30))
        assert store.vocabulary() == {"round2": 10}


def test_a_phrase_follows_a_merge_of_the_segments_that_it_has_read(tmp_path, monkeypatch):
    monkeypatch.setattr("tfidf_store.index.appender.MAX_BACKLOG", 0)
    monkeypatch.setattr("tfidf_store.index.positions._MOST_KEPT", 150)
    texts = ["filler " * (n % 7) + ("red fish" if n % 3 else "fish red") for n in range(200)]
    with Store(tmp_path / "store.db") as store:
        for stop in range(20, 201, 20):
            store.add_many(texts[stop - 20 : stop])
            assert store.count('"red fish"') == sum("red fish" in text for text in texts[:stop])
        assert store.stats().segments < 5
