"""Snapshots, locks and the WAL of a file that we own."""

import math
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from scripts.trials.writes import filled, small_log
from tests.database.outside import query
from tfidf_store import Analyzer, Store
from tfidf_store.database.connections import WAL_BYTES
from tfidf_store.database.sql import SMALL_CACHE_PAGES, Sql


def before_each_statement(monkeypatch, action):
    real_run = Sql.run
    monkeypatch.setattr(Sql, "run", lambda sql, text, values=(): action(text) or real_run(sql, text, values))


def is_locked(path):
    try:
        query(path, "BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        return True
    return False


def write_three_wals(store, path):
    """Return the largest size that the WAL reached."""
    sizes = []
    for _ in range(24):
        store.add("ballast", id="ballast", metadata={"load": f"{len(sizes)} " * (WAL_BYTES // 20)})
        sizes.append(Path(f"{path}-wal").stat().st_size)
    return max(sizes)


@pytest.mark.parametrize(
    ("pragma", "value"),
    [
        ("journal_mode", "wal"),
        ("synchronous", 3),
        ("fullfsync", 1),
        ("wal_autocheckpoint", 0),
        ("mmap_size", 0),
    ],
)
def test_our_connections_are_set_up_for_durability(store, pragma, value):
    with store._collection.tables() as sql:
        assert sql.run(f"PRAGMA {pragma}") == [(value,)]


def test_checkpoints_run_only_while_writers_are_locked_out(store, path, monkeypatch):
    locked = []
    before_each_statement(
        monkeypatch, lambda text: "wal_checkpoint" in text and locked.append(is_locked(path))
    )
    write_three_wals(store, path)
    assert len(locked) >= 2 and all(locked)


def test_a_half_read_listing_does_not_let_the_wal_grow(store, path):
    store.add_many(["filler"] * 200)
    next(listing := store.documents())
    assert write_three_wals(store, path) < 1.5 * WAL_BYTES
    assert len(list(listing)) == 200


def test_the_wal_shrinks_after_a_long_reader(store, path):
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM tfidf_documents").fetchall()
        assert write_three_wals(store, path) > 2 * WAL_BYTES
    write_three_wals(store, path)
    assert Path(f"{path}-wal").stat().st_size < 1.5 * WAL_BYTES


def test_a_transaction_takes_the_write_lock_at_once(store, path):
    with store.transaction():
        assert is_locked(path)
    assert not is_locked(path)


def test_a_search_sees_one_snapshot(store, path, monkeypatch):
    other, seen = Store(path), []

    def replace_after_the_first_read(text):
        seen.append(text)
        if len(seen) == 1:
            other.remove("launch")

    with other:
        before_each_statement(monkeypatch, replace_after_the_first_read)
        assert [hit.text for hit in store.search("rocket")] == ["The rocket reached orbit."]
        assert store.search("rocket") == []


def test_caches_forget_our_own_rollback(store):
    for word, other in (("comet", "meteor"), ("meteor", "comet")):
        with pytest.raises(KeyboardInterrupt), store.transaction():
            store.add(word, id=word)
            assert [hit.id for hit in store.search(f"{word} {other}")] == [word]
            raise KeyboardInterrupt


def test_switching_to_wal_is_retried(path, monkeypatch):
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sqlite_master").fetchall()
        monkeypatch.setattr("tfidf_store.database.sql.time.sleep", lambda seconds: reader.rollback())
        Store(path).close()
        assert not reader.in_transaction
    assert query(path, "PRAGMA journal_mode") == [("wal",)]


def test_adding_the_stores_own_folder_keeps_its_locks(store, path):
    (path.parent / "note.txt").write_text("comet")
    (path.parent / "linked.txt").hardlink_to(path)
    (path.parent / "linked-shm.txt").hardlink_to(f"{path}-shm")
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with store.transaction():
        store.add_files(path.parent)
        Store(path).close()
        rival = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "locked" in rival.stderr
    assert query(path, "SELECT text FROM tfidf_documents WHERE id != 'launch'") == [("comet",)]


def test_plain_sql_sees_the_live_idf_after_every_commit(path):
    with small_log(), Store(path, analyzer=Analyzer(language="english")) as store:
        for write in (
            lambda: None,
            lambda: filled(store, 60),
            lambda: store.add("Rockets launching", id="anchor"),
            store.optimize,
            lambda: store.remove("anchor"),
        ):
            write()
            n, rows = len(store), query(path, "SELECT token, df, idf, smooth_idf FROM tfidf_idf")
            assert {token: df for token, df, _, _ in rows} == store.vocabulary()
            for _, df, *idfs in rows:
                assert idfs == pytest.approx([math.log(n / df), math.log((1 + n) / (1 + df)) + 1])


def test_a_large_write_is_in_the_file_when_it_returns(store, path):
    store.add("." * 30_000_000)
    assert path.stat().st_size > 30_000_000


def test_the_page_cache_is_large_only_for_bulk_work(store, path):
    with store._collection.transaction() as sql:
        with pytest.raises(KeyError), sql.large_cache():
            assert sql.run("PRAGMA cache_size") == [(-32768,)]
            raise KeyError
        assert sql.run("PRAGMA cache_size") == [(SMALL_CACHE_PAGES,)]
    with closing(sqlite3.connect(path)) as connection:
        usual = connection.execute("PRAGMA cache_size").fetchall()
        with store.using(connection)._collection.tables() as sql, sql.large_cache():
            assert sql.run("PRAGMA cache_size") == usual
