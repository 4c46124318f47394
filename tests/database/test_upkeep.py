"""Backups, and what optimize leaves in the files."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from scripts.trials.writes import filled, small_log
from tests.database.outside import files_holding, names_in, query
from tfidf_store import Analyzer, Document, InvalidInputError, StorageError, Store, StoreBusyError
from tfidf_store.database import backup


def test_backups_are_whole_while_others_write(store, path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            store.add_many(["twin", "twin"])

    with small_log(), ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            for n in range(5):
                acknowledged = store.count("twin")
                store.backup(target := path.with_name(f"copy{n}.db"))
                with Store(target, readonly=True) as copy:
                    assert copy.check() == []
                    assert copy.count("twin") >= acknowledged and copy.count("twin") % 2 == 0
        finally:
            stop.set()
        writing.result()


def test_a_backup_neither_waits_for_a_writer_nor_holds_its_work(store, path):
    with store.transaction(), Store(path, readonly=True, timeout=0) as reader:
        store.add("pending")
        reader.backup(target := path.with_name("copy.db"))
    assert query(target, "SELECT id FROM tfidf_documents") == [("launch",)]
    assert query(target, "PRAGMA journal_mode") == [("wal",)]


def test_a_store_in_memory_can_be_saved(path):
    with Store(":memory:") as store:
        model = filled(store, 30)
        store.backup(path)
    assert names_in(path.parent) == [path.name]
    with Store(path) as copy:
        model.require_same(copy)


def test_a_backup_overwrites_nothing_and_leaves_nothing_when_it_fails(store, path, monkeypatch):
    def fail(path):
        raise OSError(28, "No space left on device")

    before, target = names_in(path.parent), path.with_name("copy.db")
    with pytest.raises(InvalidInputError, match="already exists"):
        store.backup(path)
    with pytest.raises(InvalidInputError, match="no folder"):
        store.backup(path.parent / "absent" / "copy.db")
    with store.transaction(), pytest.raises(StorageError, match="inside a transaction"):
        store.backup(target)
    monkeypatch.setattr(backup, "_flush", fail)
    with pytest.raises(StorageError, match="No space"):
        store.backup(target)
    assert names_in(path.parent) == before


def test_a_backup_does_not_go_beside_another_stores_wal(store, path):
    path.with_name("copy.db-wal").write_bytes(b"left by a crash")
    with pytest.raises(InvalidInputError, match=r"copy\.db-wal already exists"):
        store.backup(path.with_name("copy.db"))


@pytest.mark.parametrize("is_settled", [False, True])
@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer(language="english", ngrams=2)])
def test_optimize_leaves_no_trace_of_a_removed_document(path, analyzer, is_settled):
    secret = Document("zanzibars " * 3000, id="zanzibar", title="Zanzibar", metadata={"zanzibar": "zanzibar"})
    with Store(path, analyzer=analyzer) as store, Store(path) as bystander:
        store.add_many([secret, Document("zanzibarian draft", id="replaced")])
        filled(store, 60)
        if is_settled:
            store.optimize()
        assert bystander.count("zanzibars") == 1
        store.remove("zanzibar")
        store.add("final", id="replaced")
        assert files_holding("zanzibar", path.parent)
        store.optimize()
        assert not files_holding("zanzibar", path.parent)
        assert (bystander.count("zanzibars"), bystander.check()) == (0, [])


def test_optimize_shrinks_the_open_file(store, path):
    store.add_many(Document(f"word{n} " * 500, metadata={"bulk": True}) for n in range(300))
    store.optimize()
    full = path.stat().st_size
    store.remove(where={"bulk": True})
    store.optimize()
    assert path.stat().st_size < full / 5


def test_optimize_says_when_a_reader_keeps_removed_text(store, path):
    with Store(path, timeout=0) as impatient, closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM tfidf_documents").fetchall()
        store.remove("launch")
        with pytest.raises(StoreBusyError, match="a reader keeps removed text"):
            impatient.optimize()
        reader.rollback()
        store.optimize()
        assert not files_holding("rocket", path.parent)


def test_optimize_shrinks_a_file_that_litestream_replicates(store, path):
    with closing(sqlite3.connect(path, isolation_level=None)) as litestream:
        litestream.execute("CREATE TABLE _litestream_seq (id INTEGER PRIMARY KEY, seq INTEGER)")
        litestream.execute("CREATE TABLE _litestream_lock (id INTEGER)")
        store.add("filler " * 300_000, id="large")
        store.optimize()
        large = path.stat().st_size
        litestream.execute("BEGIN")  # It keeps a read open between its own checkpoints.
        litestream.execute("SELECT COUNT(*) FROM _litestream_seq").fetchall()
        store.remove("large")
        store.optimize()
        litestream.execute("ROLLBACK")
        litestream.execute("PRAGMA wal_checkpoint(PASSIVE)")
        assert path.stat().st_size < large / 4
