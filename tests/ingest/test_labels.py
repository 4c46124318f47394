"""Metadata that was set by hand on a file's documents."""

import pytest

from tfidf_store import Analyzer

PRIVATE = {"private": True}


@pytest.fixture(autouse=True, params=[(), ("private", "team")], ids=["plain", "searchable"])
def fields(request, store):
    """A document whose searchable field changes is stored anew."""
    store.reindex(Analyzer(fields=dict.fromkeys(request.param, 1)))


def private_texts(store):
    return sorted(each.text.strip() for each in store.documents(PRIVATE))


@pytest.mark.parametrize("chunk", [None, 2])
def test_keys_set_by_hand_outlast_edits_and_the_others_follow(store, write, chunk):
    folder = write("n/a.md", "---\ndraft: true\nyear: 1\nprivate: false\n---\none two three").parent
    store.sync(folder, metadata={"team": "a"}, chunk=chunk)
    store.update_metadata("n/a.md", PRIVATE)
    store.update_metadata("n/a.md", remove=["draft"])
    for year, team in ((2, "b"), (3, "c")):
        write("n/a.md", f"---\ndraft: true\nyear: {year}\nprivate: false\n---\n" + "word " * 3 * year)
        assert store.sync(folder, metadata={"team": team}).updated == 1
        wanted = {"private": True, "year": year, "team": team}
        assert [each.metadata for each in store.documents()] == [wanted] * len(store)
    store.remove("n/a.md")
    store.sync(folder)
    assert store.count(where={"draft": True, "private": False}) == len(store) > 0


def test_a_chunks_key_moves_with_its_text_and_other_chunks_follow_the_folder(store, notes, write):
    store.sync(notes, chunk=2, metadata={"team": "a"})
    store.update_metadata("notes/a.txt#2", PRIVATE | {"team": "mine"})
    write("notes/a.txt", "new start.\n\napple one.\n\napple two.\n\nnew end.")
    store.sync(notes, metadata={"team": "b"})
    assert private_texts(store) == ["apple two."]
    assert store.ids(where={"team": {"$ne": "b"}}) == ["notes/a.txt#3"]


def test_chunks_with_the_same_text_keep_their_own_keys(store, write):
    folder = write("n/a.txt", "same text.\n\nsame text.").parent
    store.sync(folder, chunk=2)
    store.update_metadata("n/a.txt#1", PRIVATE)
    write("n/a.txt", "new start.\n\nsame text.\n\nsame text.")
    store.sync(folder)
    assert store.ids(where=PRIVATE) == ["n/a.txt#2"]
    write("n/a.txt", "same text.")
    assert list(store.sync(folder).failed) == ["n/a.txt"]


def test_a_file_waits_while_a_chunks_key_has_no_place(store, notes, write):
    store.sync(notes, chunk=2, metadata={"team": "a"})
    store.update_metadata("notes/a.txt#2", PRIVATE)
    store.update_metadata("notes/a.txt", {"team": "mine"})
    write("notes/a.txt", "apple one apple two")
    for team in "bc":
        report = store.sync(notes, metadata={"team": team})
        assert "'private' was set on notes/a.txt#2" in report.skipped["notes/a.txt"]
        assert list(report.failed) == ["notes/a.txt"]
        assert (private_texts(store), store.count(where={"team": "mine"})) == (["apple two."], 2)
    store.update_metadata("notes/a.txt", PRIVATE)
    assert store.sync(notes).changes == {"notes/a.txt": "updated"}
    assert sorted(store.ids(where=PRIVATE)) == sorted(store.ids("notes/a.txt"))


def test_a_key_that_was_taken_off_its_chunk_again_holds_nothing_up(store, notes, write):
    store.sync(notes, chunk=2)
    store.update_metadata("notes/a.txt#2", PRIVATE)
    store.set_metadata("notes/a.txt", {"team": "mine"})
    write("notes/a.txt", "all new")
    assert store.sync(notes).changes == {"notes/a.txt": "updated"}
    assert store.get("notes/a.txt#1").metadata == {"team": "mine"}
