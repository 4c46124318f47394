"""Collections share a file and its transactions, and nothing else."""

import io
import math
import pickle
import re
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from tfidf_store import Analyzer, Document, InvalidInputError, NotAStoreError, Store, StoreError

NAMES = [None, "acme", "globex"]
WORDS = {None: "plain", "acme": "anvil", "globex": "laser"}


def spaced(text):
    return [(word[0], *word.span()) for word in re.finditer(r"\S+", text)]


def fill(store, word, size):
    store.add_many(
        Document(
            f"{word} shared w{n % 5} " * (n % 3 + 1),
            id="1" if n == 1 else f"all#{n}",
            source="all",
            is_chunk=n != 1,
            metadata={word: n % 2},
        )
        for n in range(size)
    )
    store.add(f"{word} cut up", id="cut", chunk=2, metadata={"kind": word})


def everything(store):
    """All that a user can learn about a collection."""
    return answers(store) | {"problems": store.check()}


def answers(store):
    store.export(exported := io.StringIO())
    keys = store.metadata_keys()
    return {
        "export": exported.getvalue(),
        "ids": (store.ids(), store.ids("all", "cut"), len(store)),
        "settings": (store.analyzer, store.ranking),
        "statistics": (store.vocabulary(), store.stats().total_length, store.postings("shared")),
        "scores": [(hit.id, round(hit.score, 9)) for hit in store.search("shared w1 anvil laser", limit=50)],
        "similar": [(hit.id, round(hit.score, 9)) for hit in store.similar(text="shared w2", limit=3)],
        "filters": {key: (store.facets(key), store.ids(where={key: 1})) for key in keys},
        "spelling": [store.suggest("anvl lasr plan"), store.complete("a"), store.count("la* anvl~")],
    }


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db") as store:
        yield store


@pytest.fixture
def filled(store):
    for size, name in enumerate(NAMES, 4):
        fill(store.collection(name), WORDS[name], size)
    return store


@pytest.mark.parametrize("size", [6, 700], ids=["in the log", "flushed"])
def test_each_is_what_a_store_of_its_own_would_be(store, size):
    settings = {"globex": {"analyzer": Analyzer(language="english"), "ranking": "bm25"}}
    for name in NAMES:
        fill(store.collection(name, **settings.get(name, {})), WORDS[name], size)
    for name in NAMES:
        with Store(":memory:", **settings.get(name, {})) as alone:
            fill(alone, WORDS[name], size)
            assert everything(store.collection(name)) == everything(alone)


CHANGES = {
    "replace": lambda store: store.add("new", id="1"),
    "replace chunks": lambda store: store.add("a b c", id="cut", chunk=1),
    "load": lambda store: fill(store, "more", 700),
    "remove": lambda store: store.remove("all", "cut"),
    "remove where": lambda store: store.remove(where={"kind": {"$exists": False}}),
    "label": lambda store: store.update_metadata("all", {"anvil": 1, "plain": 1, "laser": 1}),
    "reindex": lambda store: store.reindex(Analyzer(ngrams=2), "bm25"),
    "optimize": lambda store: (store.remove("1"), store.optimize()),
    "clear": lambda store: store.clear(),
}


@pytest.mark.parametrize("name", [None, "acme"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_one_leaves_the_others(filled, tmp_path, name, change):
    before = {each: everything(filled.collection(each)) for each in NAMES}
    CHANGES[change](filled.collection(name))
    assert everything(filled.collection(name)) != before.pop(name)
    assert filled.collection(name).check() == []
    for other, expected in before.items():
        with Store(tmp_path / "store.db", collection=other, readonly=True) as reopened:
            assert everything(filled.collection(other)) == everything(reopened) == expected


def test_each_has_its_own_files_and_imports(store, tmp_path):
    folder, records = tmp_path / "notes", tmp_path / "rows.jsonl"
    folder.mkdir()
    for name in ("a.txt", "b.md"):
        (folder / name).write_text("one two")
    records.write_text('{"id": "row", "text": "three"}\n')
    acme, globex = store.collection("acme"), store.collection("globex")
    acme.add_files(folder, metadata={"for": "acme"})
    globex.add_files(folder, include=["*.txt"], chunk=1)
    assert acme.import_records(records) == globex.import_records(records) == 1
    assert acme.count(where={"$type": "txt"}) == 1
    assert store.ids_from(tmp_path) == []

    (folder / "a.txt").unlink()
    assert acme.sync(folder).changes == {"notes/a.txt": "removed"}
    assert acme.get("notes/b.md").metadata == {"for": "acme"}
    assert acme.remove_files(tmp_path) == 2
    assert globex.ids_from(tmp_path) == ["notes/a.txt#1", "notes/a.txt#2", "row"]

    acme.clear()
    (folder / "c.txt").write_text("four")
    assert globex.sync(folder).changes == {"notes/a.txt": "removed", "notes/c.txt": "added"}
    assert globex.ids() == ["row", "notes/c.txt#1"]


def test_clear_keeps_the_settings(store):
    acme = store.collection("acme", ranking="bm25")
    fill(acme, "anvil", 3)
    assert acme.clear() == 5
    assert (len(acme), acme.vocabulary(), acme.stats().ranking) == (0, {}, "bm25")
    acme.add("again", id="1")
    assert [hit.id for hit in acme.search("again anvil")] == ["1"]


def test_dropping(filled):
    before = everything(filled.collection("acme"))
    assert filled.collections() == ["acme", "globex"]
    assert [filled.collection(name).collection_name for name in NAMES] == NAMES
    assert filled.drop_collection("globex") == 8
    assert filled.collections() == ["acme"]
    assert everything(filled.collection("acme")) == before
    assert len(filled.collection("globex", ranking="bm25")) == 0
    with pytest.raises(InvalidInputError, match="no collection 'initech'"):
        filled.drop_collection("initech")


@pytest.mark.parametrize("is_rolled_back", [False, True], ids=["dropped", "rolled back"])
def test_a_collection_that_is_gone_never_becomes_another(store, is_rolled_back):
    if is_rolled_back:
        with pytest.raises(ZeroDivisionError), store.transaction():
            gone = store.collection("gone")
            raise ZeroDivisionError
    else:
        gone = store.collection("gone")
        store.drop_collection("gone")
    store.collection("newer").add("secret", id="a")
    for call in (lambda: gone.search("secret"), lambda: gone.get("a"), lambda: gone.add("b"), gone.clear):
        with pytest.raises(StoreError):
            call()
    assert store.collection("newer").ids() == ["a"]


def test_one_transaction_spans_them(filled, tmp_path):
    acme, globex = filled.collection("acme"), filled.collection("globex")
    before = [everything(each) for each in (acme, globex)]

    def move():
        globex.add_many([acme.get("1")])
        acme.remove("1")
        filled.collection("new").add("text")
        assert (globex.count("anvil"), "1" in acme) == (1, False)

    with pytest.raises(ZeroDivisionError), filled.transaction():
        move()
        raise ZeroDivisionError
    assert [everything(each) for each in (acme, globex)] == before
    assert filled.collections() == ["acme", "globex"]

    with Store(tmp_path / "store.db", collection="globex") as outsider:
        with acme.transaction():
            move()
            assert outsider.count("anvil") == 0
        assert outsider.count("anvil") == 1


def test_they_follow_an_apps_transaction(filled, tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        for finish, count in ((connection.rollback, 0), (connection.commit, 1)):
            filled.collection("acme").using(connection).add("joined")
            filled.using(connection).collection("globex").add("joined")
            finish()
            assert [filled.collection(name).count("joined") for name in NAMES] == [0, count, count]


def test_a_pickled_or_backed_up_collection_is_the_same(filled, tmp_path):
    acme = filled.collection("acme")
    acme.backup(tmp_path / "copy.db")
    with pickle.loads(pickle.dumps(acme)) as pickled, Store(tmp_path / "copy.db") as copy:
        assert everything(pickled) == everything(copy.collection("acme")) == everything(acme)
        assert copy.collections() == ["acme", "globex"]


def test_closing_a_collection_leaves_its_store_open(filled):
    filled.collection("acme").close()
    assert len(filled) == 6


@pytest.mark.parametrize("name", ["", "two words", "a/b", "-a", "a\n", "x" * 101, 7])
def test_a_name_must_be_a_plain_word(store, tmp_path, name):
    for call in (
        store.collection,
        store.drop_collection,
        lambda name: Store(tmp_path / "b", collection=name),
    ):
        with pytest.raises(InvalidInputError, match="not a plain word"):
            call(name)
    assert not (tmp_path / "b").exists()


def test_opening(filled, tmp_path):
    with pytest.raises(NotAStoreError, match="no collection 'acne'"):
        Store(tmp_path / "store.db", collection="acne", readonly=True)
    with pytest.raises(InvalidInputError, match="reindex"):
        filled.collection("acme", ranking="bm25")


def test_the_sql_views(filled, tmp_path):
    fill(filled.collection("acme"), "anvil", 700)
    filled.collection("acme").remove("1")
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        for name in NAMES:
            rows = connection.execute(
                "SELECT token, df FROM tfidf_collection_frequencies WHERE collection = ?", [name or ""]
            )
            assert dict(rows) == filled.collection(name).vocabulary()
        assert dict(connection.execute("SELECT * FROM tfidf_frequencies")) == filled.vocabulary()
        connection.create_function("ln", 1, math.log)
        idfs = dict(connection.execute("SELECT token, smooth_idf FROM tfidf_idf"))
    assert idfs == pytest.approx({token: filled.idf(token) for token in filled.vocabulary()})


def test_the_work_of_a_call_does_not_grow_with_the_other_collections():
    def steps_with(others):
        """SQLite counts the steps of its own machine, so no clock is needed."""
        with closing(sqlite3.connect(":memory:")) as connection:
            store, steps = Store(connection), []
            for number in range(others):
                fill(store.collection(f"other{number}"), "word", 3)
            connection.set_progress_handler(lambda: steps.append(1), 10)
            last = store.collection("last")
            fill(last, "anvil", 3)
            answers(last)
            last.remove("1")
            store.drop_collection("last")
            return len(steps)

    assert steps_with(60) < 1.1 * steps_with(1)


def test_memory_stays_bounded_however_many_are_used(monkeypatch):
    monkeypatch.setattr("tfidf_store.collection.KEPT_COLLECTIONS", 2)
    with Store(":memory:") as store:
        store.collection("own", analyzer=Analyzer(tokenizer=spaced)).add("C++ c")
        held = store.collection("held")
        tracemalloc.start()
        try:
            sizes = []
            for number in range(30):
                fill(store.collection(f"c{number}"), "word", 3)
                sizes.append(tracemalloc.get_traced_memory()[0])
        finally:
            tracemalloc.stop()
        assert sizes[-1] - sizes[9] < 500_000
        assert store.collection("own").count("C++") == 1
        held.add("one")
        store.collection("held").add("one two")
        assert held.vocabulary() == store.collection("held").vocabulary() == {"one": 2, "two": 1}
