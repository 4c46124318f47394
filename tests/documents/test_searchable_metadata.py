"""A change to a searchable metadata key reindexes the document, and changes nothing else about it."""

import json
import random

import pytest

from tfidf_store import Analyzer, Document, InvalidInputError, Store

ANALYZER = Analyzer(fields={"brand": 2, "made.city": 1})


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store.db", analyzer=ANALYZER) as store:
        yield store


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "guides").mkdir()
    (tmp_path / "guides/lamp.txt").write_text("one two three")
    (tmp_path / "guides/desk.txt").write_text("four")
    return tmp_path / "guides"


def scores(store, query):
    return {hit.id: hit.score for hit in store.search(query, limit=10_000)}


def test_the_new_words_are_found_and_the_old_are_not(store):
    document = Document("lamp", id="a", title="Light", source="shop", line=3, page=2, metadata={"brand": "x"})
    store.add_many([document])
    store.update_metadata("a", {"brand": "acme", "made": {"city": "Oslo"}})
    assert [store.count(word) for word in ("x", "acme", "oslo", "lamp", "light")] == [0, 1, 1, 1, 1]
    found = store.get("a")
    assert (found.text, found.title, found.source, found.line, found.page) == ("lamp", "Light", "shop", 3, 2)
    store.set_metadata("a", None)
    assert store.count("acme oslo") == 0
    assert store.check() == []


def test_only_a_change_of_words_moves_a_document_to_the_end(store):
    store.add_many(Document("lamp", id=id, metadata={"brand": "acme"}) for id in "abc")
    store.update_metadata("a", {"brand": "acme", "price": 3, "made": {"year": 2020}})
    store.update_metadata("b", {"brand": "globex"})
    assert store.ids() == ["a", "c", "b"]


@pytest.mark.parametrize("size", [5, 1500], ids=["in the log", "through flushes"])
def test_scores_are_those_of_a_store_that_was_loaded_afresh(store, size):
    chance, brands = random.Random(size), ["acme", "globex", "acme globex", None]
    store.add_many(
        Document(
            f"w{n % 7} w{n % 3}",
            id=f"s{n % 2}#{n}",
            source=f"s{n % 2}",
            is_chunk=True,
            metadata={"brand": brands[n % 4]},
        )
        for n in range(size)
    )
    for _ in range(8):
        id = chance.choice(["s0", "s1", chance.choice(store.ids())])
        store.update_metadata(id, {"brand": chance.choice(brands), "rank": chance.randrange(2)})
        with Store(":memory:", analyzer=ANALYZER) as fresh:
            fresh.add_many(store.documents())
            assert scores(store, "acme w1") == pytest.approx(scores(fresh, "acme w1"))
            assert store.ids(where={"rank": 1}) == fresh.ids(where={"rank": 1})
    assert len(store) == size
    assert store.check() == []


def test_a_file_keeps_its_relabelled_chunks(store, folder):
    store.add_files(folder, chunk=2, overlap=1)
    for brand in ("first", "acme"):
        store.update_metadata("guides/lamp.txt#1", {"brand": brand})
    store.reindex()
    assert store.sync(folder).changes == {}
    (folder / "lamp.txt").touch()
    assert store.sync(folder).changes == {}
    assert list(scores(store, "acme")) == ["guides/lamp.txt#1"]
    assert store.joined("guides/lamp.txt").text == "one two three"
    assert len(store.ids_from(folder / "lamp.txt")) == 2
    assert store.count(where={"$type": "txt"}) == 3
    assert store.check() == []  # The file's name is still indexed with it.

    (folder / "lamp.txt").unlink()
    assert store.sync(folder).changes == {"guides/lamp.txt": "removed"}
    assert store.ids() == ["guides/desk.txt#1"]


def test_an_import_keeps_its_relabelled_records(store, tmp_path):
    def write(name, *ids):
        (tmp_path / name).write_text("".join(json.dumps({"id": id, "text": "lamp"}) + "\n" for id in ids))
        return tmp_path / name

    store.import_records(write("stock.jsonl", "a", "b", "c"))
    store.add("desk", id="own")
    for id in ("a", "b", "own"):
        store.update_metadata(id, {"brand": "acme"})
    store.add("replaced by hand", id="b")
    assert store.ids_from(tmp_path / "stock.jsonl") == ["c", "a"]
    with pytest.raises(InvalidInputError, match=r"belongs to stock\.jsonl"):
        store.import_records(write("other.jsonl", "a"))
    store.import_records(write("stock.jsonl", "c"))
    assert store.ids() == ["own", "b", "c"]


def test_a_file_that_cannot_be_read_takes_its_folders_new_searchable_labels(store, folder):
    store.add_files(folder, metadata={"brand": "acme"}, chunk=2, encoding="utf-8")
    (folder / "lamp.txt").write_bytes(b"caf\xe9 au lait")
    assert list(store.sync(folder, metadata={"brand": "globex"}).failed) == ["guides/lamp.txt"]
    assert (store.count("acme"), store.count("globex")) == (0, 3)
    assert store.remove_files(folder / "lamp.txt") == 2
    assert store.check() == []


def test_a_field_reaches_into_a_list_of_objects_as_a_filter_does(store):
    store.add("lamp", id="a", metadata={"made": [{"city": "Oslo"}, {"city": ["Rome", "Pisa"]}, 7]})
    for city in ("Oslo", "Pisa"):
        assert list(scores(store, f"made.city:{city}")) == store.ids(where={"made.city": city}) == ["a"]
    assert store.count('"oslo rome"') == 0
