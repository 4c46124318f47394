"""A collection that both follows a table and has a model."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import MetaData, NullPool, Table, create_engine, select
from sqlalchemy.orm import Session

from tfidf_store import ModelError, Store
from tfidf_store.integrations.sqlalchemy import search


@pytest.fixture
def app(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=None)) as app:
        app.execute("CREATE TABLE issues (id INTEGER PRIMARY KEY, text TEXT)")
        app.execute("INSERT INTO issues VALUES (1, 'heart surgery'), (2, 'rocket orbit')")
        yield app


@pytest.fixture
def store(tmp_path, app, model):
    with Store(tmp_path / "app.db", install=True) as store:
        store.follow("issues")
        store.embed(model)
        yield store


def test_embed_reads_the_rows_as_they_are_now(store, app, model):
    store.drop_model()
    app.execute("UPDATE issues SET text = 'storm' WHERE id = 1")
    model.seen.clear()
    assert store.embed(model) == 2
    assert "storm" in model.seen
    assert "heart surgery" not in model.seen


def test_a_read_only_store_takes_its_function_while_rows_are_queued(store, app, model):
    app.execute("UPDATE issues SET text = 'storm' WHERE id = 1")
    with Store(store.path, readonly=True) as reader:
        assert reader.embed(model) == 0
        assert reader.matches("spacecraft") == ["2"]
        assert reader.matches("cardiac") == []


def test_vectors_that_another_writer_kept_out_come_with_the_next_change(store, app, model):
    def take_the_lock(texts):
        model.before = None
        app.execute("BEGIN IMMEDIATE")

    app.execute("INSERT INTO issues VALUES (3, 'storm')")
    model.before = take_the_lock
    assert store.matches("tempest") == []
    app.execute("INSERT INTO issues VALUES (4, 'bread')")
    app.execute("COMMIT")
    assert store.matches("tempest") == ["3"]


def test_sync_embeds_the_rows_that_a_process_without_the_model_applied(store, app):
    store.sync()
    app.execute("INSERT INTO issues VALUES (3, 'storm')")
    with Store(store.path) as other:
        assert other.stats().pending_vectors == 1
    store.sync()
    assert store.matches("tempest") == ["3"]


def test_repeated_syncs_warn_of_a_missing_model_once(store, app, caplog):
    app.execute("INSERT INTO issues VALUES (3, 'storm')")
    with Store(store.path) as other:
        other.sync()
        other.sync()
    assert len(caplog.records) == 1


def test_rows_by_words_alone_need_no_model_for_a_suggestion(store):
    engine = create_engine(f"sqlite:///{store.path}", poolclass=NullPool)
    issues = Table("issues", MetaData(), autoload_with=engine)
    with Store(store.path) as other, Session(engine) as session:
        assert search(other, session, select(issues), "rockt orbit", meaning=0).suggestion == "rocket orbit"


def test_a_row_that_the_model_refuses_holds_up_no_other(store, app, model):
    def refuse(texts):
        if "poison" in texts:
            raise ValueError("no")

    model.before = refuse
    app.execute("INSERT INTO issues VALUES (3, 'storm'), (4, 'poison'), (5, 'bread')")
    assert store.matches("tempest loaf") == ["3", "5"]
    with pytest.raises(ModelError, match=r"cannot embed '4': .* raised ValueError"):
        store.embed()
    assert store.stats().pending_vectors == 1


def test_a_model_that_is_down_is_not_tried_on_each_row(store, app, model):
    calls = []

    def fail(texts):
        calls.append(texts)
        raise OSError("down")

    model.before = fail
    app.executemany("INSERT INTO issues (text) VALUES (?)", [(f"storm {n}",) for n in range(50)])
    store.sync()
    assert (len(calls), store.stats().pending_vectors) == (2, 50)
