"""From a hit to its neighbours and its whole source."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfidf_store import Document, DocumentNotFoundError, InvalidInputError, Store

LETTERS = "a b c d e f g h i j k l"
PIECES = st.sampled_from(["la ", "la ", "la. ", "\n\n", "\r", "\n# Head\n", "日本", "\f", "  "])


def ids(documents):
    return [each.id for each in documents]


@settings(max_examples=60)
@given(st.lists(PIECES, max_size=30).map("".join), st.integers(1, 6), st.integers(0, 5))
def test_chunks_join_up_to_the_text_however_it_repeats_itself(text, words, overlap):
    with Store(":memory:") as store:
        store.add(text, id="song", chunk=words, overlap=overlap % words)
        assert store.joined("song").text == text
        for id in store.ids():
            assert store.get(id).text in store.joined(id, around=1).text in text


def test_neighbours_of_a_hit(store):
    store.add(LETTERS.replace(" ", "\n"), id="abc", title="Letters", chunk=2, overlap=1, metadata={"n": 1})
    [hit] = store.search("+j +k")
    assert ids(store.chunks(hit.id, around=2)) == ["abc#8", "abc#9", "abc#10", "abc#11"]
    assert ids(store.chunks("abc#1", around=1)) == ["abc#1", "abc#2"]
    assert ids(store.chunks(hit.id)) == ids(store.chunks("abc")) == [f"abc#{n}" for n in range(1, 12)]
    passage = store.joined(hit.id, around=1)
    assert passage == Document("i\nj\nk\nl", id="abc", title="Letters", metadata={"n": 1}, source="abc")
    assert (passage.line, passage.is_chunk) == (9, False)


def test_a_text_that_was_not_cut_is_its_only_chunk(store):
    store.add_many([Document("one", id="a#1", source="a"), Document("two", id="a#2", source="a")])
    assert store.chunks("a#1", around=1) == [store.joined("a#1")] == [store.get("a#1")]
    with pytest.raises(DocumentNotFoundError, match="'a'"):
        store.joined("a")


def test_a_removed_chunk_leaves_a_blank_line(store):
    store.add("a b c d e", id="x", chunk=2, overlap=1)
    store.remove("x#2")
    assert store.joined("x").text == "a b \n\nc d e"


def test_overlap_survives_files_exports_and_reindexing(store, tmp_path):
    (tmp_path / "song.txt").write_text("la " * 20)
    store.add_files(tmp_path / "song.txt", chunk=6, overlap=2)
    store.reindex()
    store.export(exported := io.StringIO())
    copy = store.collection("copy")
    copy.import_records(io.BytesIO(exported.getvalue().encode()))
    assert copy.joined("song.txt").text == store.joined("song.txt").text == "la " * 20
    assert store.check() == copy.check() == []


def test_mistakes(store):
    store.add("a b", id="x", chunk=1)
    for id in ("y", "x#3", None, "\0"):
        with pytest.raises(DocumentNotFoundError):
            store.chunks(id)
    with pytest.raises(InvalidInputError, match="around"):
        store.chunks("x#1", around=-1)
    with pytest.raises(InvalidInputError, match="overlap"):
        store.add_many([Document("a", id="z#1", source="z", is_chunk=True, overlap=2)])
    with pytest.raises(InvalidInputError, match="source#n"):
        store.add_many([Document("a", id="z#intro", source="z", is_chunk=True)])
