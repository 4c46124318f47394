import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.database.outside import dump, query
from tfidf_store import InvalidInputError, Store, StoreVersionError

FIXTURE = Path(__file__).parents[1] / "fixtures" / "0001.db"


@pytest.fixture
def old(path):
    """The fixture, with the files that it was made from."""
    shutil.copy(FIXTURE, path)
    (notes := path.with_name("notes")).mkdir()
    (notes / "tides.txt").write_text("Spring tides flood the causeway twice a month.")
    (notes / "birds.md").write_text("# Birds\n\nPuffins are nesting on the northern cliffs.")
    return path


def test_chunks_names_and_times_are_filled_in(old):
    os.utime(old.with_name("notes") / "tides.txt", (0, 86_400))
    Store(old).close()
    assert query(old, "SELECT DISTINCT source FROM tfidf_documents WHERE is_chunk") == [("logbook",)]
    assert query(old, "SELECT id FROM tfidf_documents WHERE source = 'logbook' AND is_chunk IS NULL") == []
    assert query(old, "SELECT name FROM tfidf_documents WHERE name NOT NULL ORDER BY 1") == [
        ("notes/birds.md",),
        ("notes/tides.txt",),
    ]
    assert query(old, "SELECT modified FROM tfidf_source_files WHERE id = 'notes/tides.txt'") == [
        (86_400 * 10**9,)
    ]


def test_a_record_without_an_id_is_not_taken_for_a_chunk(old):
    query(
        old,
        "INSERT INTO tfidf_imports SELECT source, MIN(number), MAX(number), 1"
        " FROM tfidf_documents WHERE source = 'logbook'",
    )
    with Store(old) as store:
        records = store.ids(where={"$source": "logbook"})
        store.add("a remark", id="logbook")
        assert store.ids_from(old.with_name("logbook")) == records != []


def test_the_next_sync_keeps_set_metadata(old):
    query(
        old,
        """INSERT INTO tfidf_metadata SELECT number, '{"star":1}'
        FROM tfidf_documents WHERE id = 'notes/birds.md'""",
    )
    with Store(old) as store:
        assert store.sync(old.with_name("notes")).changes == {"notes/birds.md": "updated"}
        assert store.get("notes/birds.md").headings == ((0, 0, 1, "Birds"),)
        assert store.get("notes/birds.md").metadata == {"star": 1}
        (old.with_name("notes") / "birds.md").write_text("---\nstar: 0\nkind: bird\n---\nTerns.")
        store.sync()
        assert store.get("notes/birds.md").metadata == {"star": 1, "kind": "bird"}


def test_a_backup_of_an_upgraded_store_syncs_as_it_does(old, tmp_path):
    (tmp_path / "bk").mkdir()
    with Store(old) as store:
        store.backup(tmp_path / "bk/s.db")
    with Store(tmp_path / "bk/s.db") as backup:
        assert backup.sync(old.with_name("notes")).changes == {"notes/birds.md": "updated"}


STARS = """
    CREATE TABLE stars (id REFERENCES tfidf_documents (id) ON DELETE CASCADE);
    INSERT INTO stars (rowid, id) VALUES (7, 'launch');
"""


@pytest.mark.parametrize("enforced", ["ON", "OFF"])
@pytest.mark.parametrize(
    ("script", "named"),
    [
        (STARS, "foreign key from stars to tfidf_documents.*CREATE UNIQUE INDEX"),
        (
            "CREATE TABLE pins (id REFERENCES tfidf_folders); INSERT INTO pins VALUES ('notes')",
            "foreign key from pins to tfidf_folders",
        ),
        ("CREATE VIEW state AS SELECT * FROM tfidf_snapshot", "view state"),
        ("CREATE TRIGGER saved AFTER INSERT ON tfidf_snapshot BEGIN SELECT 1; END", "trigger saved"),
        (
            "CREATE TABLE t (n); CREATE TRIGGER peek UPDATE ON t BEGIN SELECT * FROM tfidf_snapshot; END",
            "trigger peek",
        ),
        ("CREATE INDEX constant ON tfidf_snapshot (1 + 1)", "index constant"),
    ],
)
def test_an_upgrade_is_refused_and_names_what_it_would_break(old, script, named, enforced):
    with closing(sqlite3.connect(old)) as app:
        app.executescript(f"PRAGMA foreign_keys = {enforced}; {script}")
        before = dump(old)
        with pytest.raises(StoreVersionError, match=named):
            Store(app)
    assert dump(old) == before


def test_a_foreign_key_to_ids_goes_on_working_with_the_advised_index(old):
    with closing(sqlite3.connect(old)) as app:
        app.executescript(f"PRAGMA foreign_keys = ON; {STARS}")
        app.execute("CREATE UNIQUE INDEX document_ids ON tfidf_documents (id)")
        store = Store(app)
        app.execute("INSERT INTO stars VALUES ('coast')")
        assert app.execute("SELECT rowid, id FROM stars").fetchall() == [(7, "launch"), (8, "coast")]
        with pytest.raises(InvalidInputError, match="unique index of the app's"):
            store.collection("other").add("rocket", id="launch")


def test_the_apps_views_triggers_and_indexes_go_on_working(old):
    with closing(sqlite3.connect(old)) as app:
        app.executescript("""
            CREATE TABLE audit (id);
            CREATE TABLE likes (number REFERENCES tfidf_documents);
            CREATE VIEW common AS SELECT token FROM tfidf_idf WHERE df = 2;
            CREATE INDEX by_options ON tfidf_folders (options);
            CREATE TRIGGER edited UPDATE ON tfidf_documents BEGIN INSERT INTO audit VALUES (new.id); END;
            CREATE TRIGGER filed AFTER INSERT ON tfidf_folders BEGIN INSERT INTO audit VALUES (new.id); END;
        """)
    with Store(old) as store:
        assert query(old, "SELECT * FROM audit") == []
        old.with_name("new").mkdir()
        store.sync(old.with_name("new"))
    assert ("new",) in query(old, "SELECT * FROM audit")
    assert ("rocket",) in query(old, "SELECT * FROM common")
    assert len(query(old, "SELECT 1 FROM sqlite_master WHERE name IN ('by_options', 'edited')")) == 2


def test_the_upgrade_shows_its_progress_and_keeps_every_document(old):
    columns = "SELECT number, id, source, line, page, title, text, json FROM tfidf_documents"
    everything = f"{columns} LEFT JOIN tfidf_metadata ON document = number ORDER BY number"
    before, steps = query(old, everything), []
    Store(old, progress=lambda *step: steps.append(step)).close()
    assert (query(old, everything), steps[-1]) == (before, (len(before), len(before)))
    assert steps[0] == (0, None)
