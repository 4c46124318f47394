import pytest


def test_a_heading_finds_every_chunk_of_its_section(store, write):
    store.add_files(write("a.html", "<p>a b<dl><dt>fsync<dd><p>c d<p>e f</dl>"), chunk=3)
    assert {hit.id for hit in store.search("fsync")} == {"a.html#2", "a.html#3"}


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_is_imported_and_replaces_itself(store, library):
    frame = pytest.importorskip(library).DataFrame({"key": [1, 2], "note": ["a", "b"], "read": [True, None]})
    for _ in range(2):
        assert store.import_records(frame, id="key", text="note") == 2
    assert [(d.id, d.text, d.metadata) for d in store.documents()] == [
        ("1", "a", {"read": True}),
        ("2", "b", {"read": None}),
    ]
