"""The SQL functions, the view of metadata, and the cosine that docs/sql.md works out."""

import json
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy

from tfidf_store import Document, InvalidInputError, Store
from tfidf_store.integrations.sql import install

PAGE = (Path(__file__).parents[2] / "docs/sql.md").read_text("utf-8")
[COSINE] = re.findall(r'(?s)COSINE = """(.*?)"""', PAGE)


@pytest.fixture
def connection(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as connection:
        install(store, connection)
        yield connection


def pairs(connection, call, *values):
    return connection.execute(f"SELECT key, value FROM json_each({call})", values).fetchall()


def test_tfidf_search_gives_every_match_best_first(store, connection):
    store.add_many(Document(f"refund {'late ' * n}", id=f'né "{n}"') for n in range(30))
    expected = [(hit.id, pytest.approx(hit.score)) for hit in store.search("refund late", limit=100)]
    assert pairs(connection, "tfidf_search(?)", "refund late") == expected and len(expected) == 33


def test_tfidf_search_takes_options_as_json(connection):
    options = json.dumps({"where": {"tenant": "a"}, "order_by": "-year", "limit": 1})
    assert [id for id, _ in pairs(connection, "tfidf_search('refund', ?)", options)] == ["a2"]


def test_tfidf_postings_gives_counts(store, connection):
    store.add("short, short, short 404", id="c")
    assert pairs(connection, "tfidf_postings('short')") == [("a2", 1), ("c", 3)]
    assert pairs(connection, "tfidf_postings(404)") == [("c", 1)]


def test_null_and_unknown_words_match_nothing(connection):
    for call in ("tfidf_search(NULL)", "tfidf_search('')", "tfidf_postings(NULL)", "tfidf_postings('zebra')"):
        assert pairs(connection, call) == []


def test_the_functions_see_the_connections_own_transaction(store, connection):
    store.using(connection).add("zebra", id="new")
    assert pairs(connection, "tfidf_postings('zebra')") == [("new", 1)]
    connection.rollback()
    assert pairs(connection, "tfidf_postings('zebra')") == []


def test_the_connection_may_be_to_another_database_and_sqlalchemys(store):
    engine = sqlalchemy.create_engine("sqlite://")
    sqlalchemy.event.listen(engine, "connect", lambda driver, _: install(store, driver))
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE kept (id)")
        connection.exec_driver_sql("INSERT INTO kept VALUES ('a1')")
        connection.exec_driver_sql("INSERT INTO kept SELECT key FROM json_each(tfidf_search('window'))")
        assert connection.exec_driver_sql("SELECT id FROM kept").all() == [("a1",), ("a2",)]
    with pytest.raises(InvalidInputError, match="not Engine"):
        install(store, engine)
    engine.dispose()


def test_the_view_of_metadata_names_collections(store, connection):
    store.collection("wiki").add("page", id="a1", metadata={"année": [1]})
    store.collection("wiki").add("bare", id="bare")
    store.update_metadata("a1", {"year": 2021})
    store.remove("a2", "b1")
    rows = connection.execute("SELECT collection, id, metadata FROM tfidf_document_metadata ORDER BY 1, 2")
    assert [(name, id, json.loads(metadata)) for name, id, metadata in rows] == [
        ("", "a1", {"tenant": "a", "year": 2021}),
        ("wiki", "a1", {"année": [1]}),
        ("wiki", "bare", {}),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_cosine_in_one_select_equals_search(seed):
    chance, words = random.Random(seed), [f"word{n}" for n in range(25)]
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection, Store(connection) as store:
        install(store, connection)
        for _ in range(60):
            store.add(" ".join(chance.choices(words, k=chance.randint(1, 12))), id=chance.randrange(40))
        query = [*chance.choices(words, k=4), "unknown"]
        hits = store.search(" ".join(query), ranking="classic", limit=100)
        found = dict(connection.execute(COSINE, [json.dumps(query)]))
    assert hits and found == pytest.approx({hit.id: hit.score for hit in hits}, rel=1e-9)


@pytest.mark.parametrize("mode", ["delete", "wal"])
@pytest.mark.parametrize("isolation_level", ["DEFERRED", None])
def test_the_functions_keep_up_with_a_followed_table(tmp_path, mode, isolation_level):
    joined = "SELECT t.id FROM json_each(tfidf_search('rocket')) JOIN t ON t.id = key ORDER BY 1"
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=isolation_level)) as app:
        app.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE t (id INTEGER PRIMARY KEY, text)")
        with Store(tmp_path / "app.db", install=True) as store:
            store.follow("t")
            install(store, app)
            app.executescript("CREATE TABLE found (id); INSERT INTO t VALUES (1, 'rocket')")
            assert (app.execute(joined).fetchall(), app.in_transaction) == ([(1,)], False)
            app.execute("INSERT INTO t VALUES (2, 'rocket')")
            store.using(app).sync()
            app.execute(f"INSERT INTO found {joined}")
            app.commit()
            assert (app.execute("SELECT id FROM found").fetchall(), store.check()) == ([(1,), (2,)], [])


@pytest.mark.parametrize("isolation_level", ["DEFERRED", None])
@pytest.mark.parametrize("by_path", [True, False])
def test_a_statement_that_writes_never_acts_on_a_search_that_lacks_rows(
    tmp_path, caplog, isolation_level, by_path
):
    prune = "DELETE FROM t WHERE id NOT IN (SELECT key FROM json_each(tfidf_search('keep')))"
    with closing(sqlite3.connect(tmp_path / "app.db", isolation_level=isolation_level)) as app:
        app.executescript("CREATE TABLE t (id INTEGER PRIMARY KEY, text); INSERT INTO t VALUES (1, 'junk')")
        with Store(tmp_path / "app.db" if by_path else app, install=True) as store:
            store.follow("t")
            install(store, app)
            app.execute("INSERT INTO t VALUES (2, 'keep')")
            with pytest.raises(sqlite3.OperationalError):
                app.execute(prune)
            assert "sync() before it" in caplog.text
            assert app.execute("SELECT id FROM t").fetchall() == [(1,), (2,)]
            store.using(app).sync()
            app.execute(prune)
            app.commit()
            assert (app.execute("SELECT id FROM t").fetchall(), store.check()) == ([(2,)], [])
