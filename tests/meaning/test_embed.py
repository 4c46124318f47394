"""Vectors follow every write, and nothing is lost when the model fails."""

import io
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.meaning.stand_in import concepts, hashed
from tfidf_store import CorruptStoreError, Document, InvalidInputError, ModelError, Store


def ids(hits):
    return [hit.id for hit in hits]


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def in_transaction(store, _):
    with store.collection("other").transaction():
        store.add("storm")


def by_sync(store, folder):
    (folder / "notes").mkdir()
    (folder / "notes" / "a.txt").write_text("storm")
    store.sync(folder / "notes")


@pytest.mark.parametrize(
    "write",
    [
        lambda store, _: store.add("storm"),
        lambda store, _: store.add_many(["storm"]),
        lambda store, _: store.import_records(io.BytesIO(b'{"text": "storm"}\n')),
        in_transaction,
        by_sync,
    ],
)
def test_every_write_is_embedded_while_the_write_lock_is_free(store, model, tmp_path, write):
    model.before = lambda _: run_sql(tmp_path / "store.db", "BEGIN IMMEDIATE")
    write(store, tmp_path)
    assert (len(model.seen), store.stats().pending_vectors) == (1, 0)
    assert [hit.text for hit in store.search("tempest")] == ["storm"]


@pytest.mark.parametrize("commits", [True, False])
def test_in_an_apps_transaction_the_vectors_stand_or_fall_with_it(store, tmp_path, commits):
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        store.using(connection).add("storm", id="storm")
        assert ids(store.using(connection).search("tempest")) == ["storm"]
        assert store.search("tempest") == []
        connection.commit() if commits else connection.rollback()
    assert (len(store.search("tempest")), store.stats().passages, store.check()) == (commits, 3 + commits, [])


def test_the_rows_of_a_followed_table_get_vectors(store, tmp_path):
    run_sql(tmp_path / "store.db", "CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
    notes = store.collection("notes")
    notes.embed(concepts)
    notes.follow("notes")
    run_sql(tmp_path / "store.db", "INSERT INTO notes VALUES (7, 'storm')")
    assert ids(notes.search("tempest")) == ["7"]
    run_sql(tmp_path / "store.db", "UPDATE notes SET text = 'bread'")
    assert (notes.search("tempest"), ids(notes.search("loaf"))) == ([], ["7"])


def test_an_unchanged_passage_is_not_embedded_again(store, model):
    paragraphs = [f"{word} " * 100 for word in ("storm", "bread", "rocket")]
    store.add("\n\n".join(paragraphs), id="long")
    model.seen.clear()
    store.add("\n\n".join([*paragraphs[:2], "heart " * 100]), id="long")
    store.add(paragraphs[0], id="copy")
    store.reindex()
    store.optimize()
    assert store.embed() == 0
    assert model.seen == [" ".join(["heart"] * 100)]


def test_a_load_reports_the_progress_of_its_vectors_last(store):
    calls = []
    store.add_many(["storm", "bread"], progress=lambda *call: calls.append(call))
    assert calls == [(2, 2), (0, 2), (2, 2)]


def test_an_interrupted_write_is_found_by_its_words_until_embed_finishes_it(store, model):
    def interrupt(texts):
        raise KeyboardInterrupt

    model.before = interrupt
    with pytest.raises(KeyboardInterrupt, match="The documents are saved; run embed"):
        store.add("storm", id="storm")
    model.before = None
    store.add("bread")  # A write embeds its own documents, and so never waits for a backlog.
    assert (ids(store.search("storm")), store.search("tempest"), store.stats().pending_vectors) == (
        ["storm"],
        [],
        1,
    )
    assert (store.embed(), ids(store.search("tempest"))) == (1, ["storm"])


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: [[1, 2]], r"shape \(1, 2\)"),
        (lambda: [1] * 6, r"shape \(6,\)"),
        (lambda: None, "gave NoneType"),
        (lambda: [["a"] * 6], "gave list"),
        (lambda: [[float("nan")] * 6], "NaN"),
    ],
)
def test_a_function_that_fails_is_named_and_loses_nothing(store, caplog, result, cause):
    def fragile(texts):
        return result() if texts == ["storm"] else concepts(texts)

    store.embed(fragile)
    store.add("storm", id="storm")
    assert "fragile()" in caplog.text
    with pytest.raises(ModelError, match=rf"'storm'.*fragile\(\).*{cause}"):
        store.embed()
    assert (store.stats().pending_vectors, store.check(), ids(store.search("cardiac"))) == (1, [], ["valve"])


def test_a_new_model_that_fails_at_once_leaves_the_old_one(store):
    def broken(texts):
        raise OSError("no network")

    with pytest.raises(ModelError, match="no network"):
        store.embed(broken)
    assert ids(store.search("cardiac")) == ["valve"]


@pytest.mark.parametrize("choice", [lambda texts: texts, 5, "", "a\0b"])
def test_what_cannot_be_a_model_is_refused(store, choice):
    with pytest.raises(InvalidInputError, match="model"):
        store.embed(choice)


def test_a_function_must_be_given_again_after_opening(store, model, tmp_path, caplog):
    with Store(tmp_path / "store.db") as other:
        with pytest.raises(ModelError, match=r"Recorded\(\).*embed.*meaning=0"):
            other.search("cardiac")
        other.add("storm", id="storm")
        assert "pending" in caplog.text
        assert ids(other.search("storm", meaning=0)) == ["storm"]
    with Store(tmp_path / "store.db", readonly=True) as reader:
        assert (reader.embed(model), ids(reader.search("cardiac"))) == (0, ["valve"])


def test_a_function_that_changed_under_its_name_embeds_all_again(store):
    def changed(texts):
        return hashed(texts)

    changed.__qualname__ = "Recorded"
    assert store.embed(changed) == 3


def test_a_pickled_store_keeps_its_function(store):
    store.embed(concepts)
    with pickle.loads(pickle.dumps(store)) as copy:
        assert ids(copy.search("cardiac")) == ["valve"]


def test_the_model_can_be_changed_and_dropped(store, model, tmp_path):
    with Store(tmp_path / "store.db") as other:
        assert (other.embed(hashed), other.stats().model) == (3, "hashed()")
        with pytest.raises(ModelError, match="hashed"):
            store.search("cardiac")
        assert (store.embed(model), ids(store.search("cardiac"))) == (0, ["valve"])
        other.drop_model()
    assert (store.search("cardiac"), store.stats().model, store.check()) == ([], None, [])
    assert run_sql(tmp_path / "store.db", "SELECT * FROM tfidf_embeddings") == []


def test_a_document_that_is_replaced_while_the_model_runs_gets_its_own_vector(store, model):
    def replace_all(texts):
        model.before = None
        store.clear()
        store.add_many(["bread"] * 4)

    model.before = replace_all
    store.add("storm")
    assert (store.count("loaf"), store.count("tempest"), store.check()) == (4, 0, [])


def test_a_number_that_reindex_frees_inherits_no_vectors(store):
    store.search("loaf")
    store.remove("bread")
    store.reindex()
    store.add("storm", id="storm")
    assert (store.search("loaf"), ids(store.search("tempest"))) == ([], ["storm"])


def test_optimize_clear_and_drop_erase_vectors_and_backup_keeps_them(store, model, tmp_path):
    def stored():
        return [
            len(run_sql(path, f"SELECT * FROM tfidf_{each}")) for each in ("models", "passages", "embeddings")
        ]

    path, other = tmp_path / "store.db", store.collection("other")
    other.add("storm")
    other.embed(model)
    [(vector,)] = run_sql(path, "SELECT key FROM tfidf_embeddings WHERE number = 1")
    store.remove("valve")
    store.optimize()
    assert stored() == [2, 3, 3]
    store.backup(tmp_path / "copy.db")
    assert vector.encode() not in (tmp_path / "copy.db").read_bytes()
    store.clear()
    assert stored() == [2, 1, 1]
    store.drop_collection("other")
    assert (stored(), store.check()) == ([1, 0, 0], [])
    with Store(tmp_path / "copy.db") as copy:
        assert (copy.embed(model), ids(copy.search("spacecraft"))) == (0, ["rocket"])


def test_edits_do_not_grow_the_file_for_ever(store, tmp_path):
    for version in range(30):
        store.add_many(Document(f"storm {version} {n}", id=n) for n in range(100))
    assert len(run_sql(tmp_path / "store.db", "SELECT * FROM tfidf_embeddings")) < 1500


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE tfidf_embeddings SET vector = x'010203040506' WHERE number = 1",
        "UPDATE tfidf_embeddings SET vector = 7 WHERE number = 1",
        "DELETE FROM tfidf_embeddings WHERE number = 1",
        "DELETE FROM tfidf_passages WHERE number = 1",
        "UPDATE tfidf_passages SET number = 0 WHERE number = 1",
        "UPDATE tfidf_passages SET number = -5 WHERE number = 1",
        "UPDATE tfidf_passages SET embedding = 2 WHERE number = 1",
        "UPDATE tfidf_passages SET document = 'x' WHERE number = 1",
    ],
)
def test_damage_is_found_refused_and_mended(store, tmp_path, damage):
    run_sql(tmp_path / "store.db", damage)
    [problem] = store.check()
    assert "run embed" in problem
    with pytest.raises(CorruptStoreError, match="run embed"):
        store.search("cardiac")
    assert store.embed() <= 1
    assert (store.check(), ids(store.search("cardiac"))) == ([], ["valve"])


def test_a_vector_that_is_computed_again_still_serves_older_passages(store, tmp_path):
    run_sql(tmp_path / "store.db", "UPDATE tfidf_embeddings SET checksum = 0")
    store.add(store.get("valve").text, id="copy")
    assert (store.check(), ids(store.search("cardiac"))) == ([], ["valve", "copy"])


WITHOUT_THE_EXTRA = """
import sys
from tfidf_store import MissingExtraError, Store
plain = Store(":memory:")
plain.add("storm"), plain.search("storm"), plain.stats(), plain.check(), plain.optimize()
assert not {"numpy", "tfidf_store.meaning"} & sys.modules.keys()
sys.modules["numpy"] = None
store = Store(sys.argv[1])
store.add("storm"), store.optimize()
assert (store.count("storm", meaning=0), store.stats().pending_vectors, store.check()) == (1, 1, [])
try:
    store.search("storm")
except MissingExtraError as error:
    print(error)
"""


def test_without_the_extra_nothing_is_imported_and_words_still_work(store, tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_EXTRA, tmp_path / "store.db"], capture_output=True
    )
    assert b"meaning=0" in run.stdout and b".[meaning]" in run.stdout, run.stderr
