import enum
import io
import json
from dataclasses import replace

import pytest

from tfidf_store import Document, InvalidInputError, Store


def texts(store):
    return {document.id: document.text for document in store.documents()}


@pytest.mark.parametrize("header", ["id,text", "n,text"])
def test_an_add_under_the_id_of_an_import_spares_its_records(store, write, header):
    path = write("tickets.csv", f"{header}\n1,one\n2,two")
    store.import_records(path)
    store.add("a remark", id="tickets.csv")
    store.import_records(path)
    assert sorted(texts(store).values()) == ["a remark", "one", "two"]
    assert (store.remove("tickets.csv"), len(store)) == (1, 2)


def test_chunks_do_not_replace_records_that_are_named_alike(store, write):
    store.import_records(write("tickets.csv", "text\none\ntwo"))
    with pytest.raises(InvalidInputError, match=r"would replace 'tickets\.csv#1'"):
        store.add("a remark", id="tickets.csv", chunk=1)
    assert list(texts(store).values()) == ["one", "two"]


@pytest.mark.parametrize("chunk", [None, 5])
def test_a_document_is_changed_without_those_that_name_it_as_their_source(store, write, chunk):
    replies = [Document("reply", id=id, source="p") for id in ("r1", "r2", "p#7")]
    store.add_many(replies)
    store.add("post", id="p", chunk=chunk)
    store.add_many([Document("edited", id="p")])
    store.add_files(write("p", "from a file"), chunk=chunk)
    store.set_metadata("p", {"k": 1})
    assert store.remove("p") == 1
    assert list(store.documents()) == replies


def test_an_import_replaces_only_what_it_brought(store, write, tmp_path):
    with Store(write("other/data.csv", "id,text\nt,theirs").with_name("other.db")) as other:
        other.import_records(tmp_path / "other/data.csv")
        other.export(tmp_path / "all.jsonl")
    store.import_records(write("data.csv", "id,text\no,ours"))
    store.import_records(tmp_path / "all.jsonl")
    store.import_records(write("data.csv", "id,text\no,newer"))
    assert texts(store) == {"t": "theirs", "o": "newer"}
    assert (store.remove_files(tmp_path / "data.csv"), store.ids()) == (1, ["t"])


def test_the_id_of_a_chunk_is_refused_by_every_way_in(store, write):
    store.add("one two", id="issue", chunk=1)
    record = b'{"id": "issue#2", "text": "other"}'
    for add in (
        lambda: store.add("other", id="issue#2"),
        lambda: store.add("other", id="issue#2", chunk=1),
        lambda: store.add_many([Document("other", id="issue#2", source="issue")]),
        lambda: store.import_records(io.BytesIO(record), replace=True),
        lambda: store.import_records(io.BytesIO(record), replace=True, chunk=1),
    ):
        with pytest.raises(InvalidInputError, match="'issue#2' is a chunk of 'issue'"):
            add()
    assert list(store.add_files(write("issue#2", "other")).failed) == ["issue#2"]
    assert texts(store) == {"issue#1": "one ", "issue#2": "two"}
    store.add("three", id="issue", chunk=1)
    assert texts(store) == {"issue#1": "three"}


def test_the_chunks_of_a_record_replace_nothing_else(store, write):
    store.add("mine", id="r#2", chunk=1)
    for replacing in (False, True):
        with pytest.raises(InvalidInputError, match=r"^a\.csv: a chunk of 'r' would replace 'r#2'"):
            store.import_records(write("a.csv", "id,text\nr,one two"), chunk=1, replace=replacing)


def test_chunks_stay_chunks_when_edited_copied_or_exported(store, tmp_path):
    store.add("one two", id="a", chunk=1)
    store.add_many([replace(store.get("a#2"), text="edited")])
    store.export(tmp_path / "all.jsonl")
    with Store(":memory:") as copied, Store(":memory:") as imported:
        copied.add_many(store.documents())
        imported.import_records(tmp_path / "all.jsonl")
        for each in (store, copied, imported):
            assert texts(each) == {"a#1": "one ", "a#2": "edited"}
            each.add("whole", id="a")
            assert each.ids() == ["a"]
    with pytest.raises(InvalidInputError, match="not named after its source"):
        store.add_many([replace(store.get("a"), is_chunk=True)])


def test_an_id_is_never_a_folder(store, notes, tmp_path):
    store.add_files(notes)
    store.add("a document", id="notes")
    assert [store.remove(id) for id in (".", "/", "notes/", str(tmp_path), "notes", "notes")] == [
        0,
        0,
        0,
        0,
        1,
        0,
    ]
    assert (store.remove_files(), store.remove_files(where={"$id": "notes/a.txt"})) == (0, 0)
    assert (store.remove_files(notes / "a.txt"), store.remove_files(notes), len(store)) == (1, 2, 0)


class Page(str, enum.Enum):  # noqa: UP042 (a StrEnum prints as its value, and this does not)
    HOME = "home"


@pytest.mark.parametrize("chunk", [None, 5])
def test_a_member_of_an_enum_stands_for_its_value(store, chunk):
    assert f"{store.add('text', id=Page.HOME, chunk=chunk)}" == "home"
    store.set_metadata(Page.HOME, {"k": 1})
    assert store.ids(Page.HOME, where={"k": 1}) == ["home#1" if chunk else "home"]
    assert chunk or (Page.HOME in store and store.get(Page.HOME).id == "home")
    assert store.count(where={"$source" if chunk else "$id": Page.HOME}) == 1
    assert store.remove(Page.HOME) == 1


def test_the_keys_of_a_mapping_or_a_table_are_not_taken_for_documents(store):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"text": ["apple"]})
    for given in ({"a": "apple"}, frame):
        with pytest.raises(InvalidInputError, match=r"pass Document\(text"):
            store.add_many(given)
    assert (store.add_many(frame["text"]), store.count("apple"), len(store)) == (1, 1, 1)


@pytest.fixture
def tenants(store):
    """Long texts, so that they are read in several batches."""
    store.add_many(Document("ours " * 9000, id=str(n), metadata={"tenant": "a"}) for n in range(70))
    return store


def meddle(path):
    with Store(path) as other:
        other.add("theirs", id="69", metadata={"tenant": "b"})
        other.set_metadata("68", {"tenant": "b"})
        other.add("ours again", id="67", metadata={"tenant": "a"}, chunk=1)


def test_listing_beside_a_writer_gives_only_documents_that_pass(tenants, tmp_path):
    listing = tenants.documents({"tenant": "a"})
    assert next(listing).id == "0"
    meddle(tmp_path / "store.db")
    assert [document.id for document in listing] == [*map(str, range(1, 67)), "67#1", "67#2"]


def test_an_export_is_one_snapshot(tenants, tmp_path):
    class Meddling(io.StringIO):
        def write(self, line):
            if not self.tell():
                meddle(tmp_path / "store.db")
            return super().write(line)

    before = texts(tenants)
    tenants.export(stream := Meddling(), where={"tenant": "a"})
    assert {
        record["id"]: record["text"] for record in map(json.loads, stream.getvalue().splitlines())
    } == before
