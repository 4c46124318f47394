import pandas
import pytest

from tfidf_store import UnreadableFileError


def test_a_heading_finds_every_chunk_of_its_section(store, write):
    store.add_files(write("a.html", "<p>a b<dl><dt>fsync<dd><p>c d<p>e f</dl>"), chunk=3)
    assert {hit.id for hit in store.search("fsync")} == {"a.html#2", "a.html#3"}


def test_other_columns_of_a_frame_are_another_import(store):
    frame = pandas.DataFrame({"key": ["a"], "english": ["one"], "clef": ["b"], "french": ["un"]})
    for _ in range(2):
        store.import_records(frame, id="key", text="english")
        store.import_records(frame, id="clef", text="french")
    assert store.ids() == ["a", "b"]
    store.import_records(frame, text="english", metadata={"x": 1, "y": 2})
    store.import_records(frame, text=["english"], metadata={"y": 2, "x": 1})
    assert len(store) == 3


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_is_imported_and_replaces_itself(store, library):
    frame = pytest.importorskip(library).DataFrame({"key": [1, 2], "note": ["a", "b"], "read": [True, None]})
    for _ in range(2):
        assert store.import_records(frame, id="key", text="note") == 2
    assert [(d.id, d.text, d.metadata) for d in store.documents()] == [
        ("1", "a", {"read": True}),
        ("2", "b", {"read": None}),
    ]


def test_an_ambiguous_table_goes_in_once_it_is_settled(store, write):
    path = write("a.csv", 'id,text,day,price\na,words,01/02/2024,"1,300"')
    with pytest.raises(UnreadableFileError, match="dates='dmy'"):
        store.import_records(path, decimal=".")
    assert len(store) == 0
    store.import_records(path, decimal=".", dates="dmy")
    assert store.get("a").metadata == {"day": "2024-02-01", "price": 1300}
