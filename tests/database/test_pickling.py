"""What a pickled store rests on: a database that opens its file anew."""

import pickle
import sqlite3
from contextlib import closing

import pytest

from tfidf_store import InvalidInputError, NotAStoreError, Store
from tfidf_store.database.connecting import connect


def test_the_copy_has_the_same_file_and_options_in_any_folder(store, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    with closing(connect(path.name, 7, True)) as database:
        pickled = pickle.dumps(database)
    monkeypatch.chdir("/")
    with closing(pickle.loads(pickled)) as copy, copy.reading() as sql:
        assert (copy.timeout, copy.readonly) == (7, True)
        assert sql.run("SELECT id FROM tfidf_documents") == [("launch",)]


def test_the_copy_makes_no_empty_store(store, path):
    pickled = pickle.dumps(store._database)
    store.close()
    path.unlink()
    with pytest.raises(NotAStoreError, match="no store at"):
        pickle.loads(pickled)
    assert not path.exists()


def test_memory_and_an_apps_connection_are_refused(store, path):
    with Store(":memory:") as in_memory, closing(sqlite3.connect(path)) as connection:
        for each in (in_memory, store.using(connection)):
            with pytest.raises(InvalidInputError, match="opened by its path"):
                pickle.dumps(each._database)
