"""Syncing all folders, once or for ever, and what is said of the files left out."""

import os
import shutil
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path

import pytest

from tfidf_store import Report, Store, UnreadableFileError
from tfidf_store.cli import watch as watching
from tfidf_store.cli.views.reports import Detail, print_report
from tfidf_store.cli.watch import sync_on_changes
from tfidf_store.ingest.sync import contents
from tfidf_store.writing.writer import Writer

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture
def folders(cli, write):
    write("one/a.txt", "apple")
    write("one/inner/b.txt", "banana")
    write("two/c.txt", "cherry")
    cli("add", "one", "one/inner", "two", write("lone.txt", "lemon"))


def test_bare_sync_takes_every_folder_and_file(cli, folders, write, monkeypatch):
    assert cli("stats", "--json").json["folders"] == list(map(os.path.realpath, ["one", "one/inner", "two"]))
    write("two/d.txt", "date")
    write("lone.txt", "lime")
    os.remove("one/a.txt")
    monkeypatch.chdir("two")
    assert "folders       ../one\n              ../one/inner\n              .\n" in cli("stats").out
    assert sorted(cli("sync", "--dry-run").lines[:-1]) == [
        "added    d.txt",
        "removed  ../one/a.txt",
        "updated  ../lone.txt",
    ]
    assert cli("sync").lines == ["1 added, 1 updated, 1 removed, 2 unchanged"]
    assert cli("sync", "--chunk", 5).fails(1, "name the folder")


def test_bare_sync_asks_for_a_folder_only_if_it_has_no_file_either(cli, write):
    cli("init")
    assert "name one" in cli("sync").err
    cli("add", write("lone.txt", "lemon"))
    assert cli("sync") == (0, "1 unchanged\n", "")


def test_what_is_missing_keeps_its_documents_and_the_rest_is_synced(cli, folders, write):
    shutil.rmtree("one")
    os.remove("lone.txt")
    write("two/d.txt", "date")
    result = cli("sync")
    assert (
        result.fails(1, f"one: the folder is missing from {os.path.abspath('one')}")
        and result.out == "1 added, 1 unchanged, 1 failed\n"
    )
    assert cli("count").json == 5
    assert cli("remove", "one").lines == ["2 documents removed"]
    assert cli("sync").code == 0


def test_the_options_of_a_file_that_is_gone_can_be_forgotten(cli, folders, write):
    cli("add", write("two/d.txt", "date"), "--meta", "acl=hr")
    os.remove("two/d.txt")
    cli("sync")
    assert cli("remove", "two/d.txt").lines == ["0 documents removed"]
    write("two/d.txt", "another")
    assert cli("sync").lines == ["1 added, 4 unchanged"]
    assert cli("list", "--where", "acl=hr").lines == []


def test_a_folder_with_no_documents_can_be_forgotten(cli, folders):
    os.mkdir("empty")
    cli("add", "empty")
    assert cli("remove", "empty").lines == ["0 documents removed"]
    assert len(cli("stats", "--json").json["folders"]) == 3


def test_reports_give_paths_that_open_from_outside_the_stores_folder(cli, write, monkeypatch):
    write("home/n/a.txt", "apple")
    os.mkdir("away")
    monkeypatch.chdir("away")
    assert cli("add", "../home/n", "--db", "../home/s.db", "-v").lines[0] == "added    ../home/n/a.txt"
    assert cli("list", "--db", "../home/s.db").lines == ["../home/n/a.txt"]


def test_a_file_that_memory_cannot_hold_is_named_and_the_others_go_in(cli, write, monkeypatch):
    add = Writer.add

    def short_of_memory(writer, batch, *rest):
        if "n/c.txt" in batch.ids:
            raise MemoryError
        return add(writer, batch, *rest)

    monkeypatch.setattr(Writer, "add", short_of_memory)
    for name in "abcde":
        write(f"n/{name}.txt", f"word {name}")
    assert cli("add", "n").fails(1, "n/c.txt: too large for the memory")
    assert cli("search", "word", "-l").lines == ["n/a.txt", "n/b.txt", "n/d.txt", "n/e.txt"]


def test_a_skipped_file_is_news_once(cli, folders, write):
    write("two/p.png", PNG)
    write("two/all.zip", b"PK\x03\x04" + bytes(range(256)))
    os.symlink("c.txt", "two/link.txt")
    cli("import", write("two/rows.csv", "id,text\nr,row\n"))
    first = cli("sync").err
    assert [word in first for word in ("a picture", "unpack it", "a link", "rows.csv")] == [True] * 4
    assert cli("sync") == (0, "4 unchanged, 4 skipped\n", "")
    assert sorted(cli("sync", "-v").err.splitlines()) == sorted(first.splitlines())
    write("two/p.png", PNG + b"more")
    assert cli("sync").err.count("\n") == 1
    cli("remove", "r")
    assert cli("sync").lines == ["1 added, 4 unchanged, 3 skipped"]


def test_many_files_with_one_reason_take_one_line(cli, folders, write):
    for number in range(30):
        write(f"two/{number}.png", PNG)
    assert cli("sync").err.startswith("skipped two/0.png and 29 more (-v names them): binary, a picture")


def test_a_failure_fails_one_sync(cli, folders, write):
    write("two/c.txt", PNG)
    assert cli("sync").fails(1, "two/c.txt: binary")
    assert cli("sync") == (
        0,
        "3 unchanged, 1 failed\n",
        "1 file failed as before; --verbose gives the reasons\n",
    )
    assert "[file has changed]" in cli("search", "cherry").out


def test_watching_tells_each_change(folders, write):
    with Store("tfidf-store.db") as store:
        write("one/early.txt", "before the watch began")
        reports = sync_on_changes(store, None, Report(), os.path.realpath("tfidf-store.db"), str)
        assert next(reports).changes == {"one/early.txt": "added"}
        os.rename(write("draft.txt", "fig"), "two/c.txt")
        assert next(reports).changes == {"two/c.txt": "updated"}
        Path("two").rename("away")
        assert list(next(reports).failed) == ["two"]
        write("away/new.txt", "grape")
        Path("away").rename("two")
        assert next(reports).changes == {"two/new.txt": "added"}
        reports.close()


def test_watching_never_forces(cli, folders):
    assert cli("sync", "--watch", "--force").fails(2, "--watch")


def test_a_file_that_cannot_be_opened_fails_one_sync_and_is_tried_by_each(cli, folders, write, monkeypatch):
    def refuse(path, **options):
        raise UnreadableFileError("cannot be read") from PermissionError()

    write("two/c.txt", "edited")
    with monkeypatch.context() as patch:
        patch.setattr(contents, "read_file", refuse)
        assert [cli("sync").code for _ in range(2)] == [1, 0]
    assert cli("sync").lines == ["1 updated, 3 unchanged"]


@pytest.fixture
def watch(folders, write):
    """Return the store and the reports of a watch that has begun."""
    with Store("tfidf-store.db") as store:

        def begin(folder=None):
            write("two/early.txt", "early")
            reports = sync_on_changes(store, folder, Report(), os.path.realpath("tfidf-store.db"), str)
            assert next(reports).changes == {"two/early.txt": "added"}
            return store, closing(reports)

        yield begin


@pytest.mark.parametrize("remove", [Store.clear, lambda store: store.remove_files("two")])
def test_watching_does_not_bring_back_a_removed_folder(watch, write, remove):
    store, watched = watch("two")
    with watched as reports:
        remove(store)
        write("two/c.txt", "edited")
        assert "add it again" in next(reports).failed["two"]
        assert store.ids_from("two") == []


def test_watching_covers_named_files_and_gits_own_rules(watch, write):
    with watch()[1] as reports:
        os.rename(write("draft", "lime"), "lone.txt")
        assert next(reports).changes == {"lone.txt": "updated"}
        write("two/.git/info/exclude", "early.txt")
        assert next(reports).changes == {"two/early.txt": "removed"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_watching_survives_a_name_that_is_not_utf8(watch, write):
    with watch()[1] as reports:
        Path(write("draft", "fig")).rename(os.fsdecode(b"two/caf\xe9.txt"))
        assert next(reports).changes == {r"two/caf\xe9.txt": "added"}
        os.remove("two/c.txt")
        assert next(reports).changes == {"two/c.txt": "removed"}


@pytest.mark.parametrize(
    "error", [PermissionError("Permission denied"), OSError("OS file watch limit reached")]
)
def test_watching_goes_on_where_the_system_refuses(watch, monkeypatch, capsys, error):
    def refuse(*paths, ignore_permission_denied, **options):
        assert not ignore_permission_denied
        raise error

    monkeypatch.setattr(watching, "watch", refuse)
    with watch()[1] as reports:
        os.remove("two/c.txt")
        assert next(reports).changes == {"two/c.txt": "removed"}
    assert capsys.readouterr().err.count(str(error)) == 1


@pytest.mark.parametrize("as_json", [False, True])
def test_watching_names_its_changes_but_not_those_of_its_own_log(folders, write, monkeypatch, as_json):
    monkeypatch.setattr(watching, "_ticks", lambda *_: [0] * 5)
    write("two/d.txt", "date")
    with Store("tfidf-store.db") as store, open("two/log.txt", "w") as log, redirect_stdout(log):
        for report in sync_on_changes(store, None, Report(), "", str):
            print_report(report, Detail(as_json=as_json), str, is_watched=True)
    assert Path("two/log.txt").read_text().count("two/d.txt") == 1
    assert len(Path("two/log.txt").read_text().splitlines()) == (1 if as_json else 2)


def test_search_can_sync_first(cli, write):
    assert cli("search", "--sync", "owl").fails(1, "there is no store")
    write("birds/a.txt", "wren")
    cli("add", "birds")
    write("birds/b.txt", "owl")
    assert cli("search", "--sync", "owl", "-l") == (0, "birds/b.txt\n", "synced: 1 added, 1 unchanged\n")
    write("birds/c.pdf", "damaged")
    found = cli("search", "--sync", "owl", "-l")
    assert found.fails(1, "birds/c.pdf: a truncated or damaged PDF")
    assert found.out == "birds/b.txt\n"
    assert cli("search", "--sync", "owl", "-l") == (0, "birds/b.txt\n", "")
