import sqlite3
from contextlib import closing

import pytest

from tfidf_store import Store
from tfidf_store.thresholds import THRESHOLDS

TEXT = " ".join(f"w{number}" for number in range(50))


def logged(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(stream) FROM tfidf_log").fetchone()[0]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "log_tokens", 1000)
    return tmp_path / "store.db"


@pytest.mark.parametrize(("documents", "most"), [(20, 11), (320, 23), (2000, 22)])
def test_the_log_grows_with_the_store_up_to_twofold(path, documents, most):
    with Store(path) as store:
        store.add_many([TEXT] * documents)
        counts = []
        while not counts or counts[-1]:
            store.add(TEXT)
            counts.append(logged(path))
    assert max(counts) == pytest.approx(most, abs=1)


def test_a_large_batch_is_flushed_even_if_the_log_has_room(path):
    with Store(path) as store:
        store.add_many([TEXT] * 1000)
        store.add_many([TEXT] * 5)
        assert logged(path) == 5
        store.add_many([TEXT] * 20)
        assert logged(path) == 0
