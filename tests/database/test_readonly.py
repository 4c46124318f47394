"""`readonly=True` leaves the file as it is, whatever became of its writers."""

import os
import subprocess
import sys

import pytest

from tests.database.outside import names_in, query
from tfidf_store import ReadOnlyError, Store, StoreBusyError


def crash(path, code):
    script = (
        f"import os, sqlite3, sys; from tfidf_store import Store; path = sys.argv[1]; {code}; os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


def test_a_reader_sees_a_crashed_writers_commits_and_rewrites_nothing(path):
    crash(path, "store = Store(path); store.add('rocket')")
    files = [path, path.with_name("store.db-wal")]
    before = [file.read_bytes() for file in files]
    with Store(path, readonly=True) as store:
        assert (store.count("rocket"), store.check()) == (1, [])
        store.backup(path.with_name("copy.db"))
    assert [file.read_bytes() for file in files] == before


def test_a_reader_does_not_roll_back_a_crashed_writers_journal(store, path):
    store.close()
    query(path, "PRAGMA journal_mode = DELETE")
    spill = "PRAGMA cache_size = 1; BEGIN; CREATE TABLE big AS SELECT zeroblob(1000000)"
    crash(path, f"app = sqlite3.connect(path); app.executescript({spill!r})")
    before = path.read_bytes()
    with pytest.raises(ReadOnlyError, match=r"crashed.*write access"):
        Store(path, readonly=True)
    assert path.read_bytes() == before
    with Store(path) as store:
        assert len(store) == 1


def test_sqlite_itself_refuses_a_readers_write(store, path):
    with (
        Store(path, readonly=True) as reader,
        reader._collection.tables() as sql,
        pytest.raises(ReadOnlyError),
    ):
        sql.run("DELETE FROM tfidf_documents")


def test_the_store_is_one_file_when_a_reader_closes_last(store, path):
    with Store(path, readonly=True) as reader:
        store.add("comet")
        store.close()
        assert len(reader) == 2
    assert names_in(path.parent) == [path.name]
    assert query(path, "SELECT COUNT(*) FROM tfidf_documents") == [(2,)]


def test_a_read_without_locks_gives_no_answer_if_the_file_changes(store, path, monkeypatch):
    store.close()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with Store(path, readonly=True) as reader:
        with pytest.raises(StoreBusyError, match="changed while it was read"):
            reader.check(progress=lambda *_: query(path, "CREATE TABLE IF NOT EXISTS big AS SELECT 1"))
        assert reader.count("rocket") == 1
