"""The app's own connection, in every mode that it may be in."""

import re
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest
import sqlalchemy
from sqlalchemy.orm import Session

from tests.database.outside import query
from tfidf_store import Document, InvalidInputError, ReadOnlyError, Store

NEW_PYTHON = pytest.mark.skipif(sys.version_info < (3, 12), reason="sqlite3 has `autocommit` from 3.12 on")
TRANSACTIONAL = [
    "sqlite3",
    "sqlite3 row_factory",
    "Connection",
    "Connection BEGIN event",
    "Session",
    "Session BEGIN event",
    pytest.param("sqlite3 autocommit=False", marks=NEW_PYTHON),
    pytest.param("Connection autocommit=False", marks=NEW_PYTHON),
]
AUTOCOMMITTING = [
    "sqlite3 isolation_level=None",
    "Connection AUTOCOMMIT",
    pytest.param("sqlite3 autocommit=True", marks=NEW_PYTHON),
]
DRIVER_OPTIONS = {
    "isolation_level=None": {"isolation_level": None},
    "autocommit=False": {"autocommit": False},
    "autocommit=True": {"autocommit": True},
}


class App:
    """Has a table of orders, and commits through its own layer."""

    def __init__(self, style, path, stack):
        layer, _, mode = style.partition(" ")
        options = DRIVER_OPTIONS.get(mode, {})
        if layer == "sqlite3":
            self.layer = stack.enter_context(closing(sqlite3.connect(path, **options)))
            if mode == "row_factory":
                self.layer.row_factory = lambda cursor, row: {"row": row}
            return
        engine = sqlalchemy.create_engine(f"sqlite:///{path}", connect_args=options)
        stack.callback(engine.dispose)
        if mode == "BEGIN event":
            sqlalchemy.event.listen(
                engine, "connect", lambda driver, _: setattr(driver, "isolation_level", None)
            )
            sqlalchemy.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        if mode == "AUTOCOMMIT":
            engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self.layer = stack.enter_context(Session(engine) if layer == "Session" else engine.connect())

    @property
    def connection(self):
        return self.layer.connection() if isinstance(self.layer, Session) else self.layer

    @property
    def driver(self):
        connection = self.connection
        return (
            connection
            if isinstance(connection, sqlite3.Connection)
            else connection.connection.driver_connection
        )

    def order(self):
        statement = "INSERT INTO orders VALUES (1)"
        is_driver = isinstance(self.layer, sqlite3.Connection)
        self.layer.execute(statement if is_driver else sqlalchemy.text(statement))


@pytest.fixture
def app(request, path, store):
    query(path, "CREATE TABLE orders (n)")
    with ExitStack() as stack:
        yield App(request.param, path, stack)


def committed(path):
    return query(path, "SELECT (SELECT COUNT(*) FROM orders), COUNT(*) - 1 FROM tfidf_documents")[0]


@pytest.mark.parametrize("app", TRANSACTIONAL, indirect=True)
class TestInTheAppsTransaction:
    @pytest.mark.parametrize("first", ["app", "store"])
    def test_both_commit_or_roll_back_together(self, app, store, path, first):
        for ending, kept in (("rollback", 0), ("commit", 1)):
            steps = [app.order, lambda: store.using(app.connection).add("comet", id="c")]
            for step in steps if first == "app" else reversed(steps):
                step()
            assert store.using(app.connection).count("comet") == 1
            assert (committed(path), store.count("comet")) == ((0, 0), 0)
            getattr(app.layer, ending)()
            assert committed(path) == (kept, kept)
            assert store.count("comet") == store.using(app.connection).count("comet") == kept

    def test_our_write_alone_is_committed_by_the_app(self, app, store, path):
        store.using(app.connection).add("comet")
        assert committed(path) == (0, 0)
        app.layer.commit()
        assert committed(path) == (0, 1)

    def test_caches_forget_what_was_rolled_back(self, app, store):
        """The second write takes the same row ids and token numbers as the first."""
        for word, other in (("comet", "meteor"), ("meteor", "comet")):
            bound = store.using(app.connection)
            bound.add(word, id=word, metadata={"word": word})
            assert [hit.id for hit in bound.search(f"{word} {other}", where={"word": word})] == [word]
            assert (bound.df(word), bound.df(other)) == (1, 0)
            app.layer.rollback()

    def test_a_failed_write_spares_the_apps_work(self, app, store, path):
        app.order()
        with pytest.raises(KeyboardInterrupt), store.using(app.connection).transaction() as bound:
            bound.add("comet")
            raise KeyboardInterrupt
        app.layer.commit()
        assert committed(path) == (1, 0)

    def test_a_failed_first_write_leaves_no_lock(self, app, store):
        with pytest.raises(InvalidInputError):
            store.using(app.connection).add_many([Document("comet"), 7])
        app.layer.rollback()
        store.add("not locked out")


@pytest.mark.parametrize("app", AUTOCOMMITTING, indirect=True)
def test_an_autocommitting_connection_commits_each_write(app, store, path):
    bound = store.using(app.connection)
    bound.add("comet")
    assert (committed(path), app.driver.in_transaction) == ((0, 1), False)
    with pytest.raises(KeyboardInterrupt), bound.transaction():
        bound.add("meteor")
        app.order()
        raise KeyboardInterrupt
    assert (committed(path), app.driver.in_transaction) == ((0, 1), False)


@pytest.mark.parametrize("app", TRANSACTIONAL + AUTOCOMMITTING, indirect=True)
def test_the_connection_is_left_as_it_was_found(app):
    driver, statements = app.driver, []
    before = driver.in_transaction, driver.isolation_level, driver.row_factory
    driver.set_trace_callback(statements.append)
    with Store(app.connection) as store:
        assert store.search("rocket")[0].id == "launch"
        assert (driver.in_transaction, driver.isolation_level, driver.row_factory) == before
        store.add("comet")
        store.optimize()
        store.reindex()
        assert store.check() == []
    assert not [each for each in statements if re.match("PRAGMA.*=|VACUUM", each)]
    app.order()


@pytest.mark.parametrize("style", TRANSACTIONAL + AUTOCOMMITTING)
def test_a_store_is_made_inside_the_apps_database(style, path):
    query(path, "CREATE TABLE orders (n)")
    query(path, "PRAGMA user_version = 7")
    with ExitStack() as stack:
        app = App(style, path, stack)
        Store(app.connection).close()
        app.layer.commit()
    assert query(path, "SELECT * FROM pragma_user_version, pragma_journal_mode") == [(7, "delete")]
    names = query(path, "SELECT name FROM sqlite_master WHERE name NOT GLOB '*tfidf_*'")
    assert names == [("orders",)]
    with Store(path) as store:
        store.add("comet")
        store.optimize()
        assert store.count("comet") == 1
    assert query(path, "PRAGMA journal_mode") == [("delete",)]


@pytest.mark.parametrize("app", ["sqlite3"], indirect=True)
def test_using_keeps_readonly(app, path):
    with Store(path, readonly=True) as store, pytest.raises(ReadOnlyError):
        store.using(app.connection).add("comet")
