import itertools
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from scripts.trials.model import Model
from scripts.trials.writes import filled, small_log
from tfidf_store import Analyzer, CorruptStoreError, Store
from tfidf_store.database.sql import Sql

LAST_BLOCK = "block = (SELECT MAX(block) FROM tfidf_postings)"
OLDEST = "(SELECT MIN(number) FROM tfidf_documents)"


def array(number):
    return f"UPDATE tfidf_arrays SET data = flip(data, {{}}) WHERE page = {number} << 32"


DAMAGE = {
    "text": ("UPDATE tfidf_documents SET text = 'w0 w1 w3' WHERE id = 'anchor'", "postings of 'anchor'"),
    "word order": (
        "UPDATE tfidf_documents SET text = 'w1 w0 w2' WHERE id = 'anchor'",
        "postings of 'anchor'",
    ),
    "lost document": ("DELETE FROM tfidf_documents WHERE id = 'anchor'", "same documents"),
    "unindexed document": ("INSERT INTO tfidf_documents (id, text) VALUES ('new', 'w0')", "same documents"),
    "count": ("UPDATE tfidf_postings SET runs = flip(runs, 2)", "positions and counts disagree"),
    "lost block": (f"DELETE FROM tfidf_postings WHERE {LAST_BLOCK}", ""),
    "block's last token": ("UPDATE tfidf_postings SET last_token = last_token - 1", "out of order"),
    "block's key": (
        f"UPDATE tfidf_positions SET block = block + 1 WHERE {LAST_BLOCK};"
        f"UPDATE tfidf_postings SET block = block + 1 WHERE {LAST_BLOCK}",
        "out of order",
    ),
    "position": ("UPDATE tfidf_positions SET runs = flip(runs, 0)", "postings of"),
    "positions' start": (
        "UPDATE tfidf_positions SET starts = flip(starts, 2, 1) WHERE length(starts) > 2",
        "",
    ),
    "segment": ("UPDATE tfidf_segments SET stop = stop + 1", "do not cover"),
    "vector": (
        f"UPDATE tfidf_vectors SET run = flip(run, 1) WHERE document = {OLDEST}",
        "vector of 'anchor'",
    ),
    "lost vector": (f"DELETE FROM tfidf_vectors WHERE document = {OLDEST}", "vector is missing"),
    "token": ("UPDATE tfidf_tokens SET token = 'other' WHERE token = 'w1'", "postings of"),
    "df in the table": ("UPDATE tfidf_tokens SET df = df + 1 WHERE token = 'w1'", "table of document freq"),
    "length": (array(2).format(0), "length of 'anchor'"),
    "norm": (array(3).format(5), "norm of 'anchor'"),
    "df in the array": (array(4).format(0), "document frequency of 1 tokens"),
    "reference idf": (array(6).format(5), "norm"),
    "bound": ("UPDATE tfidf_snapshot SET slot_count = 1 << 40", "cut short"),
    "lost array": ("DELETE FROM tfidf_arrays", "cut short"),
    "lost snapshot": ("DELETE FROM tfidf_snapshot", "snapshot is missing"),
    "lost log": ("DELETE FROM tfidf_log", "does not reach back"),
    "log's tokens": ("UPDATE tfidf_log SET tokens = '[' WHERE tokens NOT NULL", "malformed JSON"),
    "log's size": ("UPDATE tfidf_log SET backlog = x'00'", "not a number"),
    "lost view": ("DROP VIEW tfidf_idf", "view tfidf_idf"),
    "value of another type": ("UPDATE tfidf_postings SET runs = 7", "impossible value"),
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "store.db"
    never_exact = patch("tfidf_store.index.norms._PATCHED_SHARE", 1e9)  # So reference idfs are saved.
    with small_log(), never_exact, Store(path) as store:
        filled(store, 120)
        store.add("w0 w7 in the log")
        assert store.check() == []
    return path


@pytest.fixture
def damaged(sound, path):
    def flip(data, place, bits=2):
        return data[:place] + bytes([data[place] ^ bits]) + data[place + 1 :]

    def open_after(script):
        shutil.copy(sound, path)
        with closing(sqlite3.connect(path)) as connection:
            connection.create_function("flip", -1, flip)
            connection.executescript(script)
        return Store(path)

    return open_after


@pytest.mark.parametrize("name", DAMAGE)
def test_check_finds_and_reindex_repairs(damaged, name):
    script, finding = DAMAGE[name]
    with damaged(script) as store:
        assert any(finding in problem for problem in store.check())
        store.reindex()
        assert store.check() == []
        Model(store.documents()).require_same(store)


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE tfidf_documents SET text = CAST(x'ff' AS TEXT) WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET title = x'00' WHERE id = 'anchor'",
        f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '{{')",
        f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '7')",
    ],
)
def test_a_damaged_document_is_named_and_can_be_replaced(damaged, script):
    with damaged(script) as store:
        assert store.check() == ["document 'anchor' cannot be read"]
        with pytest.raises(CorruptStoreError, match=r"reindex cannot repair.*replace or remove"):
            store.reindex()
        store.add("w0 again", id="anchor")
        assert store.check() == []


def test_damaged_settings_can_be_given_again(damaged):
    with damaged("UPDATE tfidf_settings SET analyzer = '{'") as store:
        assert "settings" in store.check()[0]
        with pytest.raises(CorruptStoreError, match="both an analyzer and a ranking"):
            store.reindex()
        store.reindex(Analyzer(), "tfidf")
        assert store.check() == []


def test_a_damaged_sql_index_is_found_and_repaired(sound, path):
    data = sound.read_bytes()
    with closing(sqlite3.connect(sound)) as connection:
        [(page,)] = connection.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'tfidf_documents_by_id'"
        )
    start = (page - 1) * 8192
    path.write_bytes(data[:start] + data[start:].replace(b"anchor", b"anchoz", 1))
    with Store(path) as store:
        assert "SQLite reports" in store.check()[0]
        store.reindex()
        assert store.check() == []
        assert "anchor" in store


def test_check_finds_an_altered_table(damaged):
    with damaged("ALTER TABLE tfidf_files RENAME COLUMN last TO lost") as store:
        assert store.check() == ["the table tfidf_files is missing or altered"]


def test_a_write_reports_a_damaged_log(damaged):
    with damaged(DAMAGE["log's size"][0]) as store, pytest.raises(CorruptStoreError):
        store.add("w0")


def test_a_scan_of_blocks_that_are_out_of_order_ends(path, monkeypatch):
    def as_stored(key):
        return bytes(key >> shift & 127 | (128 if shift else 0) for shift in range(28, -1, -7))

    with Store(path) as store:
        filled(store, 1500)
        store.optimize()
    with closing(sqlite3.connect(path)) as connection:
        [(first, last)] = connection.execute("SELECT MIN(block), MAX(block) FROM tfidf_postings")
    path.write_bytes(path.read_bytes().replace(as_stored(last), as_stored(first + 1)))
    real_run, statements = Sql.run, itertools.count()

    def run(*arguments):
        if next(statements) > 200:
            raise TimeoutError
        return real_run(*arguments)

    monkeypatch.setattr(Sql, "run", run)
    with Store(path) as store, pytest.raises(CorruptStoreError):
        store.search("w0", ranking="classic")


@pytest.mark.parametrize("method", [Store.check, Store.reindex])
def test_an_error_in_the_progress_callback_is_not_taken_for_damage(damaged, method):
    with damaged("") as store, pytest.raises(ZeroDivisionError):
        method(store, progress=lambda done, total: done / 0)
