"""A long-lived reader follows writes at the cost of those writes, and stays right."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tfidf_store import BM25, Analyzer, Document, Store
from tfidf_store.database.sql import Sql
from tfidf_store.tables import segments
from tfidf_store.thresholds import THRESHOLDS


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db") as store:
        store.add_many(Document(f"shared filler own{n}", id=str(n)) for n in range(3000))
        yield store


@pytest.mark.parametrize("ranking", ["tfidf", "bm25", "sklearn"])
def test_no_single_write_costs_a_pass_over_the_index(store, monkeypatch, ranking):
    store.search("shared", ranking=ranking)
    for scan in ("scan_postings", "scan_vectors"):
        monkeypatch.setattr(segments, scan, lambda *_: pytest.fail("a whole segment was read"))
    for n in range(40):
        store.add(f"shared own7 new{n}", id=f"new{n}")
        store.remove(str(100 + n))
        assert store.search(f"shared new{n}", ranking=ranking)[0].id == f"new{n}"


def test_another_cosine_stays_exact_when_a_flush_takes_in_new_tokens(store, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "patched_share", 1e9)
    store.search("shared", ranking="sklearn")
    store.add_many(Document(f"zebra{n} shared", id=f"short{n}") for n in range(20))
    store.add_many([" ".join(f"apple{n}" for n in range(30))] * 200)
    shortest = [f"short{n}" for n in range(20)]
    assert [hit.id for hit in store.search("shared", ranking="sklearn", limit=20)] == shortest
    monkeypatch.setattr(THRESHOLDS, "log_tokens", 0)
    store.add("anything")
    assert [hit.id for hit in store.search("shared", ranking="sklearn", limit=20)] == shortest


@pytest.mark.parametrize("ranking", [BM25(0, 0.5), BM25(1.2, 1)])
def test_block_maxima_follow_a_write_at_the_ends_of_bm25s_range(tmp_path, ranking):
    with Store(tmp_path / "store.db", ranking=ranking) as store:
        store.add_many(["red fish", "red red", "blue fish", "red", "fish fish", "blue"])
        store.optimize()
        before = [hit.id for hit in store.search("red fish", limit=1)]
        store.add_many(["", "green"])
        assert [hit.id for hit in store.search("red fish", limit=1)] == before


def test_a_writer_forgets_the_numbers_of_tokens_that_are_gone(tmp_path):
    with Store(tmp_path / "store.db") as store, Store(tmp_path / "store.db") as other:
        for flusher in (store, other):
            store.add("walrus", id="old")
            store.optimize()
            store.add("walrus", id="old")
            store.remove("old")
            flusher.optimize()
            flusher.add("puffin", id="new")  # It takes the number that is now free.
            flusher.optimize()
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
    monkeypatch.setattr(THRESHOLDS, "batch_characters", 300)
    with Store(":memory:") as store:
        store.add_many(Document(f"round{n // 10}", id=str(n % 10)) for n in range(30))
        assert store.vocabulary() == {"round2": 10}


def test_a_phrase_follows_a_merge_of_the_segments_that_it_has_read(tmp_path, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "log_tokens", 0)
    texts = ["filler " * (n % 7) + ("red fish" if n % 3 else "fish red") for n in range(200)]
    with Store(tmp_path / "store.db") as store:
        for stop in range(20, 201, 20):
            store.add_many(texts[stop - 20 : stop])
            assert store.count('"red fish"') == sum("red fish" in text for text in texts[:stop])
        assert store.stats().segments < 5


@pytest.mark.parametrize("pending", [1, 2000], ids=["in the log", "flushed"])
def test_an_apps_open_transaction_makes_no_search_read_the_index_again(store, tmp_path, monkeypatch, pending):
    def statements_of(searcher):
        statements.clear()
        searcher.search("shared own7")
        return len(statements)

    statements, run = [], Sql.run
    monkeypatch.setattr(Sql, "run", lambda sql, *rest: statements.append(rest) or run(sql, *rest))
    *_, warm = (statements_of(store) for _ in range(2))
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        inside = store.using(connection)
        inside.add_many(["shared pending"] * pending)
        costs = [statements_of(each) for each in [inside, store] * 3]
        assert (inside.count("pending"), store.count("pending")) == (pending, 0)
    assert max(costs[1:]) <= warm + 1  # One statement asks whether the store has files.


def test_a_call_that_is_under_way_holds_up_no_search_or_write(store):
    def meanwhile(done, total):
        thread.submit(store.add, "shared latecomer", id="late").result(60)
        assert thread.submit(store.search, "latecomer").result(60)[0].id == "late"

    with ThreadPoolExecutor(1) as thread:
        assert store.check(progress=meanwhile) == []
    assert "late" in store
