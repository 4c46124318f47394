"""Using a store from inside one of its own writes."""

import sqlite3
from contextlib import closing, suppress

import pytest

from tfidf_store import Document, InvalidInputError, StorageError, Store
from tfidf_store.thresholds import THRESHOLDS


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "log_tokens", 200)
    monkeypatch.setattr(THRESHOLDS, "batch_characters", 500)
    with Store(tmp_path / "store.db") as store:
        store.add_many(Document(f"old text {n}", id=str(n)) for n in range(30))
        yield store


def rewriting(action):
    for n in range(20):
        yield Document(f"new text {n}", id=str(n))
        action()


def enter_transaction(store):
    with store.transaction():
        pass


def test_a_search_from_the_iterable_sees_the_batches_written_so_far(store):
    seen = []

    def look():
        old, new = (store.search(word, limit=50) for word in ("old", "new"))
        assert len(old) + len(new) == len(store) == 30
        assert store.check() == []
        seen.append(len(new))

    assert store.add_many(rewriting(look)) == 20
    assert seen == sorted(seen) and 0 < seen[10] < 20
    assert (store.count("new"), store.check()) == (20, [])


@pytest.mark.parametrize(
    "write",
    [
        lambda store: store.add("other"),
        lambda store: store.remove("29"),
        lambda store: store.set_metadata("29", {"a": 1}),
        lambda store: store.reindex(),
        enter_transaction,
    ],
)
def test_a_write_from_inside_a_write_is_refused(store, tmp_path, write):
    with pytest.raises(InvalidInputError, match="inside another write"):
        store.add_many(rewriting(lambda: write(store)))
    with pytest.raises(InvalidInputError, match="inside another write"):
        store.reindex(progress=lambda *_: write(store))
    with (
        closing(sqlite3.connect(tmp_path / "store.db")) as connection,
        pytest.raises(InvalidInputError, match="inside another write"),
    ):
        store.using(connection).add_many(rewriting(lambda: write(store.using(connection))))
    assert (store.count("old"), store.check()) == (30, [])


def test_a_search_from_inside_reindex_is_refused(store):
    with pytest.raises(InvalidInputError, match="inside reindex"):
        store.reindex(progress=lambda *_: store.search("old"))
    assert (store.count("old"), store.check()) == (30, [])


def test_a_failure_that_the_iterable_swallows_still_undoes_the_write(store, monkeypatch):
    def fail_once():
        with monkeypatch.context() as patch, suppress(ZeroDivisionError):
            patch.setattr("tfidf_store.writing.merger.merge_as_due", lambda *_, **__: 1 / 0)
            store.search("old")

    with pytest.raises(StorageError, match="unfinished"):
        store.add_many(rewriting(fail_once))
    assert (store.count("old"), store.check()) == (30, [])
