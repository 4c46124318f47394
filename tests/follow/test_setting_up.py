import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tfidf_store import Document, InvalidInputError, NotAStoreError, Store, include_name


def schema(app):
    return app.execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("tickets", {}, "no table 'tickets'; the app's tables are issues, comments"),
        ("tfidf_documents", {}, "no table 'tfidf_documents'"),
        ("open", {}, "'open' is a view"),
        ("issues", {"text": "bdy"}, "no column 'bdy'"),
        ("issues", {"metadata": ["team"]}, "no column 'team'"),
        ("issues", {"id": "project"}, "'project' is not unique: 2 rows have '2'"),
        ("issues", {"id": "slug"}, "'slug' is NULL"),
        ("issues", {"text": []}, "text names no column"),
        ("issues", {"title": 3}, "title takes names"),
        ("issues", {"select": "SELECT id FROM issues"}, "no such column: issues.body"),
        ("issues", {"select": "DELETE FROM issues"}, "syntax error"),
        ("issues", {"select": "SELECT id, ? AS body FROM issues"}, "bindings"),
        ("issues", {"select": "SELECT issue_id AS id, body FROM comments"}, "reads 'comments'"),
        ("issues", {"select": "SELECT * FROM issues", "also": {"comments": "issue"}}, "no column 'issue'"),
        ("issues", {"also": {"comments": "issue_id"}}, "give the select too"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(app, table, options, message):
    app.executescript("CREATE VIEW open AS SELECT * FROM issues; UPDATE issues SET slug = NULL WHERE id = 1")
    store = Store(app)
    before = schema(app)
    with pytest.raises(InvalidInputError, match=message):
        store.follow(table, **{"text": "body", **options})
    assert (schema(app), store.follows, len(store)) == (before, None, 0)


def test_a_column_dropped_later_is_named_until_the_table_is_followed_without_it(app, store, reader):
    app.execute("ALTER TABLE issues DROP COLUMN project")
    app.execute("UPDATE issues SET body = 'fire'")
    for each in (store, reader):
        with pytest.raises(InvalidInputError, match="no column 'project'"):
            each.search("printer")
        assert "no column 'project'" in each.check()[0]
    store.follow("issues", text="body")
    assert reader.count("fire") == 3


@pytest.mark.parametrize(
    ("row", "id", "problem"),
    [
        ("'b', x'ff', 1", "b", "'text' is not UTF-8"),
        ("'b', CAST(x'ff' AS TEXT), 1", "b", "'text' is not UTF-8"),
        ("'b', 'fire', 9e999", "b", "at 'size'"),
        ("'b', 'fire', '{'", "b", "malformed JSON"),
        ("NULL, 'fire', 1", "", "'id' is NULL"),
        ("'a', 'fire', 1", "a", "not unique"),
        ("CAST(x'ff' AS TEXT), 'fire', 1", "'\\udcff'", "not UTF-8"),
        ("'b' || char(0), 'fire', 1", "'b\\x00'", "holds NUL"),
    ],
)
def test_a_bad_row_is_reported_and_blocks_nothing(row, id, problem):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as app:
        app.executescript("CREATE TABLE notes (id, text, size); INSERT INTO notes VALUES ('a', 'water', 1)")
        store, size = Store(app), "iif(typeof(size) = 'text', json(size), size) AS size"
        store.follow("notes", select=f"SELECT id, text, {size} FROM notes", metadata="size")
        app.execute(f"INSERT INTO notes VALUES ({row}), ('c', 'fire', 1)")
        assert store.matches("fire") == ["c"]
        assert problem in store.sync().failed[id]
        assert [problem in each for each in store.check()] == [True]
        app.execute("DELETE FROM notes WHERE rowid = 2")
        assert (store.sync().failed, store.check(), sorted(store.ids())) == ({}, [], ["a", "c"])


@pytest.mark.parametrize(
    ("key", "id"), [(-5, "-5"), (2.5, "2.5"), (3.0, "3"), ("'; DROP --é", "'; DROP --é"), (b"\0\xab", "00ab")]
)
def test_odd_names_and_any_type_of_key(key, id):
    table, column = '"my ""odd"" :table?"', '"the key\'s ]"'
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as app:
        app.execute(f'CREATE TABLE {table} ({column} PRIMARY KEY, "select", done BOOLEAN) WITHOUT ROWID')
        store = Store(app)
        store.follow('MY "odd" :table?', id="the key's ]", text="Select", metadata=["done", "the key's ]"])
        app.execute(f"INSERT INTO {table} VALUES (?, 42, 1)", [key])
        assert store.get(id).text == "42"
        assert store.ids(where={"done": True}) == [id]
        app.execute(f"DELETE FROM {table}")
        assert len(store) == 0


def test_a_key_that_changes_only_in_case_replaces_its_document(app):
    app.executescript(
        "CREATE TABLE tags (id TEXT PRIMARY KEY COLLATE NOCASE, text); INSERT INTO tags VALUES ('A', 1)"
    )
    store = Store(app)
    store.follow("tags")
    app.execute("REPLACE INTO tags VALUES ('a', 2)")
    assert list(store.documents()) == [Document("2", id="a")]


def test_many_rows_are_indexed_with_progress(app, store):
    app.execute(
        "WITH n(i) AS (SELECT 4 UNION SELECT i + 1 FROM n LIMIT 2997) INSERT INTO issues (id) SELECT i FROM n"
    )
    told = []
    report = store.follow("issues", text="body", progress=lambda *figures: told.append(figures))
    assert (report.added, report.updated, told[0][1], told[-1]) == (2997, 3, 3000, (3000, 3000))


def test_following_again_needs_no_write(reader):
    assert reader.follow("issues", title="title", text="body", metadata=["project"]).unchanged == 3


def test_following_never_replaces_other_documents(store):
    with pytest.raises(InvalidInputError, match="follows the table 'issues'"):
        store.follow("comments", text="body")
    store.collection("notes").add("mine")
    with pytest.raises(InvalidInputError, match="has documents"):
        store.collection("notes").follow("comments", text="body")
    assert (store.collection("notes").unfollow(), len(store.collection("notes"))) == (0, 1)


def test_two_collections_follow_one_table_and_end_apart(app, store):
    before = schema(app)
    titles = store.collection("titles")
    titles.follow("issues", text="title")
    app.execute("DELETE FROM issues WHERE id = 1")
    assert titles.ids() == store.ids() == ["2", "3"]
    store.drop_collection("titles")
    assert schema(app) == before
    assert store.unfollow() == 2
    app.execute("DELETE FROM issues WHERE id = 2")
    assert app.execute("SELECT * FROM tfidf_queue").fetchall() == []
    store.add("now it takes other writes")


@pytest.mark.parametrize("is_by_path", [False, True])
def test_drop_leaves_the_database_as_it_was(app, path, is_by_path):
    def state():
        return schema(app), os.stat(path).st_mode, app.execute("PRAGMA journal_mode").fetchall()

    before = state()
    with Store(path, install=True) as store:
        store.collection("titles").follow("issues", text="title")
    for _ in range(2):
        Store.drop(path if is_by_path else app)
        assert state() == before
    app.executescript("DELETE FROM issues; ALTER TABLE issues RENAME TO tickets")


@pytest.mark.parametrize(
    "dependent",
    [
        "VIEW mine AS SELECT * FROM tfidf_idf",
        "TABLE mine (number REFERENCES tfidf_documents ON DELETE CASCADE)",
        "TABLE tfidf_mine (score)",
        "TRIGGER mine AFTER DELETE ON comments BEGIN SELECT * FROM tfidf_documents; END",
    ],
)
def test_drop_refuses_to_break_what_the_app_built_on_the_store(app, store, dependent):
    app.execute(f"CREATE {dependent}")
    with pytest.raises(InvalidInputError, match="mine"):
        Store.drop(app)
    assert len(store) == 3


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_drop_takes_out_an_older_store(path, revision):
    shutil.copy(Path(__file__).parents[1] / f"fixtures/{revision}.db", path)
    Store.drop(path)
    with closing(sqlite3.connect(path)) as app:
        assert not app.execute("SELECT * FROM sqlite_master WHERE name GLOB 'tfidf_*'").fetchall()


def test_drop_makes_no_file(path):
    with pytest.raises(NotAStoreError):
        Store.drop(path)
    assert not path.exists()


def test_the_apps_autogenerate_sees_nothing_of_ours(store, path):
    engine, models = sqlalchemy.create_engine(f"sqlite:///{path}"), sqlalchemy.MetaData()
    with engine.connect() as connection:
        models.reflect(connection, only=["issues", "comments"])
        context = MigrationContext.configure(connection, opts={"include_name": include_name})
        assert compare_metadata(context, models) == []
    engine.dispose()
