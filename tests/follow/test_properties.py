"""After any SQL, rollback or change of schema, a followed table reads as a fresh index of its rows does."""

import sqlite3
import tempfile
from contextlib import suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tfidf_store import Document, Store

WORDS = ["ant", "bee", "cat", "dog", "elk"]
COLUMNS = "(id INTEGER PRIMARY KEY, body TEXT, project INTEGER, slug TEXT UNIQUE)"
THREADS = """SELECT id, ifnull(body, '') || ' ' || ifnull(said, '') AS text FROM issues
LEFT JOIN (SELECT issue_id, max(body) AS said FROM comments GROUP BY issue_id) ON issue_id = id"""
WRITES = [
    "INSERT INTO issues (body, project, slug) VALUES (:text, :b, :slug)",
    "INSERT OR REPLACE INTO issues (id, body, project, slug) VALUES (:a, :text, :b, :slug)",
    "INSERT OR FAIL INTO issues (id, body) VALUES (:a, :text), (:b, :text)",
    "INSERT INTO issues (id, body) VALUES (:a, :text) ON CONFLICT (id) DO UPDATE SET body = :text",
    "UPDATE issues SET body = :text WHERE id >= :a",
    "UPDATE OR ABORT issues SET project = :b WHERE id = :a",
    "UPDATE OR REPLACE issues SET slug = :slug WHERE id = :a",
    "UPDATE OR REPLACE issues SET rowid = :b WHERE id = :a",
    "DELETE FROM issues WHERE id = :a",
    "DELETE FROM issues",
    "REPLACE INTO comments VALUES (:a, :b, :text)",
    "UPDATE comments SET issue_id = :b WHERE id = :a",
    "DELETE FROM comments WHERE id = :a",
]
MIGRATIONS = [
    f"CREATE TABLE new {COLUMNS}; INSERT INTO new SELECT id, body || ' elk', project, slug FROM issues;"
    "DROP TABLE issues; ALTER TABLE new RENAME TO issues",
    "CREATE UNIQUE INDEX one_each ON issues (project)",
    "CREATE UNIQUE INDEX one_each ON issues (substr(body, 1, 3) DESC) WHERE project > 2",
    "DROP INDEX one_each",
    "ALTER TABLE issues ADD COLUMN extra",
    "CREATE TABLE other (x); DROP TABLE other",
]
numbers = st.integers(1, 5)
texts = st.none() | st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)


def assert_same(store, documents):
    with Store(":memory:") as fresh:
        fresh.add_many(documents)
        assert {each.id: each for each in store.documents()} == {each.id: each for each in documents}
        assert store.vocabulary() == fresh.vocabulary()
        for where in (None, {"project": {"$gt": 2}}):
            scores = [
                {h.id: h.score for h in each.search("ant bee elk", limit=999, where=where)}
                for each in (store, fresh)
            ]
            assert scores[0] == pytest.approx(scores[1])


class App(RuleBasedStateMachine):
    @initialize()
    def begin(self):
        self.folder = tempfile.TemporaryDirectory()
        path = f"{self.folder.name}/app.db"
        self.app = sqlite3.connect(path, isolation_level=None)
        self.app.executescript(f"""
            PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;
            CREATE TABLE issues {COLUMNS};
            CREATE TABLE comments (id INTEGER PRIMARY KEY, issue_id, body,
                FOREIGN KEY (issue_id) REFERENCES issues ON DELETE CASCADE);
            INSERT INTO issues VALUES (1, 'ant', 1, 'a'), (2, 'bee ant', 3, 'b'), (3, 'cat', 4, 'c');
        """)
        self.inside = Store(self.app)
        self.inside.follow("issues", text="body", metadata="project")
        self.inside.collection("threads").follow("issues", select=THREADS, also={"comments": "issue_id"})
        self.outside, self.reader = Store(path), Store(path, readonly=True)

    def teardown(self):
        if hasattr(self, "reader"):
            self.reads_every_change(False)
            assert self.inside.check() == self.inside.collection("threads").check() == []
            for each in (self.reader, self.outside, self.app):
                each.close()
            self.folder.cleanup()

    def expected(self):
        rows = self.app.execute("SELECT id, body, project FROM issues")
        issues = [Document(body or "", id=id, metadata={"project": project}) for id, body, project in rows]
        return {None: issues, "threads": [Document(text, id=id) for id, text in self.app.execute(THREADS)]}

    @rule(
        writes=st.lists(
            st.tuples(st.sampled_from(WRITES), numbers, numbers, texts, st.sampled_from("abc")), max_size=3
        )
    )
    def write(self, writes):
        for statement, a, b, text, slug in writes:
            with suppress(sqlite3.IntegrityError):
                self.app.execute(statement, {"a": a, "b": b, "text": text, "slug": slug})

    @rule(migration=st.sampled_from(MIGRATIONS))
    def migrate(self, migration):
        with suppress(sqlite3.IntegrityError, sqlite3.OperationalError):
            for statement in migration.split(";"):
                self.app.execute(statement)

    @rule(
        step=st.sampled_from(["SAVEPOINT s", "SAVEPOINT s", "ROLLBACK TO s", "ROLLBACK", "COMMIT", "VACUUM"])
    )
    def transact(self, step):
        with suppress(sqlite3.OperationalError):
            self.app.execute(step)

    @rule(is_outside=st.booleans())
    def reads_every_change(self, is_outside):
        store = self.outside if is_outside and not self.app.in_transaction else self.inside
        for name, documents in self.expected().items():
            assert_same(store.collection(name), documents)

    @precondition(lambda self: not self.app.in_transaction)
    @rule()
    def reader_leaves_out_only_pending_rows(self):
        for name, documents in self.expected().items():
            reader = self.reader.collection(name)
            shown = set(reader.ids())
            assert_same(reader, [each for each in documents if each.id in shown])
            assert len(documents) - len(shown) <= reader.stats().pending


TestApp = App.TestCase
TestApp.settings = settings(max_examples=25, stateful_step_count=25, derandomize=True, deadline=None)
