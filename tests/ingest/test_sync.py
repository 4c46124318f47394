import os
import random
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.readers.test_files import PNG, pdf
from tfidf_store import Report, Store, UnreadableFileError
from tfidf_store.ingest.sync import contents as reading


def contents(store):
    return sorted((d.id, d.text, d.title, d.metadata, d.source, d.line) for d in store.documents())


def deny(monkeypatch, function, denied):
    """Permissions do not stop root, so a refusal is staged."""
    module, name = function.split(".")
    original = getattr(__import__(module), name)

    def refusing(path, *arguments, **options):
        if str(path) == str(denied):
            raise PermissionError(13, "Permission denied", str(path))
        return original(path, *arguments, **options)

    monkeypatch.setattr(function, refusing)


def test_additions_edits_deletions_and_renames(store, notes, write):
    store.sync(notes)
    before = contents(store)
    write("notes/a.txt", "apricot")
    write("notes/new.txt", "nut")
    (notes / "b.md").rename(notes / "sub/b.md")
    changes = {
        "notes/a.txt": "updated",
        "notes/new.txt": "added",
        "notes/sub/b.md": "added",
        "notes/b.md": "removed",
    }
    expected = Report(added=2, updated=1, removed=1, unchanged=1, changes=changes)
    assert store.sync(notes, dry_run=True) == expected
    assert contents(store) == before
    assert store.sync(notes) == expected
    assert [hit.id for hit in store.search("apricot apple")] == ["notes/a.txt"]


def test_an_unchanged_sync_reads_and_writes_nothing(store, notes, write, tmp_path, reads):
    write("notes/photo.png", PNG)
    write("notes/scan.pdf", pdf(""))
    store.import_records(write("notes/data.csv", "text\nrow"))
    store.add_files(notes, write("notes/.named", "hidden"), chunk=2, metadata={"k": 1})
    reads.clear()
    with Store(tmp_path / "store.db", readonly=True) as reader:
        report = reader.sync(notes)
    assert (report.unchanged, report.changes, len(report.skipped), reads) == (4, {}, 3, [])


@pytest.mark.skipif(os.name == "nt", reason="Windows gives no change time")
def test_an_edit_that_keeps_the_size_and_the_time(store, write):
    path = write("f/a.txt", "word0")
    first = path.stat()
    for number in range(1, 6):
        store.sync(path.parent)
        path.write_text(f"word{number}")
        os.utime(path, ns=(first.st_atime_ns, first.st_mtime_ns))
        assert store.sync(path.parent).updated == 1


def test_a_file_is_not_read_within_the_tick_of_a_coarse_clock(store, write, monkeypatch):
    path = write("a.txt", "old")
    second, real_stat = 10**9, os.stat

    def coarse_stat(name, **options):
        status = real_stat(name, **options)
        times = {"st_mtime_ns": 100 * second, "st_ctime_ns": 100 * second}
        return os.stat_result(status, times) if str(name) == str(path) else status

    def sleep(seconds):
        assert 1.5 <= seconds <= 2.1
        path.write_text("new")

    monkeypatch.setattr(os, "stat", coarse_stat)
    monkeypatch.setattr(reading, "time", SimpleNamespace(time_ns=lambda: 100.5 * second, sleep=sleep))
    store.add_files(path)
    assert store.get("a.txt").text == "new"


def test_set_metadata_outlasts_a_touch_and_an_edit(store, notes, write, reads):
    store.add_files(notes, metadata={"k": 1})
    store.set_metadata("notes/a.txt", {"starred": True})
    (notes / "a.txt").touch()
    reads.clear()
    assert store.sync(notes) == store.sync(notes) == Report(unchanged=3)
    assert (store.get("notes/a.txt").metadata, len(reads)) == ({"starred": True}, 1)
    write("notes/a.txt", "other")
    store.sync(notes)
    assert store.get("notes/a.txt").metadata == {"starred": True}


def test_options_are_kept_until_others_are_given(store, notes, write):
    store.add_files(notes, include=["*.txt"], exclude=["sub"], metadata={"k": 1}, chunk=2)
    write("notes/d.txt", "date")
    assert store.sync(notes, chunk=9, dry_run=True).updated == 1
    assert store.sync(notes).changes == {"notes/d.txt": "added"}
    assert store.get("notes/d.txt#1").metadata == {"k": 1}
    store.sync(notes, exclude=["a.*"], chunk=9)
    assert store.sync(notes) == Report(unchanged=2)
    assert store.ids(where={"k": 1}) == ["notes/d.txt#1", "notes/sub/c.txt#1"]
    store.add_files(notes, reset=True)
    assert store.sync(notes) == Report(unchanged=4)
    assert store.get("notes/d.txt").metadata == {}


@pytest.mark.parametrize("removed", ["notes/a.txt", "notes/a.txt#2"])
def test_a_removed_document_comes_back(store, notes, removed):
    store.add_files(notes, chunk=2)
    before = contents(store)
    store.remove(removed)
    store.sync(notes)
    assert contents(store) == before


@pytest.mark.parametrize("reindex", [False, True])
def test_a_replaced_document_is_never_touched(store, notes, write, reindex):
    store.add_files(notes)
    store.add("mine", id="notes/sub/c.txt")
    store.add("no such file", id="notes/virtual.txt")
    if reindex:
        store.reindex()
    write("notes/sub/c.txt", "edited")
    report = store.sync(notes)
    assert (list(report.skipped), report.failed, report.changes) == (["notes/sub/c.txt"], {}, {})
    (notes / "sub/c.txt").unlink()
    assert store.sync(notes) == Report(unchanged=2)
    assert store.remove_files(notes) == 2
    assert [document.text for document in store.documents()] == ["mine", "no such file"]


def test_reindex_does_not_hand_an_imports_numbers_to_others(store, write):
    path = write("data.csv", "id,text\n" + "".join(f"{n},row\n" for n in range(9)))
    store.import_records(path)
    store.remove(*"345678")
    store.reindex()
    store.add("mine", id="mine")
    store.import_records(path)
    assert len(store) == 10


@pytest.mark.parametrize("chunk", [None, 5])
def test_imported_records_survive_their_file_in_a_folder(store, notes, write, chunk):
    table = write("notes/data.csv", "id,text\n1,row")
    store.add_files(notes)
    store.import_records(table, chunk=chunk)
    before = contents(store)
    assert "notes/data.csv" not in store
    assert "imported records" in store.sync(notes).skipped["notes/data.csv"]
    table.unlink()
    store.sync(notes)
    assert contents(store) == before


@pytest.mark.parametrize("content", ["", PNG], ids=["empty", "binary"])
def test_a_file_that_stops_holding_text_leaves(store, write, content):
    path = write("f/a.dat", "apple")
    store.sync(path.parent)
    write("f/a.dat", content)
    report = store.sync(path.parent)
    assert (report.removed, report.failed, len(store)) == (1, {}, 0)
    write("f/a.dat", "apple")
    assert store.sync(path.parent).added == 1


def test_a_damaged_file_keeps_its_documents(store, write):
    path = write("f/a.pdf", pdf("quince"))
    store.sync(path.parent)
    write("f/a.pdf", pdf("quince")[:40])
    for _ in range(2):
        assert "truncated" in store.sync(path.parent).failed["f/a.pdf"]
    assert store.count("quince") == 1
    write("f/a.pdf", pdf("quince"))
    assert store.sync(path.parent) == Report(unchanged=1)


@pytest.mark.parametrize(
    ("function", "name"), [("os.scandir", "sub"), ("os.lstat", "sub/c.txt"), ("builtins.open", "sub/c.txt")]
)
def test_what_is_unreadable_keeps_its_documents(store, notes, write, monkeypatch, function, name):
    store.sync(notes)
    write("notes/sub/c.txt", "edited")
    (notes / "a.txt").unlink()
    with monkeypatch.context() as patch:
        deny(patch, function, notes / name)
        report = store.sync(notes)
    assert (list(report.failed), report.changes) == ([f"notes/{name}"], {"notes/a.txt": "removed"})
    assert store.count("cherry") == 1
    assert store.sync(notes).updated == 1


def test_a_missing_or_unreadable_folder_is_an_error(store, notes, monkeypatch):
    store.sync(notes)
    with pytest.raises(UnreadableFileError, match="not a folder"):
        store.sync(notes / "a.txt")
    with monkeypatch.context() as patch:
        deny(patch, "os.scandir", notes)
        with pytest.raises(UnreadableFileError, match="Permission denied"):
            store.sync(notes, force=True)
        assert list(store.add_files(notes).failed) == ["notes"]
    shutil.rmtree(notes)
    for folder in (notes, notes / "sub"):
        with pytest.raises(UnreadableFileError, match=r"No such file|not found|cannot find"):
            store.sync(folder, force=True)
    assert len(store) == 3


@pytest.mark.parametrize("name", ["notes", "."])
def test_an_emptied_folder_is_purged_only_by_force(store, notes, tmp_path, name):
    folder = tmp_path / name
    store.sync(folder)
    shutil.rmtree(notes)
    folder.mkdir(exist_ok=True)
    with pytest.raises(UnreadableFileError, match="force=True"):
        store.sync(folder)
    assert store.sync(folder, force=True).removed == 3
    assert store.sync(folder) == Report()


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_follows_the_nearest_folder(store, notes, write, order):
    for folder, chunk in [(notes, None), (notes / "sub", 2)][::order]:
        store.add_files(folder, chunk=chunk)
    write("notes/sub/d.txt", "date")
    assert store.sync(notes).changes == {"notes/sub/d.txt": "added"}
    assert store.sync(notes / "sub") == Report(unchanged=2)
    assert store.ids_from(notes / "sub") == ["notes/sub/c.txt#1", "notes/sub/c.txt#2", "notes/sub/d.txt#1"]
    store.sync(notes, metadata={"k": 1})
    assert store.count(where={"k": 1}) == len(store) == 5

    for path in (notes / "sub").iterdir():
        path.unlink()
    assert "force=True" in store.sync(notes).failed["notes/sub"]
    (notes / "sub").rmdir()
    assert store.sync(notes).removed == 2


def test_a_named_file_keeps_its_own_options(store, notes, write):
    store.add_files(notes / "a.txt", metadata={"own": True})
    store.add_files(notes)
    write("notes/a.txt", "edited")
    assert store.sync(notes).updated == 1
    assert store.ids(where={"own": True}) == ["notes/a.txt"]
    (notes / "a.txt").unlink()
    (notes / "a.txt").symlink_to(write("outside.txt", "private"))
    assert store.sync(notes).changes == {"notes/a.txt": "removed"}


def test_a_subfolder_is_synced_as_a_part_of_its_folder(store, notes, write):
    store.add_files(notes, exclude=["sub/secret.txt"], metadata={"k": 1})
    for name in ("sub/secret.txt", "sub/d.txt", "e.txt", ".drafts/f.txt"):
        write(f"notes/{name}", "text")
    assert store.sync(notes / "sub").changes == {"notes/sub/d.txt": "added"}
    assert store.sync(notes / "sub", chunk=5).updated == 2
    assert store.sync(notes / ".drafts").added == 1
    assert store.sync(notes).changes == {"notes/e.txt": "added"}
    assert store.count(where={"k": 1}) == 6


def test_a_sibling_with_a_longer_name_is_left_alone(store, notes, write):
    store.add_files(notes, write("notes-old/a.txt", "x").parent, write("notes0/a.txt", "y").parent)
    assert store.sync(notes) == Report(unchanged=3)
    assert store.remove_files(notes) == 3


def test_a_folder_that_holds_the_stores_folder(notes, write):
    with Store(notes / "sub/store.db") as store:
        store.sync(notes)
        assert store.ids() == [(notes / "a.txt").as_posix(), (notes / "b.md").as_posix(), "c.txt"]
        assert store.sync(notes) == Report(unchanged=3)
        assert store.sync(notes / "sub") == Report(unchanged=1)
        assert store.remove_files(notes) == 3


def test_a_folder_moves_with_its_store(notes, tmp_path):
    with Store(notes / "store.db") as store:
        store.add_files(notes, chunk=2)
    moved = shutil.copytree(notes, tmp_path / "moved/notes")
    shutil.rmtree(notes)
    with Store(moved / "store.db") as store:
        assert store.sync(moved) == Report(unchanged=3)


def test_removing_a_folder_takes_its_documents_and_its_options(store, notes, write, tmp_path):
    store.add_files(notes, chunk=2, metadata={"k": 1})
    store.import_records(write("notes/sub/.data.csv", "id,text\nr,row"))
    store.add("other", id="other")
    assert store.ids_from(notes / "sub") == ["notes/sub/c.txt#1", "notes/sub/c.txt#2", "r"]
    assert store.ids_from(f"{notes}/sub/", where={"k": 1}) == ["notes/sub/c.txt#1", "notes/sub/c.txt#2"]
    assert store.ids("", "note", "\0") == []
    assert (store.remove(dry_run=True), store.remove_files(notes, dry_run=True), len(store)) == (0, 6, 7)
    assert store.remove_files(notes, where={"$id": "r"}) == 1
    assert store.remove_files(notes) == 5
    store.optimize()  # Until then the index has the words of the files' names.
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        assert not [line for line in connection.iterdump() if "notes" in line]
    store.sync(notes)
    assert store.ids() == ["other", "notes/a.txt", "notes/b.md", "notes/sub/c.txt"]


@pytest.mark.parametrize(("seed", "chunk"), [(1, None), (2, 3), (3, 3)])
def test_after_random_edits_a_synced_store_equals_a_fresh_one(tmp_path, write, seed, chunk):
    chance = random.Random(seed)
    folder = write("f/anchor.txt", "anchor").parent
    options = {"chunk": chunk, "exclude": ["3"], "metadata": {"seed": seed}}

    def name():
        return f"f/{chance.choice(['', 'x/', 'x/y/', 'z/'])}{chance.randrange(5)}"

    def text():
        return " ".join(chance.choices(["ant", "bee.", "cat\n", "dog\n\n", "eel"], k=chance.randint(1, 9)))

    def edit(store):
        files = sorted(path for path in folder.rglob("[0-9]"))
        match chance.randrange(10) if files else 0:
            case 0 | 1 | 2 | 3:
                write(name(), text())
            case 4:
                chance.choice(files).write_bytes(chance.choice([b"", PNG]))
            case 5:
                chance.choice(files).unlink()
            case 6:
                chance.choice(files).replace(write(name(), ""))
            case 7:
                shutil.rmtree(folder / chance.choice(["x", "x/y", "z"]), ignore_errors=True)
            case 8:
                write("f/.gitignore", chance.choice(["", "z/", "1", "x/*\n!x/2"]))
            case 9:
                store.remove(chance.choice([*store.ids(), "unknown"]))

    with Store(tmp_path / "synced.db") as store:
        store.add_files(folder, **options)
        for round in range(12):
            for _ in range(6):
                edit(store)
            assert store.sync(folder, force=True, dry_run=True) == store.sync(folder, force=True)
            with Store(tmp_path / f"fresh{round}.db") as fresh:
                fresh.add_files(folder, **options)
                assert contents(store) == contents(fresh)
                ours, theirs = (
                    {hit.id: hit.score for hit in each.search("ant dog", limit=99)} for each in (store, fresh)
                )
                assert ours == pytest.approx(theirs, abs=1e-9)
        assert store.check() == []
