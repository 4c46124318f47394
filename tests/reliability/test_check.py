import itertools
import re
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from scripts.trials.model import Model
from scripts.trials.writes import filled, small_log
from tests.database.outside import query
from tfidf_store import Analyzer, CorruptStoreError, Document, Store
from tfidf_store.database.sql import Sql
from tfidf_store.tables.generation import Saved
from tfidf_store.thresholds import THRESHOLDS

OLDEST = "(SELECT MIN(number) FROM tfidf_documents)"
NEWEST_ENTRY = "number = (SELECT MAX(number) FROM tfidf_log)"


def first_row(table):
    return f"key = (SELECT MIN(key) FROM tfidf_{table})"


def array(which, place):
    return f"UPDATE tfidf_arrays SET page = flip(page, {place}) WHERE key = {which.value[0]} << 32"


DAMAGE = {
    "lost document": ("DELETE FROM tfidf_documents WHERE id = 'anchor'", "same documents"),
    "postings": ("UPDATE tfidf_postings SET lists = flip(lists, length(lists) - 1)", ""),
    "lost row of postings": (f"DELETE FROM tfidf_postings WHERE {first_row('postings')}", "postings"),
    "row's key": (
        f"UPDATE tfidf_positions SET key = key - 1 WHERE {first_row('positions')};"
        f"UPDATE tfidf_postings SET key = key - 1 WHERE {first_row('postings')}",
        "postings",
    ),
    "position": ("UPDATE tfidf_positions SET lists = flip(lists, length(lists) - 1, 1)", "postings"),
    "segment": ("UPDATE tfidf_segments SET doc_stop = doc_stop + 1", "do not cover"),
    "segment's number": ("UPDATE tfidf_segments SET number = number + (1 << 40)", "segment"),
    "segment's collection": (
        "UPDATE tfidf_segments SET collection = 9, number = number + (1 << 40)",
        "cover",
    ),
    "vector": (
        f"UPDATE tfidf_vectors SET vectors = flip(vectors, 1, 4) WHERE {first_row('vectors')}",
        "vector of 'anchor'",
    ),
    "lost vector": (f"DELETE FROM tfidf_vectors WHERE {first_row('vectors')}", "vector"),
    "token": ("UPDATE tfidf_tokens SET token = 'other' WHERE token = 'w1'", "postings"),
    "token's number": ("UPDATE tfidf_tokens SET number = 1 << 33 WHERE token = 'w1'", "impossible number"),
    "df in the table": ("UPDATE tfidf_tokens SET df = df + 1 WHERE token = 'w1'", "table of document freq"),
    "length": (array(Saved.LENGTHS, 0), "length of 'anchor'"),
    "norm": (array(Saved.SQUARES, 7), "norms"),
    "tiny norm": (array(Saved.SQUARES, "7, 96"), "norms"),
    "df in the array": (array(Saved.DFS, 4), "document frequency of 1 tokens"),
    "reference idf": (array(Saved.REFERENCES, 7), "norms"),
    "floor": ("UPDATE tfidf_generation SET floor = 2.5", "beyond their bound"),
    "lost array": ("DELETE FROM tfidf_arrays", "wrong size"),
    "lost generation": ("DELETE FROM tfidf_generation", "last flush is missing"),
    "a trillion documents": (
        "UPDATE tfidf_segments SET doc_stop = 1 << 39"
        " WHERE doc_stop = (SELECT doc_count FROM tfidf_generation);"
        "UPDATE tfidf_generation SET doc_count = 1 << 39, live_count = 1 << 39",
        "impossible",
    ),
    "lost log": ("DELETE FROM tfidf_log", "log's last entry"),
    "log's tokens": ("UPDATE tfidf_log SET tokens = '[' WHERE tokens NOT NULL", "malformed JSON"),
    "one of the log's tokens": (
        f"UPDATE tfidf_log SET tokens = json_insert(tokens, '$[#]', 1) WHERE {NEWEST_ENTRY}",
        "list of tokens",
    ),
    "live mark": (
        "UPDATE tfidf_arrays SET page = flip(page, instr(page, x'01') - 1)"
        f" WHERE key = {Saved.LIVE.value[0]} << 32",
        "marks of live documents",
    ),
    "log's size": ("UPDATE tfidf_log SET backlog = x'00'", "log's last entry"),
    "log's new token": (
        f"UPDATE tfidf_log SET new_tokens = json_set(new_tokens, '$.log', 1 << 28) WHERE {NEWEST_ENTRY}",
        "unknown token",
    ),
    "log's next token": (f"UPDATE tfidf_log SET next_token = 1 << 28 WHERE {NEWEST_ENTRY}", "unknown token"),
    "log's next document": ("UPDATE tfidf_log SET next_document = 1", "number of an old one"),
    "log's occurrences": (
        f"UPDATE tfidf_log SET stream = flip(stream, 3) WHERE {NEWEST_ENTRY}",
        "unknown token",
    ),
    "log's document": (f"UPDATE tfidf_log SET document = 1 WHERE {NEWEST_ENTRY}", "numbers are impossible"),
    "lost view": ("DROP VIEW tfidf_idf", "view tfidf_idf"),
    "value of another type": ("UPDATE tfidf_postings SET lists = 7", "rows are missing"),
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "store.db"
    never_exact = patch.object(THRESHOLDS, "patched_share", 1e9)  # So reference idfs are saved.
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
        "UPDATE tfidf_documents SET text = 'w1 w0 w2' WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET text = 'w0 w1.w2' WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET text = 'w1 ' || CAST(x'ff' AS TEXT) WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET title = '!' WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET title = x'00' WHERE id = 'anchor'",
        "UPDATE tfidf_documents SET title = CAST(x'ff' AS TEXT) WHERE id = 'anchor'",
        f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '{{', 0)",
        f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '7', 0)",
        "UPDATE tfidf_documents SET source = 'elsewhere' WHERE id = 'anchor'",
        f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '{{\"tenant\":2}}', 0)",
    ],
)
def test_reindex_goes_on_past_a_changed_document_and_check_keeps_naming_it(damaged, script):
    with damaged(script) as store:
        assert "'anchor' has changed on disk" in store.check()[0]
        store.reindex()
        [problem] = store.check()
        assert "'anchor' has changed on disk" in problem
        assert "anchor" in store.postings("w1")
        store.add("w0 again", id="anchor")
        assert store.check() == []


def test_check_finds_any_changed_byte_of_a_document(path):
    with Store(path) as store:
        store.add("Text, é!", id="Its-Id", title="A Title.", metadata={"tenant": [1, "b"]})
        store.optimize()
    sound, cases = path.read_bytes(), 0
    for stored in ("Its-Id", "A Title.", "Text, é!", '{"tenant":[1,"b"]}'):
        for found in re.finditer(re.escape(stored.encode()), sound):
            for place, bit in itertools.product(range(*found.span()), (1, 32, 128)):
                path.write_bytes(sound[:place] + bytes([sound[place] ^ bit]) + sound[place + 1 :])
                with Store(path) as store:
                    assert store.check(), (stored, place - found.start(), bit)
                cases += 1
    assert cases > 100


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("INSERT INTO tfidf_metadata VALUES (99999, '{}', 0)", "belongs to no document"),
        (f"INSERT INTO tfidf_metadata VALUES ({OLDEST}, '', {OLDEST})", "is empty"),
        ("UPDATE tfidf_metadata SET checksum = NULL", "set it again"),
        ("UPDATE tfidf_documents SET id = CAST(id AS BLOB) WHERE id = 'anchor'", "'anchor' has changed"),
        ("UPDATE tfidf_documents SET checksum = -checksum WHERE id = 'anchor'", "'anchor' has changed"),
        ("UPDATE tfidf_documents SET checksum = x'00' WHERE id = 'anchor'", "'anchor' has changed"),
        ("UPDATE tfidf_documents SET page = 3 WHERE id = 'anchor'", "'anchor' has changed"),
        ("UPDATE tfidf_documents SET line = 'one' WHERE id = 'anchor'", "'anchor' has changed"),
        ("UPDATE tfidf_tokens SET token = 'other' WHERE token = 'w1'", "postings of 'anchor'"),
    ],
)
def test_check_says_what_has_changed(damaged, script, finding):
    with damaged(script) as store:
        assert any(finding in problem for problem in store.check())


def test_check_and_reindex_read_documents_of_any_mix_of_sizes(path, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "batch_characters", 1000)
    texts = ["w0 " * size for size in [0, 1, 2000, 1, 2000, *[1] * 50, *[300] * 10]]
    with Store(path) as store:
        store.add_many(Document(text, line=place or None) for place, text in enumerate(texts))
        steps = []
        store.reindex(progress=lambda done, total: steps.append(done))
        assert store.check() == []
        assert store.df("w0") == len(texts) - 1
    assert steps[:3] == [3, 5, 56]  # A batch ends with the document that fills it.
    assert steps == sorted(set(steps))
    assert steps[-1] == len(texts)


def test_check_and_reindex_read_past_a_nul(path):
    with Store(path) as store:
        store.add_many([Document("w0\0w1", title="a\0b"), Document("w2")])
        assert store.check() == []
        store.reindex()
        assert store.df("w1") == store.df("b") == store.df("w2") == 1


def test_check_finds_a_document_that_has_moved_to_another_collection(damaged):
    with damaged("UPDATE tfidf_documents SET collection = 1 WHERE id = 'anchor'") as store:
        assert store.check()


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
    with damaged("ALTER TABLE tfidf_source_files RENAME COLUMN last TO lost") as store:
        assert store.check() == ["the table tfidf_source_files is missing or altered"]


def test_a_write_reports_a_damaged_log(damaged):
    with damaged(DAMAGE["log's size"][0]) as store, pytest.raises(CorruptStoreError):
        store.add("w0")


def test_a_flush_reports_a_log_that_was_damaged_after_it_was_read(damaged, path):
    with damaged("") as store:
        store.search("w0")
        query(path, f"UPDATE tfidf_log SET stream = x'f1ffffff' WHERE {NEWEST_ENTRY}")
        with pytest.raises(CorruptStoreError):
            store.optimize()


def test_check_notices_removed_tokens_that_sql_can_read_and_a_flush_cannot(path):
    with Store(path) as store:
        store.remove(store.add("soon gone"))
    query(path, "UPDATE tfidf_log SET tokens = tokens || ' ' WHERE change = -1")
    with Store(path) as store:
        assert store.check() == ["the log's tokens cannot be decoded"]


def test_a_scan_of_rows_that_are_out_of_order_ends(path, monkeypatch):
    def as_stored(key):
        return bytes(key >> shift & 127 | (128 if shift else 0) for shift in range(28, -1, -7))

    with Store(path) as store:
        filled(store, 1500)
        store.optimize()
    with closing(sqlite3.connect(path)) as connection:
        [(first, last)] = connection.execute("SELECT MIN(key), MAX(key) FROM tfidf_vectors")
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


def test_an_id_that_has_become_a_blob_is_reported_as_damage(tmp_path):
    with Store(tmp_path / "store.db") as store:
        store.add_many(f"text {number}" for number in range(40))
        with closing(sqlite3.connect(tmp_path / "store.db")) as connection, connection:
            connection.execute(f"UPDATE tfidf_documents SET id = CAST(id AS BLOB) WHERE number = {OLDEST}")
        with pytest.raises(CorruptStoreError, match="wrong type"):
            list(store.documents())
