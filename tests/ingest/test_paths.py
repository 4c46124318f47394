import ntpath
import os
import posixpath
import shutil
import unicodedata

import pytest

from tfidf_store import InvalidInputError, Report, Store
from tfidf_store.ingest.paths import Paths

LAYOUTS = {
    "POSIX": (
        posixpath,
        "/me/notes",
        {
            "/me/notes/a/b.md": "a/b.md",
            "/me/notes/C:/x": "C:/x",
            "/me/notes2/a": "/me/notes2/a",
            "/etc/a\\b": "/etc/a\\b",
        },
    ),
    "the root": (posixpath, "/", {"/a/b.md": "a/b.md"}),
    "Windows": (
        ntpath,
        r"C:\me\notes",
        {
            r"C:\me\notes\a\x5c.md": "a/x5c.md",
            r"C:\me\notes\Zoë\b.md": "Zoë/b.md",
            r"C:\me\notes\C.md": "C.md",
            r"C:\me\notes2\a": "C:/me/notes2/a",
            r"D:\me\notes\a": "D:/me/notes/a",
            r"\\server\share\a\b": "//server/share/a/b",
        },
    ),
    "a drive": (ntpath, "C:\\", {r"C:\a\b.md": "a/b.md", r"D:\a": "D:/a"}),
    "a share": (
        ntpath,
        r"\\server\share\n",
        {r"\\server\share\n\a": "a", r"\\server\share\b": "//server/share/b", r"C:\a": "C:/a"},
    ),
    "no file": (ntpath, None, {r"C:\a\b": "C:/a/b", r"C:\a0": "C:/a0"}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ids_and_what_lies_under_each_folder(layout):
    rules, home, ids = LAYOUTS[layout]
    paths = Paths(home, rules)
    assert {path: paths.id_of(path) for path in ids} == ids
    assert [paths.path_of(id) for id in ids.values()] == list(ids)

    def folders_around(path):
        parent = rules.dirname(path)
        return {path} | (folders_around(parent) if parent != path else set())

    for folder in {folder for path in ids for folder in folders_around(path)}:
        spans = paths.spans(folder)
        found = {path for path, id in ids.items() if any(low <= id < high for low, high in spans)}
        assert found == {path for path in ids if folder in folders_around(path)}


@pytest.fixture
def case_blind(monkeypatch, tmp_path):
    """Make the test's folder take any case and any encoding of an accent, as a Mac's disk does."""

    def folded(name):
        return unicodedata.normalize("NFD", name).lower()

    def on_disk(path):
        folder, name = os.path.split(path)
        if not folder.startswith(str(tmp_path)):
            return path
        folder = on_disk(folder)
        names = listdir(folder) if os.access(folder + os.sep, os.X_OK) else []
        return os.path.join(folder, next((each for each in names if folded(each) == folded(name)), name))

    def blind(function):
        return lambda path, **options: function(
            on_disk(os.fspath(path)) if isinstance(path, str | os.PathLike) else path, **options
        )

    listdir = os.listdir
    for name in ("stat", "lstat", "listdir"):
        monkeypatch.setattr(os, name, blind(getattr(os, name)))


def test_on_a_case_blind_disk_one_file_has_one_id(store, write, tmp_path, case_blind):
    write("Notes/Café.txt", "apple")
    spellings = ["notes/café.TXT", "NOTES/Cafe\u0301.txt", "nOTES"]
    assert store.add_files(*(tmp_path / each for each in spellings)).added == 1
    assert store.ids() == ["Notes/Café.txt"]
    assert store.sync(tmp_path / "notes") == Report(unchanged=1)
    (tmp_path / "Notes/Café.txt").rename(tmp_path / "aside").rename(tmp_path / "Notes/CAFÉ.txt")
    store.sync(tmp_path / "notes")
    assert store.ids() == ["Notes/CAFÉ.txt"]
    assert store.remove_files(tmp_path / "NOTES") == 1


def test_where_case_counts_two_files_have_two_ids(store, write):
    paths = write("a.txt", "small"), write("A.TXT", "capital")
    if paths[0].samefile(paths[1]):
        pytest.skip("this disk is blind to case")
    assert store.add_files(*paths).added == 2


@pytest.mark.parametrize("way", ["backup", "backup beside a copy", "backup from memory", "move"])
def test_a_store_that_lies_elsewhere_syncs_as_it_did(notes, write, tmp_path, way):
    target = write("bk/keep.txt", "x").with_name("s.db")
    with Store(":memory:" if "memory" in way else tmp_path / "s.db") as store:
        store.add_files(notes, exclude=["sub"], metadata={"k": 1})
        ids = store.ids()
        if "copy" in way:
            write("bk/notes/a.txt", "copy"), write("bk/notes/b.md", "copy")
        if "backup" in way:
            store.backup(target := tmp_path / "top.db" if "memory" in way else target)
    if way == "move":
        (tmp_path / "s.db").rename(target)
    with Store(target) as elsewhere:
        assert elsewhere.sync(notes) == Report(unchanged=2)
        assert elsewhere.ids_from(notes, where={"k": 1}) == ids


def test_a_backup_that_is_restored_beside_its_files_takes_them_for_its_own(store, notes, write, tmp_path):
    store.add_files(notes, exclude=["sub"])
    (tmp_path / "new").mkdir()
    store.backup(tmp_path / "backup.db")
    notes.rename(tmp_path / "new/notes")
    with Store((tmp_path / "backup.db").rename(tmp_path / "new/s.db")) as restored:
        assert restored.sync(tmp_path / "new/notes") == Report(unchanged=2)


def test_a_backup_keeps_to_its_files_when_they_are_away_or_all_move_together(write, tmp_path):
    notes, backup = write("old/notes/a.txt", "apple").parent, write("old/bk/x", "").with_name("s.db")
    with Store(tmp_path / "old/s.db") as store:
        store.add_files(notes)
        store.backup(backup)
        store.backup(tmp_path / "far.db")
    (tmp_path / "old").rename(tmp_path / "new")
    with Store(tmp_path / "new/bk/s.db") as moved, Store(tmp_path / "far.db") as far:
        assert moved.sync(tmp_path / "new/notes") == Report(unchanged=1)
        far.add_files(write("b.txt", "banana"))
        assert far.file_id(notes) == "notes"


@pytest.mark.parametrize("added", ["docs", "."])
def test_a_store_whose_files_are_away_does_not_take_to_a_namesake(write, tmp_path, added):
    for name in ("README", "a.txt", "b.txt"):
        write(f"usb/docs/{name}", "report")
    os.utime(write("home/docs/README", "another"), (0, 0))
    with Store(tmp_path / "usb/s.db") as store:
        store.add_files(tmp_path / "usb" / added)
        store.backup(tmp_path / "home/backup.db")
    (tmp_path / "usb/s.db").rename(tmp_path / "home/moved.db")
    (tmp_path / "usb").rename(tmp_path / "away")
    for name in ("backup.db", "moved.db"):
        with Store(tmp_path / "home" / name) as store:
            with pytest.raises(InvalidInputError, match="to choose"):
                store.sync()
            assert len(store) == 3


@pytest.mark.parametrize("names", [["LICENSE", "a"], ["LICENSE", *"abcde"]])
def test_one_copied_file_does_not_draw_a_store_from_its_folder(write, tmp_path, names):
    for name in names:
        write(f"first/{name}", "x")
    with Store(tmp_path / "first/s.db") as store:
        store.add_files(tmp_path / "first")
    shutil.copy2(tmp_path / "first/LICENSE", write("second/other", "x").parent)
    with Store((tmp_path / "first/s.db").rename(tmp_path / "second/s.db")) as store:
        assert store.files_of(["LICENSE"])["LICENSE"].path == str(tmp_path / "first/LICENSE")
        assert store.sync(tmp_path / "first") == store.sync() == Report(unchanged=len(names))


@pytest.mark.parametrize("chosen", ["copy", "first"])
@pytest.mark.parametrize("deleted", ["ab", "abc", "abcd"])
@pytest.mark.parametrize("added", ["notes", "."])
def test_a_copied_project_that_has_lost_files_asks_whose_it_is(write, tmp_path, added, deleted, chosen):
    for name in "abcd":
        write(f"first/notes/{name}", name)
    with Store(tmp_path / "first/s.db") as store:
        store.add_files(tmp_path / "first" / added)
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy")
    for name in deleted:
        (copy / "notes" / name).unlink()
    write("first/notes/theirs", "x"), write("copy/notes/ours", "y")
    table = write("copy/.rows.csv", "text\nrow")
    with Store(copy / "s.db") as store:
        for call in (store.sync, lambda: store.add_files(table), lambda: store.import_records(table)):
            with pytest.raises(InvalidInputError, match="to choose, sync either") as raised:
                call()
            assert f"{tmp_path / chosen / added} " in str(raised.value)
        assert len(store) == 4
        store.sync(tmp_path / chosen / added)
        assert not store.sync().changes
        assert sorted(store.ids()) == sorted(
            f"notes/{name}" for name in os.listdir(tmp_path / chosen / "notes")
        )


def test_a_whole_copy_of_a_project_syncs_its_own_files(write, tmp_path):
    with Store(write("first/a", "x").with_name("s.db")) as store:
        store.add_files(tmp_path / "first")
    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    write("first/theirs", "y"), write("copy/ours", "z")
    with Store(tmp_path / "copy/s.db") as store:
        store.sync()
        assert sorted(store.ids()) == ["a", "ours"]


def test_a_store_knows_its_renamed_folder_whatever_became_of_the_files(write, tmp_path):
    with Store(write("old/a.txt", "x").with_name("s.db")) as store:
        store.add_files(tmp_path / "old", exclude=["secret"])
    (tmp_path / "old").rename(tmp_path / "new")
    (tmp_path / "new/a.txt").rename(tmp_path / "new/b.txt")
    write("new/secret", "x"), write("old/a.txt", "another project")
    with Store(tmp_path / "new/s.db") as store:
        assert store.sync().changes == {"b.txt": "added", "a.txt": "removed"}


def test_a_store_moves_with_its_folder_though_its_files_have_gone(write, tmp_path):
    with Store(write("old/a.txt", "x").with_name("s.db")) as store:
        store.add_files(tmp_path / "old/a.txt")
    (tmp_path / "old/a.txt").unlink()
    shutil.copytree(tmp_path / "old", tmp_path / "new")  # As a move to another disk does.
    shutil.rmtree(tmp_path / "old")
    with Store(tmp_path / "new/s.db") as store:
        assert store.file_id(tmp_path / "new/b.txt") == "b.txt"
