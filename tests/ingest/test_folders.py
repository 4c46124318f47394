"""Saved options, inner folders, renames and unmounted drives."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.readers.test_files import PNG
from tfidf_store import InvalidInputError, Report, UnreadableFileError
from tfidf_store.ingest.sync import contents

PUBLIC, ACME = {"tenant": "public"}, {"tenant": "acme"}


@pytest.fixture
def docs(store, write, tmp_path):
    for name in ("readme.txt", "acme/readme.txt", "acme/plan.txt", "acme/private/keys.txt"):
        write(f"docs/{name}", name)
    store.add_files(tmp_path / "docs/acme", metadata=ACME, exclude=["private/"])
    store.add_files(tmp_path / "docs", metadata=PUBLIC)
    return tmp_path / "docs"


def labels(store):
    return {document.id: document.metadata for document in store.documents()}


def test_saved_options_stay_until_replaced_or_reset(store, notes):
    store.add_files(notes, exclude=["sub/"], metadata={"kind": "note"})
    assert store.add_files(notes) == Report(unchanged=2)
    store.add_files(notes, chunk=9)
    assert labels(store) == {"notes/a.txt#1": {"kind": "note"}, "notes/b.md#1": {"kind": "note"}}
    store.sync(notes, include=["*.txt"], reset=True)
    assert labels(store) == {"notes/a.txt": {}, "notes/sub/c.txt": {}}


def test_overlap_is_saved_and_checked_with_the_saved_chunk(store, write):
    folder = write("f/a.txt", "one two three").parent
    store.add_files(folder, chunk=2)
    store.sync(folder, overlap=1)
    with pytest.raises(InvalidInputError, match="overlap"):
        store.sync(folder, chunk=1)
    assert store.sync(folder) == Report(unchanged=1)
    store.add("one two three", chunk=2, overlap=1)
    store.import_records(write("a.csv", "text\none two three"), chunk=2, overlap=1)
    assert [each.text.split() for each in store.documents()] == [["one", "two"], ["two", "three"]] * 3


def test_a_named_file_keeps_its_options(store, write):
    store.add_files(write("a.txt", "old"), metadata=ACME)
    store.add_files(write("a.txt", "new"))
    assert labels(store) == {"a.txt": ACME}


def test_a_part_that_is_added_again_follows_its_folder(store, notes, write):
    write("notes/sub/id.key", "secret")
    store.add_files(notes, exclude=["*.key"], metadata=PUBLIC)
    store.add_files(notes / "sub", notes / "a.txt")
    assert list(labels(store).values()) == [PUBLIC] * 3
    store.sync(notes, metadata=ACME)
    assert list(labels(store).values()) == [ACME] * 3
    assert store.add_files(notes / "sub", reset=True).added == 1
    assert store.get("notes/sub/c.txt").metadata == {}


def test_inner_labels_and_exclusions_win(store, docs):
    store.add_files(docs / "readme.txt", metadata={"kind": "own"})
    store.sync(docs, metadata=PUBLIC | {"kind": "doc"}, exclude=["other"])
    assert labels(store) == {
        "docs/readme.txt": PUBLIC | {"kind": "own"},
        "docs/acme/readme.txt": ACME | {"kind": "doc"},
        "docs/acme/plan.txt": ACME | {"kind": "doc"},
    }


def test_what_is_removed_comes_back_with_its_labels(store, docs, write):
    store.add_files(write("docs/named.txt", "x"), write("docs/.hidden", "x"), metadata=ACME)
    before = labels(store)
    assert store.remove_files(docs / "acme") + store.remove("docs/named.txt", "docs/.hidden") == 4
    store.sync(docs)
    del before["docs/.hidden"]
    assert labels(store) == before


def assert_acme_is_at(store, folder):
    assert sorted(store.ids(where=ACME)) == [f"{folder}/plan.txt", f"{folder}/readme.txt"]
    assert store.count("keys") == 0


@pytest.mark.parametrize("call", ["sync", "add_files"])
@pytest.mark.parametrize("and_then", ["nothing", "edit", "replace", "remake"])
def test_a_folders_options_follow_its_rename(store, docs, write, and_then, call):
    store.update_metadata("docs/acme/plan.txt", {"starred": True})
    (docs / "acme").rename(docs / "inc")
    for name in ("plan.txt", "readme.txt"):
        if and_then == "edit":
            write(f"docs/inc/{name}", "edited")
        if and_then == "replace":
            write("draft", "edited").replace(docs / "inc" / name)
    if and_then == "remake":
        write("docs/acme/other.txt", "new")
    assert "docs/inc/private/keys.txt" not in store.sync(docs, dry_run=True).changes
    getattr(store, call)(docs)
    store.sync()
    assert store.remove("docs/acme/other.txt") == (and_then == "remake")
    assert_acme_is_at(store, "docs/inc")
    assert store.ids(where={"starred": True}) == ["docs/inc/plan.txt"]


def test_a_folder_that_is_copied_and_deleted_counts_as_renamed(store, docs):
    shutil.copytree(docs / "acme", docs / "inc", copy_function=shutil.copy)
    shutil.rmtree(docs / "acme")
    store.sync()
    assert_acme_is_at(store, "docs/inc")


def test_a_folder_that_shares_one_file_with_a_deleted_one_is_new(store, docs, write):
    shutil.rmtree(docs / "acme")
    write("docs/globex/readme.txt", "acme/readme.txt"), write("docs/globex/plan.txt", "another")
    assert store.sync().added == 2
    assert list(labels(store).values()) == [PUBLIC] * 3


def test_inner_options_follow_the_outer_folders_rename(store, docs, tmp_path):
    store.add_files(docs.rename(tmp_path / "papers"), metadata={"tenant": "new"})
    assert store.remove_files(docs) == 3
    assert_acme_is_at(store, "papers/acme")
    assert store.get("papers/readme.txt").metadata == {"tenant": "new"}


def test_a_folder_that_is_renamed_back_has_its_latest_options(store, docs):
    store.sync(docs / "acme", metadata={"tenant": "old"})
    store.sync((docs / "acme").rename(docs / "inc"), metadata=ACME)
    store.sync()
    (docs / "inc").rename(docs / "acme")
    store.sync()
    assert_acme_is_at(store, "docs/acme")


def test_a_folders_options_outlast_its_absence(store, docs, tmp_path):
    shutil.copytree(docs / "acme", tmp_path / "aside")
    shutil.rmtree(docs / "acme")
    assert store.sync().removed == 2
    (tmp_path / "aside").rename(docs / "acme")
    store.sync()
    assert_acme_is_at(store, "docs/acme")


def test_a_named_files_options_outlast_its_absence_and_follow_its_rename(store, docs, write):
    store.add_files(docs / "readme.txt", metadata={"tenant": "own"}, chunk=9)
    (docs / "readme.txt").unlink()
    assert store.sync().removed == 1
    write("docs/readme.txt", "back")
    store.sync()
    (docs / "readme.txt").rename(docs / "intro.txt")
    store.sync()
    assert store.ids(where={"tenant": "own"}) == ["docs/intro.txt#1"]
    assert store.sync() == Report(unchanged=3)


def test_a_deleted_folder_stops_nothing(store, docs, write):
    shutil.rmtree(docs / "acme")
    assert store.add_files(write("other/a.txt", "x").parent).added == 1
    assert store.sync(docs).removed == 2
    write("docs/new.txt", "x")
    assert store.sync(docs).added == 1


@pytest.mark.parametrize("left", [[], [".DS_Store"], ["Thumbs.db", ".Trashes/x"]])
def test_an_unmounted_folder_keeps_its_documents(store, notes, write, left):
    def unmount(name):
        shutil.rmtree(notes.parent / name)
        (notes.parent / name).mkdir()
        for each in left:
            write(f"{name}/{each}", b"\0\1\2\3" * 9)

    write("notes/sub/deep/d.txt", "date")
    store.sync(notes)
    store.add_files(notes / "sub")
    unmount("notes/sub")
    (notes / "a.txt").unlink()
    report = store.sync(notes)
    assert (list(report.failed), report.changes) == (["notes/sub"], {"notes/a.txt": "removed"})
    unmount("notes")
    with pytest.raises(UnreadableFileError, match="force=True"):
        store.sync(notes)
    assert store.sync(notes, force=True).removed == 3


@pytest.mark.parametrize("synced", [".", "sub"])
def test_a_subfolders_last_file_goes(store, notes, synced):
    store.sync(notes)
    (notes / "sub/c.txt").unlink()
    assert store.sync(notes / synced).changes == {"notes/sub/c.txt": "removed"}


def test_what_cannot_be_read_still_gets_new_labels(store, notes, write):
    store.sync(notes, metadata=PUBLIC)
    store.add_files(notes / "sub")
    write("notes/a.txt", PNG)
    (notes / "sub/c.txt").unlink()
    assert sorted(store.sync(notes, metadata=ACME).failed) == ["notes/a.txt", "notes/sub"]
    assert list(labels(store).values()) == [ACME] * 3


def test_a_mount_point_that_vanishes_keeps_its_documents(store, notes, monkeypatch):
    def lstat(path, real=os.lstat):
        status = real(path)
        return os.stat_result((*status[:2], 1, *status[3:])) if path == str(notes / "sub") else status

    with monkeypatch.context() as patch:
        patch.setattr(os, "lstat", lstat)
        store.sync(notes)
    shutil.rmtree(notes / "sub")
    assert list(store.sync(notes).failed) == ["notes/sub"]
    assert store.sync(notes, force=True).removed == 1


def test_a_folder_whose_files_moved_out_is_not_taken_for_a_drive(store, notes):
    store.add_files(notes, notes / "sub")
    (notes / "sub/c.txt").rename(notes / "c.txt")
    assert store.sync(notes).changes == {"notes/c.txt": "added", "notes/sub/c.txt": "removed"}


def test_names_and_times_are_recorded(store, notes, write, tmp_path):
    os.utime(named := write("far/away/n.txt", "x"), (0, 86_400))
    store.add_files(notes, named)
    write("notes/sub/new.txt", "x")
    store.sync(notes / "sub")
    store.add("no file")
    with closing(sqlite3.connect(tmp_path / "store.db")) as connection:
        names = {name for (name,) in connection.execute("SELECT name FROM tfidf_documents")}
        times = dict(connection.execute("SELECT id, modified FROM tfidf_source_files"))
    assert names == {"notes/a.txt", "notes/b.md", "notes/sub/c.txt", "notes/sub/new.txt", "n.txt", None}
    assert times["far/away/n.txt"] == 86_400 * 10**9


@pytest.fixture
def upgrade_text_reader(monkeypatch):
    def upgrade(change):
        def read(path, read_file=contents.read_file, **options):
            found = read_file(path, **options)
            return found._replace(text=change(found.text), metadata={"tenant": "file", "reader": 2})

        monkeypatch.setattr(contents, "read_file", read)
        monkeypatch.setattr(
            contents,
            "reader_version",
            lambda path, old=contents.reader_version: old(path) + path.endswith(".txt"),
        )

    return upgrade


def test_a_changed_reader_reads_its_files_again_and_keeps_set_metadata(store, notes, upgrade_text_reader):
    store.sync(notes, metadata=PUBLIC, chunk=2)
    store.set_metadata("notes/a.txt", ACME)
    upgrade_text_reader(lambda text: f"Better read. {text}")
    assert store.sync(notes).changes == {"notes/a.txt": "updated", "notes/sub/c.txt": "updated"}
    assert store.ids(where=ACME) == ["notes/a.txt#1", "notes/a.txt#2", "notes/a.txt#3"]
    assert store.get("notes/sub/c.txt#1").metadata == PUBLIC | {"reader": 2}
    assert store.sync(notes) == Report(unchanged=3)


def test_the_label_of_one_chunk_never_moves_to_other_text(store, notes, upgrade_text_reader):
    store.sync(notes, chunk=2)
    store.set_metadata("notes/a.txt#2", ACME)
    upgrade_text_reader(lambda text: f"Better read. {text}")
    store.sync(notes)
    assert [document.text for document in store.documents(ACME)] == ["apple two."]


def test_one_file_may_leave_a_labelled_folder(store, docs):
    (docs / "acme/plan.txt").rename(docs / "plan.txt")
    os.utime(docs / "acme/readme.txt", (0, 0))
    assert store.sync().changes == {"docs/plan.txt": "added", "docs/acme/plan.txt": "removed"}


@pytest.mark.parametrize("other", ["before", "later"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_move_between_added_folders_is_followed_whichever_is_synced_first(
    store, docs, write, other, is_edited
):
    store.add_files(folder := write(f"{other}/a.txt", "x").parent, metadata=PUBLIC)
    moved = (docs / "acme").rename(folder / "acme")
    for file in moved.glob("*.txt") if is_edited else ():
        file.write_text("edited")
    for each in sorted([docs, folder]):
        store.sync(each)
    assert_acme_is_at(store, f"{other}/acme")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_folder_that_becomes_a_link_does_not_lose_its_options(store, notes, tmp_path):
    options = {"metadata": ACME, "exclude": ["sub"]}
    store.add_files(notes, **options)
    before = labels(store)
    notes.symlink_to(notes.rename(tmp_path / "disk"))
    for file in notes.glob("*.*"):
        os.utime(file.rename(file.with_stem(f"new-{file.stem}")), (0, 0))
    assert "add that folder, then remove" in store.sync(force=True).failed["notes"]
    assert labels(store) == before

    store.add_files(notes)
    assert store.remove_files(notes) == 2
    assert store.sync() == Report(unchanged=2)
    assert labels(store) == {"disk/new-a.txt": ACME, "disk/new-b.md": ACME}
    assert store.remove_files(notes) == 2


@pytest.mark.parametrize(
    "typed", ["notes/sub", "./notes/sub/", "{}/notes/sub", "../{.name}/notes/s*", "~/notes/sub"]
)
def test_a_pattern_may_be_a_path_as_the_shell_gives_it(store, notes, tmp_path, monkeypatch, typed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path))
    store.add_files("notes", exclude=[typed.format(tmp_path)])
    assert store.ids() == ["notes/a.txt", "notes/b.md"]
    store.sync("notes", include=[typed.format(tmp_path)], exclude=[])
    assert store.ids() == ["notes/sub/c.txt"]


def test_a_pattern_that_fits_a_folder_and_its_namesake_means_both(store, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.log", "app/b.log", "tests/c.txt", "app/tests/d.txt", "[id]/e.txt", "i/f.txt"):
        write(f"app/{name}", "x")
    store.add_files("app", exclude=["app/*.log", "/app/tests", "app/[id]/"])
    assert store.ids() == ["app/i/f.txt", "app/tests/c.txt"]


def test_a_renamed_folder_can_be_added_again_though_a_file_moved_inside_it(store, docs, write):
    renamed = (docs / "acme").rename(docs / "acme-inc")
    (renamed / "plan.txt").rename(write("docs/acme-inc/old/other.txt", "x").with_name("plan.txt"))
    assert store.add_files(renamed, metadata=ACME, exclude=["private/"]).added == 3


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_can_be_added_again_from_the_inside_out(store, docs, tmp_path):
    docs.symlink_to(docs.rename(tmp_path / "disk"))
    store.add_files(docs / "acme", metadata=ACME, exclude=["private/"])
    store.add_files(docs, metadata=PUBLIC)
    assert (store.remove_files(docs), store.ids(where=PUBLIC), len(store)) == (3, ["disk/readme.txt"], 3)


def test_an_unplugged_folder_does_not_stop_one_of_the_same_name(store, docs, write, tmp_path):
    store.add_files(other := write("other/a.txt", "x").parent)
    docs.rename(tmp_path / "unplugged")
    for name in ("docs/readme.txt", "acme/readme.txt"):
        os.utime(write(f"other/{name}", "x"), (0, 0))
    assert store.sync(other).added == 2


@pytest.mark.parametrize("is_bare", [False, True])
@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        (lambda store, notes: store.remove_files(notes), []),
        (lambda store, notes: store.clear(), []),
        (lambda store, notes: store.add_files(notes, exclude=["sub/"]), ["notes/a.txt", "notes/b.md"]),
    ],
    ids=["remove", "clear", "exclude"],
)
def test_a_running_sync_adds_nothing_that_was_removed_or_excluded(
    store, notes, write, meanwhile, left, is_bare
):
    store.add_files(notes)
    store.remove("notes/sub/c.txt")
    write("notes/a.txt", "edited")
    pending = [meanwhile]
    with suppress(UnreadableFileError):
        store.sync(None if is_bare else notes, progress=lambda *_: pending and pending.pop()(store, notes))
    assert (sorted(store.ids()), len(store.folders())) == (left, bool(left))


def test_a_running_sync_does_not_bring_back_a_named_file(store, write):
    store.add_files(write("a.txt", "old"))
    write("a.txt", "edited")
    store.sync(progress=lambda *_: store.remove("a.txt"))
    assert store.ids() == []


def test_a_bare_sync_lists_each_folder_at_most_twice(store, write, tmp_path, monkeypatch):
    inner = [write(f"all/{number}/a.txt", "x").parent for number in range(9)]
    store.add_files(tmp_path / "all", *inner, metadata=ACME)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert store.sync() == Report(unchanged=9)
    assert max(map(listed.count, listed)) <= 2


def test_a_new_exclude_reports_what_stays_because_it_was_added_by_name(store, write):
    private, log = write("n/private/gate.txt", "x").parent, write("n/run.log", "x")
    store.add_files(private, log, write("n/kept.txt", "x"), write("elsewhere/run.log", "x"))
    patterns = ["private/", "*.log"]
    assert set(store.sync(log.parent, exclude=patterns).failed) == {"n/private", "n/run.log"}
    assert not store.sync(log.parent, exclude=patterns).failed
    store.remove_files(private, log)
    store.sync(log.parent)
    assert sorted(store.ids()) == ["elsewhere/run.log", "n/kept.txt"]


def test_what_is_named_together_with_an_exclude_is_no_failure(store, write):
    log, old = write("n/run.log", "x"), write("n/old.log/a.txt", "x").parent
    report = store.add_files(log.parent, log, old, exclude=["*.log"])
    assert (report.added, report.failed) == (2, {})
