import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from tfidf_store import InvalidInputError, Store, StoreError

TAKE_THE_LOCK = """
import sqlite3, sys
try:
    sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
except sqlite3.OperationalError as error:
    print(error)
"""


def is_locked_for_others(path):
    result = subprocess.run(
        [sys.executable, "-S", "-c", TAKE_THE_LOCK, path], capture_output=True, check=True
    )
    return b"locked" in result.stdout


@pytest.mark.parametrize(
    ("name", "mode"),
    [("chat.db", "wal"), ("chat.txt", "delete"), (".gitignore", "wal"), ("new.csv", "memory")],
)
def test_an_open_database_keeps_its_locks(store, write, name, mode):
    folder = write("f/a.txt", "apple").parent
    with closing(sqlite3.connect(folder / name, isolation_level=None)) as app:
        app.execute(f"PRAGMA journal_mode = {mode}")
        if mode != "memory":  # That one stays empty.
            app.execute("CREATE TABLE t (n)")
        app.execute("BEGIN IMMEDIATE")
        app.execute("CREATE TABLE u (n)")
        for number, path in enumerate(list(folder.glob(f"{name}*"))):
            os.link(path, folder / f"alias{number}.md")
        files = [path for path in folder.iterdir() if path.name != "a.txt"]
        store.sync(folder)
        store.add_files(*files)
        for path in files:
            with suppress(StoreError):
                store.import_records(path)
            if path.stat().st_size:
                with pytest.raises(InvalidInputError, match="database"):
                    store.export(path)
        assert is_locked_for_others(folder / name)
        assert store.ids() == ["f/a.txt"]


def test_commits_survive_the_sync_of_their_folder_into_another_store(store, tmp_path):
    script = """
import os, subprocess, sys
from tfidf_store import Store
chat = Store(sys.argv[1])
chat.add("first")
Store(":memory:").sync(os.path.dirname(sys.argv[1]))
read = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA schema_version'); c.close()"
subprocess.run([sys.executable, "-S", "-c", read, sys.argv[1]], check=True)
for n in range(100):
    chat.add("later")
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "chat.db"], check=True)
    with Store(tmp_path / "chat.db") as chat:
        assert len(chat) == 101


def test_a_text_file_that_the_app_has_open_is_read_and_replaced(store, write):
    with open(write("log.txt", "x" * 511 + "\n"), "r+") as log:
        assert store.add_files(log.name).added == 1
        assert store.export(log.name) == 1
    with open(write("empty.jsonl", ""), "r+") as empty:
        assert store.export(empty.name) == 1


def test_an_export_overwrites_no_database(store, tmp_path):
    Store(other := tmp_path / "other.jsonl").close()
    before = other.read_bytes()
    for ending in ("", "-wal", "-shm", "-journal"):
        with pytest.raises(InvalidInputError, match="database"):
            store.export(f"{other}{ending}")
    assert other.read_bytes() == before
