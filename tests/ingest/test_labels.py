"""Metadata that was set by hand on a file's documents."""

import shutil
from pathlib import Path

import pytest

from tests.database.outside import dump, query
from tfidf_store import Analyzer, Report, Store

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


@pytest.fixture
def secret(store, notes):
    store.sync(notes, metadata={"private": False}, chunk=2)
    store.update_metadata("notes/a.txt", PRIVATE)
    return notes / "a.txt"


@pytest.mark.parametrize("absence", ["deleted", "emptied", "ignored"])
def test_keys_outlast_a_files_absence(store, notes, secret, write, tmp_path, absence):
    if absence == "deleted":
        secret.unlink()
    else:
        write(*(("notes/a.txt", "") if absence == "emptied" else ("notes/.gitignore", "a.txt")))
    assert store.sync().changes == {"notes/a.txt": "removed"}
    with Store(tmp_path / "store.db", readonly=True) as reader:
        assert not reader.sync().changes
    write("notes/a.txt", "back again"), write("notes/.gitignore", "")
    store.sync()
    assert private_texts(store) == ["back again"]


@pytest.mark.parametrize("how", ["remove", "remove_files", "clear", "optimize"])
def test_the_keys_of_a_file_that_is_gone_can_be_forgotten(store, notes, secret, write, tmp_path, how):
    store.update_metadata("notes/a.txt", {"owner": "zebedee"})
    secret.unlink()
    store.sync()
    getattr(store, how)(*{"remove": ["notes/a.txt"], "remove_files": [secret]}.get(how, ()))
    assert "zebedee" not in str(dump(tmp_path / "store.db"))
    write("notes/a.txt", "another file")
    store.sync(notes)
    assert private_texts(store) == []


def test_optimize_keeps_the_keys_of_a_file_that_is_only_empty(store, secret):
    secret.write_text("")
    store.sync()
    store.optimize()
    secret.write_text("written slowly")
    store.sync()
    assert private_texts(store) == ["written slowly"]


def test_an_unrelated_new_file_gets_no_keys_though_it_may_get_the_inode(store, secret, write):
    secret.unlink()
    write("notes/new.txt", "other one.\n\nother two.")
    assert store.sync().changes == {"notes/new.txt": "added", "notes/a.txt": "removed"}
    assert private_texts(store) == []


def test_a_chunks_key_follows_a_rename_and_waits_if_its_text_has_gone(store, notes, write):
    store.sync(notes, chunk=2)
    store.update_metadata("notes/a.txt#2", PRIVATE)
    moved = (notes / "a.txt").rename(notes / "sub/z.txt")
    store.sync()
    assert store.ids(where=PRIVATE) == ["notes/sub/z.txt#2"]
    moved.unlink()
    store.sync()
    moved.write_text("apple three.")
    assert (list(store.sync().failed), store.count("apple")) == (["notes/sub/z.txt"], 0)
    assert store.sync().skipped_before == {"notes/sub/z.txt"}
    store.remove_files(moved)
    assert store.sync().added == 1


def test_both_a_file_and_its_editors_backup_have_the_keys(store, secret, write):
    secret.rename(secret.with_name("a.bak"))
    write("notes/a.txt", "new text")
    store.sync()
    assert private_texts(store) == ["apple one.", "apple two.", "new text"]


def test_files_that_swap_names_swap_keys(store, notes, secret):
    store.update_metadata("notes/b.md", {"private": False})
    aside = secret.rename(notes / "aside")
    (notes / "b.md").rename(secret)
    aside.rename(notes / "b.md")
    store.sync()
    assert private_texts(store) == ["apple one.", "apple two."]


@pytest.mark.parametrize("name", ["tides.txt", "renamed.txt"])
def test_keys_and_options_from_format_0002_last(tmp_path, write, name):
    tides = write("old/notes/tides.txt", "Spring tides flood the causeway twice a month.")
    write("old/notes/birds.md", "# Birds\n\nPuffins are nesting on the northern cliffs.")
    path = shutil.copy(Path(__file__).parents[1] / "fixtures/0002.db", tmp_path / "old/s.db")
    query(
        path,
        f"UPDATE tfidf_files SET modified = {tides.stat().st_mtime_ns} WHERE id = 'notes/tides.txt'",
    )
    query(path, """UPDATE tfidf_documents SET set_keys = '["team"]' WHERE id = 'notes/tides.txt'""")
    query(path, """UPDATE tfidf_folders SET options = '{"metadata": {"team": "a"}, "exclude": ["*.key"]}'""")
    write("old/notes/id.key", "secret")
    tides.rename(tides.with_name(name))
    with Store(path) as upgraded:
        upgraded.sync()
        assert upgraded.get(f"notes/{name}").metadata == {}  # The key was removed by hand.
        assert upgraded.get("notes/birds.md").metadata == {"team": "a"}
        assert upgraded.sync() == Report(unchanged=2)
