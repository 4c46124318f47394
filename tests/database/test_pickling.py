import pickle
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import pytest

from tfidf_store import InvalidInputError, NotAStoreError, ReadOnlyError, Store


def test_a_new_process_writes_to_the_same_store(store):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(store.add, "comet").result() in store


def test_the_copy_has_the_same_file_and_options_in_any_folder(store, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    with Store(path.name, readonly=True) as reader:
        pickled = pickle.dumps(reader)
    monkeypatch.chdir("/")
    with pickle.loads(pickled) as copy:
        assert copy.ids() == ["launch"]
        with pytest.raises(ReadOnlyError):
            copy.add("comet")


def test_the_copy_makes_no_empty_store(store, path):
    pickled = pickle.dumps(store)
    store.close()
    path.unlink()
    with pytest.raises(NotAStoreError, match="no store at"):
        pickle.loads(pickled)
    assert not path.exists()


def test_memory_and_an_apps_connection_are_refused(store, path):
    with Store(":memory:") as in_memory, closing(sqlite3.connect(path)) as connection:
        for each in (in_memory, store.using(connection)):
            with pytest.raises(InvalidInputError, match="opened by its path"):
                pickle.dumps(each)
