"""Upkeep of a store whose file also holds an app's tables."""

import sqlite3
from contextlib import closing

import pytest

from scripts.trials.writes import filled
from tests.database.outside import files_holding, query
from tfidf_store import Document, InvalidInputError, Store

NOTES = "SELECT rowid, tenant FROM notes"


@pytest.fixture(params=["delete", "wal"])
def app(request, path):
    """Its table has no primary key and a gap in its rowids, and it leaves what it deletes in the file."""
    with closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.executescript(f"""
            PRAGMA journal_mode = {request.param};
            PRAGMA secure_delete = OFF;
            CREATE TABLE notes (tenant);
            INSERT INTO notes VALUES ('gone'), ('acme'), ('globex');
            DELETE FROM notes WHERE rowid = 1;
        """)
        Store(app).close()
        yield app


def test_optimize_and_backup_keep_the_apps_rowids(app, path):
    with Store(path) as store:
        store.optimize()
        store.backup(copy := path.with_name("copy.db"))
    assert query(path, NOTES) == query(copy, NOTES) == [(2, "acme"), (3, "globex")]


@pytest.mark.parametrize("through_app", [False, True])
def test_optimize_leaves_no_trace_of_a_removed_document(app, path, through_app):
    with Store(path) as store:
        writer = store.using(app) if through_app else store
        model = filled(writer, 60)
        writer.add_many(
            Document("zanzibars " * (n % 7) ** 4, id=f"zanzibar{n}", metadata={"zanzibar": 1})
            for n in range(200)
        )
        writer.optimize()
        writer.remove(where={"zanzibar": 1})
        assert files_holding("zanzibar", path.parent)
        store.optimize()
        assert not files_holding("zanzibar", path.parent)
        model.require_same(store)
        assert store.check() == []
    assert query(path, "PRAGMA integrity_check") == [("ok",)]


def test_optimize_sets_off_no_trigger_or_cascade_of_the_apps(app, path):
    app.executescript("""
        CREATE TABLE stars (id REFERENCES tfidf_documents (id) ON DELETE CASCADE);
        CREATE TRIGGER "on ""delete" AFTER DELETE ON tfidf_documents BEGIN DELETE FROM notes; END;
        INSERT INTO stars VALUES ('launch');
    """)
    with Store(path) as store:
        store.add("rocket", id="launch")
        store.optimize()
        assert (len(query(path, NOTES)), query(path, "SELECT * FROM stars")) == (2, [("launch",)])
        store.remove("launch")
        assert query(path, NOTES) == []


def test_the_apps_refusal_is_not_damage(app):
    app.execute("CREATE TRIGGER shut BEFORE INSERT ON tfidf_documents BEGIN SELECT RAISE(ABORT, 'shut'); END")
    with pytest.raises(InvalidInputError, match=r"trigger .* \(shut\)"):
        Store(app).add("rocket")


def test_a_value_that_sqlite_cannot_hold_is_not_damage(app):
    store = Store(app)
    app.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
    with pytest.raises(InvalidInputError, match="longer than SQLite allows"):
        store.add("." * 20_000)
    with store._collection.tables() as sql, pytest.raises(InvalidInputError, match="too large"):
        sql.run("SELECT ?", [10**400])
