import itertools
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy
from alembic import command, op
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from scripts.trials.children import Child, results
from scripts.trials.followed import hashed_words
from scripts.trials.model import TrialError
from tests.database.outside import dump, query
from tfidf_store import Analyzer, Store, StoreError, StoreVersionError, include_name, opening
from tfidf_store.analysis import analyzer
from tfidf_store.tables.format import REVISION, VERSION_TABLE
from tfidf_store.tables.lifecycle import migrate, revisions

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
CURRENT = REVISION
REVISIONS = [script.revision for script in ScriptDirectory(migrate.SCRIPT_FOLDER).walk_revisions()]

NEXT_REVISION = f"""
import sqlalchemy as sa

revision, down_revision = "next", "{CURRENT}"


def upgrade(op):
    op.create_table("tfidf_upgrades", sa.Column("documents", sa.Integer))
    op.execute("INSERT INTO tfidf_upgrades SELECT COUNT(*) FROM tfidf_documents")
    definition = sa.text("SELECT sql FROM sqlite_master WHERE name = 'tfidf_document_metadata'")
    view = op.get_bind().scalar(definition)
    op.execute("DROP VIEW tfidf_document_metadata")
    with op.batch_alter_table("tfidf_metadata", recreate="always") as batch:
        batch.alter_column("json", nullable=True)
    op.execute(view)
"""


@pytest.fixture
def old(path):
    shutil.copy(FIXTURES / f"{CURRENT}.db", path)
    return path


@pytest.fixture
def scripts(tmp_path):
    return shutil.copytree(migrate.SCRIPT_FOLDER, tmp_path / "100% migrations")


@pytest.fixture
def next_release(scripts, monkeypatch):
    """Make this the next release, whose revision may end with one more line."""

    def install(last_line=""):
        (scripts / "versions" / "next.py").write_text(f"{NEXT_REVISION}    {last_line}\n")
        monkeypatch.setattr(migrate, "SCRIPT_FOLDER", scripts)
        for module in (migrate, revisions, opening):
            monkeypatch.setattr(module, "REVISION", "next")

    return install


@contextmanager
def connected(path):
    with sqlalchemy.create_engine(f"sqlite:///{path}", poolclass=sqlalchemy.NullPool).begin() as connection:
        yield connection


def config_for(connection, folder=migrate.SCRIPT_FOLDER):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def layout(path):
    rows = query(path, "SELECT name, type, sql FROM sqlite_master")
    return {name: (kind, re.findall(r"\w+|\S", sql or "")) for name, kind, sql in rows}


def assert_whole(path):
    with Store(path) as store:
        assert store.check() == []
        assert store.analyzer == Analyzer(language="english")
        assert {hit.id for hit in store.search("launched rockets")} == {"launch", "coast"}
        assert (store.get("launch").title, store.get("launch").metadata) == ("Launch day", {"year": 2025})
        assert store.count("walrus comet jams") == 0
        assert store.count('"trimmed the lamp"', where={"$source": "logbook", "keeper.name": "Ada"}) > 1
        assert [hit.id for hit in store.search("zurich 東京", match="all")] == ["café"]
        assert [hit.id for hit in store.search("puffin")] == ["notes/birds.md"]
        assert query(path, "SELECT df FROM tfidf_idf WHERE token = 'rocket'") == [(2,)]

        (notes := path.with_name("notes")).mkdir()
        (notes / "tides.txt").write_text("Neap tides.")
        store.sync(notes)
        assert (store.count("puffin causeway"), store.count("neap"), store.check()) == (0, 1, [])


def assert_app_is_whole(path):
    assert query(path, "SELECT COUNT(*) FROM tfidf_queue") == [(1,)]
    query(path, "INSERT INTO issues VALUES (4, 'Fog', 'The horn is silent.', 'tower')")
    with Store(path) as store:
        issues = store.collection("issues")
        assert issues.embed(hashed_words) == 2  # The first row has its vector already.
        assert set(issues.scores("oil horn paper", where={"project": "tower"}, meaning=0)) == {"2", "4"}
        assert (issues.count("wick", meaning=0), list(issues.sync().failed)) == (0, ["3"])
        [best] = issues.search("Paper jam The printer jams on damp paper.", meaning=1, limit=1)
        assert (best.id, best.score) == ("1", pytest.approx(1))
        query(path, "DELETE FROM issues WHERE id = 3")
        assert (len(issues), issues.check()) == (3, [])


def test_a_new_store_equals_the_chain_of_revisions(store, path, tmp_path):
    with connected(chained := tmp_path / "chained.db") as connection:
        command.upgrade(config_for(connection), "head")
    assert layout(path) == layout(chained)
    assert query(chained, f"SELECT * FROM {VERSION_TABLE}") == [(CURRENT,)]


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_fixture_of_every_revision_opens_whole(revision, path, tmp_path):
    shutil.copy(FIXTURES / f"{revision}.db", path)
    assert_whole(path)
    Store(new := tmp_path / "new.db").close()
    assert layout(path).keys() == layout(new).keys()


@pytest.mark.parametrize("revision", [each for each in REVISIONS if each >= "0003"])
def test_headings_labels_vectors_and_queued_rows_last(revision, path, tmp_path):
    with Store(shutil.copy(FIXTURES / f"{revision}.db", path)) as store:
        [hit] = store.search("puffin")
        assert (hit.heading, hit.metadata) == ("Birds", {"season": "spring"})
    assert_app_is_whole(shutil.copy(FIXTURES / f"{revision}-app.db", tmp_path / "app.db"))


@pytest.mark.parametrize("revision", [each for each in REVISIONS if each != CURRENT])
def test_an_upgrade_that_is_killed_at_any_statement_leaves_the_store_as_it_was(revision, path):
    def upgrade_and_die(fatal):
        writes, connect = itertools.count(1), sqlite3.connect

        def die_in_time(statement):
            is_write = not statement.lstrip("- \n").startswith(("SELECT", "PRAGMA", "BEGIN", "ROLLBACK"))
            if is_write and next(writes) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        def traced(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.execute("PRAGMA cache_size = 1")  # So that unfinished work reaches the disk.
            connection.set_trace_callback(die_in_time)
            return connection

        sqlite3.connect = traced
        Store(path)

    shutil.copy(FIXTURES / f"{revision}.db", path)
    before = dump(path)
    for fatal in itertools.count(1):
        try:
            Child(upgrade_and_die, fatal).result()
            break
        except TrialError as error:
            assert "died" in str(error)
        assert dump(path) == before
    assert fatal > 15
    assert_whole(path)


def test_the_script_writes_such_a_fixture(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    subprocess.run([sys.executable, ROOT / "scripts" / "make-fixture", tmp_path], check=True)
    made = tmp_path / f"{CURRENT}.db"
    assert tmp_path.name.encode() not in made.read_bytes()
    assert query(made, "SELECT COUNT(*) > 0 FROM tfidf_segments") == [(1,)]
    assert query(made, "SELECT DISTINCT change FROM tfidf_log WHERE document ORDER BY 1") == [
        (-1,),
        (0,),
        (1,),
    ]
    assert_whole(made)
    assert_app_is_whole(tmp_path / f"{CURRENT}-app.db")


def test_a_developer_can_generate_and_apply_a_revision(old, scripts):
    query(old, "CREATE TABLE orders (n)")
    query(old, "DROP INDEX tfidf_documents_by_id")
    with connected(old) as connection:
        command.revision(config := config_for(connection, scripts), "Index ids", autogenerate=True)
        command.upgrade(config, "head")
    assert {"orders", "tfidf_documents_by_id"} <= layout(old).keys()


def test_opening_upgrades(old, next_release):
    next_release()
    assert_whole(old)
    assert query(old, f"SELECT * FROM {VERSION_TABLE}, tfidf_upgrades WHERE documents")[0][0] == "next"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        ("op.execute('NONSENSE')", StoreError),
        ("1 / 0", StoreError),
        ("raise KeyboardInterrupt", KeyboardInterrupt),
    ],
)
def test_a_failed_upgrade_leaves_the_store_as_it_was(old, next_release, failure, raised):
    before = dump(old)
    next_release(failure)
    with pytest.raises(raised):
        Store(old)
    assert dump(old) == before


def test_racing_threads_and_processes_upgrade_each_store_once(old, next_release):
    next_release()
    paths = [old, shutil.copy(old, old.with_name("other.db"))]

    def open_in_threads():
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda path: Store(path).close(), paths * 2))

    results([Child(open_in_threads) for _ in range(3)])
    assert [query(path, "SELECT COUNT(*) FROM tfidf_upgrades") for path in paths] == [[(1,)]] * 2


def test_a_readonly_open_says_that_the_store_needs_upgrading(old, next_release):
    before = old.read_bytes()
    next_release()
    with pytest.raises(StoreVersionError, match="needs upgrading"):
        Store(old, readonly=True)
    assert old.read_bytes() == before


@pytest.mark.parametrize("readonly", [False, True])
def test_a_newer_store_is_refused_unchanged(old, readonly):
    query(old, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = old.read_bytes()
    with pytest.raises(StoreVersionError, match="upgrade tfidf-store"):
        Store(old, readonly=readonly)
    assert old.read_bytes() == before


def test_an_open_store_stops_when_a_newer_release_upgrades_its_file(old, next_release):
    with Store(old) as store:
        store.add("rocket")
        store.search("rocket")
        Child(lambda: next_release() or Store(old).close()).result()
        for use in (lambda: store.search("rocket"), lambda: store.add("rocket"), store.reindex):
            with pytest.raises(StoreVersionError, match="upgrade tfidf-store"):
                use()


def test_what_a_process_of_format_0002_relies_on_is_gone_after_the_upgrade(path):
    """It checks the format only when a stamp is new to it, and reads tfidf_files before its other writes."""
    shutil.copy(FIXTURES / "0002.db", path)
    stamps = "SELECT stamp FROM tfidf_log UNION SELECT stamp FROM tfidf_generation"
    before = set(query(path, stamps))
    Store(path).close()
    assert before.isdisjoint(query(path, stamps))
    assert "tfidf_files" not in layout(path)


def test_an_upgrade_says_so_once(old, next_release, capsys):
    next_release()
    for _ in range(2):
        Store(old).close()
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith(f"upgraded {old} from format {CURRENT} to next")


@pytest.mark.parametrize("has_new_rules", [False, True])
def test_an_upgrade_treats_every_collection_and_rebuilds_only_outdated_indexes(
    path, next_release, monkeypatch, has_new_rules
):
    analyzers = {None: Analyzer(), "plain": Analyzer(), "own": Analyzer(tokenizer=split_at_commas)}
    with Store(path) as store:
        for name, chosen in analyzers.items():
            store.collection(name, analyzer=chosen).add("red fox,hen")
    next_release()
    monkeypatch.setattr(analyzer, "RULES_VERSION", analyzer.RULES_VERSION + has_new_rules)
    steps = []
    with Store(path, progress=lambda *step: steps.append(step)) as store:
        assert steps.count((1, 1)) == 2 * has_new_rules
        for name, chosen in analyzers.items():
            collection = store.collection(name, analyzer=chosen)
            assert (collection.count("hen"), collection.check()) == (1, [])
        assert "red_fox" in collection.vocabulary()


def split_at_commas(text):
    return [(found[0], *found.span()) for found in re.finditer("[^,]+", text)]


def test_an_upgrade_in_the_apps_transaction_rolls_back_with_it(old, next_release):
    before = dump(old)
    next_release()
    with closing(sqlite3.connect(old)) as connection:
        connection.row_factory = lambda cursor, row: {"row": row}
        connection.execute("BEGIN")
        assert Store(connection).count("rocket") == 2
        connection.rollback()
    assert dump(old) == before


def test_an_upgrade_inside_the_apps_own_migration_does_not_disturb_it(old, next_release):
    next_release()
    with connected(old) as connection, Operations.context(MigrationContext.configure(connection)):
        op.create_table("before", sqlalchemy.Column("n", sqlalchemy.Integer))
        Store(op.get_bind()).add("seeded by the app", id="seed")
        op.create_table("after", sqlalchemy.Column("n", sqlalchemy.Integer))
    assert {"before", "after", "tfidf_upgrades"} <= layout(old).keys()
    assert "alembic_version" not in layout(old)
    assert query(old, "SELECT text FROM tfidf_documents WHERE id = 'seed'") == [("seeded by the app",)]


def test_include_name_hides_our_tables_from_the_apps_autogenerate(store, path):
    wanted = sqlalchemy.MetaData()
    sqlalchemy.Table("orders", wanted, sqlalchemy.Column("n", sqlalchemy.Integer))

    def proposals(**options):
        with connected(path) as connection:
            context = MigrationContext.configure(connection, opts=options)
            return {change[0] for change in compare_metadata(context, wanted)}

    assert "remove_table" in proposals()
    assert proposals(include_name=include_name) == {"add_table"}
