import sqlite3
import threading
from contextlib import closing
from io import StringIO

import pytest

from tfidf_store import Document, DocumentNotFoundError, InvalidInputError, Store


def exported(store):
    store.export(text := StringIO())
    return text.getvalue()


def unless_missing(read):
    def call(store):
        try:
            return read(store)
        except DocumentNotFoundError:
            return "missing"

    return call


READS = {
    "search": lambda s: [(hit.id, round(hit.score, 6)) for hit in s.search("printer jams ton*")],
    "browse": lambda s: [hit.id for hit in s.search(None, order_by="project")],
    "filter by id": lambda s: s.count(where={"$id": {"$in": ["1", "3"]}}),
    "len": len,
    "in": lambda s: 1 in s,
    "get": unless_missing(lambda s: s.get(1)),
    "chunks": unless_missing(lambda s: s.chunks(1)),
    "joined": unless_missing(lambda s: s.joined(1)),
    "vector": unless_missing(lambda s: s.vector(1)),
    "ids": lambda s: s.ids(),
    "named ids": lambda s: s.ids(1, 3),
    "named ids, filtered": lambda s: s.ids(1, 3, where={"project": {"$gt": 0}}),
    "documents": lambda s: list(s.documents()),
    "export": exported,
    "facets": lambda s: s.facets("project"),
    "metadata_keys": lambda s: s.metadata_keys(),
    "complete": lambda s: s.complete("ja"),
    "suggest": lambda s: s.suggest("jamss"),
    "vocabulary": lambda s: s.vocabulary(),
    "postings": lambda s: s.postings("printer"),
    "similar": lambda s: [hit.id for hit in s.similar(3)],
    "duplicates": lambda s: list(s.duplicates(0.01)),
}


@pytest.mark.parametrize("is_flushed", [False, True])
def test_no_read_shows_a_deleted_row(app, store, reader, is_flushed):
    if is_flushed:
        store.optimize()
        store.sync()
    with Store(":memory:") as fresh:
        fresh.add_many([store.get(2), store.get(3)])
        for name, read in READS.items():
            app.execute(
                "INSERT INTO issues VALUES (1, 'Jam', 'the printer jams', 1, 'jam', 0) ON CONFLICT DO NOTHING"
            )
            store.sync()
            assert read(reader) != read(fresh), name
            app.execute("DELETE FROM issues WHERE id = 1")
            assert read(reader) == read(fresh), name
            assert read(store) == read(fresh), name


def test_documents_skips_a_row_that_changes_while_it_is_left_out(app, reader):
    documents = reader.documents()
    app.execute("DELETE FROM issues WHERE id = 2")
    assert [each.id for each in documents] == ["1", "3"]


def test_sync_applies_what_a_reader_counts_as_pending(app, store, reader):
    app.execute("UPDATE issues SET views = views + 1")
    assert reader.stats().pending == 0
    app.executescript("UPDATE issues SET body = 'fire' WHERE id = 1; INSERT INTO issues (id) VALUES (4)")
    assert (reader.stats().follows, reader.stats().pending, reader.check()) == ("issues", 2, [])
    assert store.sync().changes == {"1": "updated", "4": "added"}
    assert (reader.stats().pending, reader.count("fire"), reader.get(4).text) == (0, 1, "")


@pytest.mark.parametrize("is_borrowed", [False, True])
def test_a_search_does_not_wait_out_another_writer(app, store, path, is_borrowed):
    with closing(sqlite3.connect(path, timeout=600)) as other:
        searching = store.using(other) if is_borrowed else store
        app.executescript("UPDATE issues SET body = 'printer fire' WHERE id = 1; BEGIN IMMEDIATE")
        assert searching.matches("printer") == ["3"]
        app.execute("COMMIT")
        assert searching.matches("printer") == ["3", "1"]
        assert not other.in_transaction


def test_a_search_in_the_apps_transaction_sees_its_changes_until_the_rollback(app, store):
    app.executescript("BEGIN; UPDATE issues SET body = 'fire'")
    assert (store.using(app).count("fire"), store.count("fire")) == (3, 0)
    app.execute("ROLLBACK")
    assert (store.using(app).count("fire"), store.count("printer")) == (0, 2)


def test_searches_on_threads_never_see_an_older_text_than_was_committed(app, store):
    committed, faults, is_done = [0], [], threading.Event()

    def search():
        while not is_done.is_set():
            least = committed[0]
            faults.extend(hit.text for hit in store.search("version") if int(hit.text.split()[1]) < least)

    threads = [threading.Thread(target=search) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        for version in range(1, 15):
            app.execute("UPDATE issues SET body = ?", [f"version {version}"])
            committed[0] = version
    finally:
        is_done.set()
        for thread in threads:
            thread.join()
    assert (faults, store.count("14"), store.check()) == ([], 3, [])


@pytest.mark.parametrize(
    ("index", "values"),
    [
        ("(project, title)", "2, 'Login'"),
        ("(title COLLATE NOCASE)", "9, 'LOGIN'"),
        ('(lower("title") DESC, /* , ) */ project + 1)', "2, 'LOGIN'"),
        ("(project) -- (\n WHERE issues.title GLOB 'L*'", "2, 'Late'"),
    ],
)
def test_replace_removes_the_row_that_a_unique_index_displaces(app, store, reader, index, values):
    app.execute(f'CREATE UNIQUE INDEX "an (odd) name" ON issues {index}')
    store.sync()
    app.execute(f"REPLACE INTO issues (id, project, title) VALUES (4, {values})")
    assert (reader.ids(), store.ids()) == (["1", "3"], ["1", "3", "4"])


def test_a_remade_table_is_compared_and_gets_its_triggers_back(app, store, reader):
    app.executescript("""
        CREATE TABLE new (id INTEGER PRIMARY KEY, title, body, project);
        INSERT INTO new SELECT id, title, replace(body, 'jams', 'burns'), project FROM issues WHERE id != 2;
        DROP TABLE issues; ALTER TABLE new RENAME TO issues;
    """)
    assert reader.ids() == ["3"]
    assert store.sync().changes == {"1": "updated", "2": "removed"}
    app.execute("DELETE FROM issues WHERE id = 3")
    assert store.ids() == ["1"]


def test_a_once_unique_column_can_be_dropped_after_a_sync(app, store):
    app.execute("CREATE UNIQUE INDEX one_each ON issues (views, id)")
    store.sync()
    app.execute("DROP INDEX one_each")
    with pytest.raises(sqlite3.OperationalError, match="tfidf_follow"):
        app.execute("ALTER TABLE issues DROP COLUMN views")
    store.sync()
    app.execute("ALTER TABLE issues DROP COLUMN views")
    assert len(store) == 3


def test_a_generated_column_is_followed(app, path):
    app.execute("ALTER TABLE issues ADD COLUMN text AS (title || ' ' || views)")
    store = Store(app)
    store.follow("issues")
    app.execute("UPDATE issues SET views = 7 WHERE id = 2")
    assert store.matches("7") == ["2"]


def test_a_select_follows_tables_with_and_without_the_key(app):
    app.executescript("CREATE TABLE projects (id, name); INSERT INTO projects VALUES (1, 'red'), (2, 'blue')")
    select = """SELECT i.id, p.name, group_concat(c.body, ' ') AS said, json_group_array(c.id) AS comments
        FROM issues i JOIN projects p ON p.id = i.project
        LEFT JOIN comments c ON c.issue_id = i.id GROUP BY i.id;"""
    store, also = Store(app), {"comments": "issue_id", "projects": None}
    store.follow("issues", select=select, text=["name", "said"], metadata="comments", also=also)
    app.execute("INSERT INTO comments VALUES (8, 2, 'me too')")
    assert store.get(2) == Document("blue\n\nme too", id="2", metadata={"comments": [8]})
    app.execute("UPDATE projects SET name = 'green' WHERE id = 2")
    assert sorted(store.matches("green")) == ["2", "3"]


def test_a_backup_goes_on_following_its_own_copy_of_the_table(app, store, tmp_path):
    app.execute("DELETE FROM issues WHERE id = 1")
    store.backup(copy := tmp_path / "copy.db")
    with Store(copy, readonly=True) as reader, closing(sqlite3.connect(copy, isolation_level=None)) as other:
        assert reader.ids() == ["2", "3"]
        other.execute("DELETE FROM issues WHERE id = 2")
        assert reader.ids() == Store(other).ids() == ["3"]


def test_optimize_erases_a_deleted_row_from_the_store_and_goes_on_following(app, store):
    app.execute("DELETE FROM issues WHERE id = 1")
    store.optimize()
    assert app.execute("SELECT count(*) FROM tfidf_tokens WHERE token = 'jams'").fetchall() == [(0,)]
    app.execute("DELETE FROM issues WHERE id = 2")
    assert (store.ids(), store.check()) == (["3"], [])


def test_check_finds_a_change_that_no_trigger_saw_and_reindex_applies_it(app, store):
    app.executescript("UPDATE issues SET body = 'fire' WHERE id = 2; DELETE FROM tfidf_queue")
    assert store.check() == ["the documents differ from the table 'issues' at '2'"]
    store.reindex()
    assert (store.check(), store.count("fire")) == ([], 1)


def test_other_writes_are_refused(store, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (records := folder / "a.jsonl").write_text('{"text": "x"}\n')
    for write in (
        lambda: store.add("x"),
        lambda: store.add_many(["x"]),
        lambda: store.remove(1),
        lambda: store.update_metadata(1, {"a": 1}),
        lambda: store.add_files(folder),
        lambda: store.sync(folder),
        lambda: store.import_records(records),
        store.clear,
    ):
        with pytest.raises(InvalidInputError, match="follows the table 'issues'"):
            write()
    assert (store.ids(), store.folders()) == (["1", "2", "3"], [])


def test_a_changed_row_gets_its_vector_and_leaves_no_transaction_open(app, store, path):
    def model(texts):
        return [[float("fire" in text or "blaze" in text), float("printer" in text), 0.01] for text in texts]

    store.embed(model)
    app.execute("UPDATE issues SET body = 'fire' WHERE id = 2")
    with closing(sqlite3.connect(path)) as other:
        assert store.using(other).count("fire") == 1
        assert not other.in_transaction
    assert store.embed() == 0


def test_an_index_on_an_expression_is_not_worked_out_for_rows_that_it_leaves_out(app, store):
    app.execute(
        "CREATE UNIQUE INDEX keyed ON issues (json_extract(views, '$.k')) WHERE json_valid(issues.views)"
    )
    store.sync()
    app.execute("""INSERT INTO issues (id, body, views) VALUES (4, 'smoke', '{"k": 1}'), (5, 'smoke', '')""")
    app.execute("UPDATE issues SET body = 'smoke again' WHERE id = 5")
    assert store.matches("smoke") == ["4", "5"]
    app.execute("""REPLACE INTO issues (id, body, views) VALUES (6, 'smoke', '{"k": 1}')""")
    assert store.matches("smoke") == ["5", "6"]


@pytest.mark.parametrize("begin", ["BEGIN", ""])
def test_a_search_keeps_the_apps_last_rowid(app, store, begin):
    app.execute(begin)
    app.execute("INSERT INTO issues (id, body) VALUES (501, 'smoke')")
    assert store.using(app).matches("smoke") == ["501"]
    assert app.execute("SELECT last_insert_rowid()").fetchone() == (501,)
    app.commit()
    assert store.check() == []


@pytest.mark.parametrize(
    "schema",
    [
        "CREATE TABLE places (zip CHECK (own(zip) IS NOT NULL))",
        "CREATE TABLE places (zip COLLATE own UNIQUE)",
        "CREATE TABLE places (zip); CREATE INDEX by_zip ON places (own(zip))",
    ],
)
def test_upkeep_needs_none_of_the_apps_own_functions(app, store, tmp_path, schema):
    app.create_function("own", 1, str, deterministic=True)
    app.create_collation("own", lambda a, b: (a > b) - (a < b))
    app.executescript(f"{schema}; INSERT INTO places (rowid, zip) VALUES (7, '02134')")
    store.optimize()
    assert store.check() == []
    store.backup(tmp_path / "copy.db")
    with Store(tmp_path / "copy.db") as copy, closing(sqlite3.connect(tmp_path / "copy.db")) as rows:
        assert copy.matches("printer") == ["1", "3"]
        assert rows.execute("SELECT rowid, zip FROM places NOT INDEXED").fetchall() == [(7, "02134")]
    assert not list(tmp_path.glob(".tfidf*"))
