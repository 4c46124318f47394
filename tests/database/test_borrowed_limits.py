"""What an app's connection cannot do for us, and what it must not suffer from us."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy

from tests.database.outside import query
from tfidf_store import InvalidInputError, NotAStoreError, StorageError, Store, StoreBusyError


@pytest.fixture
def connection(store, path):
    with closing(sqlite3.connect(path, timeout=0)) as connection:
        connection.execute("CREATE TABLE orders (n)")
        yield connection


@pytest.fixture
def engine(path):
    engine = sqlalchemy.create_engine(f"sqlite:///{path}", connect_args={"timeout": 0})
    yield engine
    engine.dispose()


def test_using_shares_the_caches_and_runs_one_statement(store, connection):
    store.search("rocket")
    statements = []
    connection.set_trace_callback(statements.append)
    bound = store.using(connection)
    assert statements == ["PRAGMA database_list"]
    bound.search("rocket")
    assert not [each for each in statements if "tfidf_snapshot" in each]


def test_a_read_spares_the_apps_open_cursor(store, connection):
    rows = connection.execute("SELECT value FROM json_each('[1, 2, 3]'), tfidf_documents")
    assert [(n, store.using(connection).count("rocket")) for (n,) in rows] == [(1, 1), (2, 1), (3, 1)]


def test_an_apps_old_snapshot_stays_old_and_cannot_write(store, connection):
    connection.execute("BEGIN")
    bound = store.using(connection)
    assert bound.count("rocket") == 1
    store.add("another rocket")
    assert (store.count("rocket"), bound.count("rocket"), store.count("rocket")) == (2, 1, 2)
    with pytest.raises(StoreBusyError, match="roll back and try again"):
        bound.add("late")


def test_the_apps_savepoint_undoes_our_write(store, connection):
    connection.execute("INSERT INTO orders VALUES (1)")
    connection.execute("SAVEPOINT attempt")
    store.using(connection).add("comet")
    assert store.using(connection).count("comet") == 1
    connection.execute("ROLLBACK TO attempt")
    assert store.using(connection).count("comet") == 0


def test_a_full_disk_says_that_the_apps_work_is_undone(store, connection, path):
    connection.execute("PRAGMA max_page_count = 1")
    connection.execute("INSERT INTO orders VALUES (1)")
    with pytest.raises(StorageError, match="disk is full, which undoes the transaction") as caught:
        store.using(connection).add("secret " * 10_000)
    assert "secret" not in str(caught.value)
    assert connection.in_transaction == (not hasattr(caught.value, "__notes__"))
    connection.rollback()
    assert (store.count("secret"), store.check()) == (0, [])


def test_a_transaction_that_sqlite_ended_is_not_half_committed(store, connection):
    connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="already ended"), store.using(connection).transaction() as bound:
        bound.add("first")
        with pytest.raises(StorageError, match="disk is full"):
            bound.add("large " * 10_000)
        bound.add("last")
    assert len(store) == 1


def test_a_store_made_in_a_transaction_goes_with_its_rollback():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("BEGIN")
        store = Store(connection)
        connection.rollback()
        assert connection.execute("SELECT * FROM sqlite_master").fetchall() == []
        with pytest.raises(NotAStoreError, match="rolled back"):
            store.search("rocket")


def test_a_busy_begin_event_gives_our_error(store, engine):
    sqlalchemy.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    with store.transaction(), engine.connect() as connection, pytest.raises(StoreBusyError):
        store.using(connection).add("late")


@pytest.mark.parametrize("other", ["other.db", ":memory:"])
def test_using_refuses_another_database(store, other, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(other)) as connection, pytest.raises(InvalidInputError, match="same file"):
        store.using(connection)


def test_an_engine_is_refused_with_advice(store, engine):
    for use in (Store, store.using):
        with pytest.raises(InvalidInputError, match=r"engine\.connect\(\)"):
            use(engine)


def test_a_closed_connection_is_reported(store, connection, engine):
    for each in (connection, engine.connect()):
        bound = store.using(each)
        each.close()
        with pytest.raises(StorageError, match=r"connection.*closed"):
            bound.search("rocket")


def test_a_connection_that_gives_bytes_is_refused(store, connection):
    connection.text_factory = bytes
    with pytest.raises(InvalidInputError, match="text_factory"):
        store.using(connection)


def test_a_utf16_database_is_refused(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA encoding = 'UTF-16le'; CREATE TABLE orders (n)")
        with pytest.raises(NotAStoreError, match="UTF-8"):
            Store(connection)
    assert query(path, "SELECT name FROM sqlite_master") == [("orders",)]
