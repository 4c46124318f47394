import gzip
import json
import os
import platform
from pathlib import Path

import pytest

from tfidf_store import Document, InvalidInputError, Store
from tfidf_store.cli.stores import Db, creating


@pytest.fixture
def notes(write):
    write("notes/a.txt", "Cats purr.\n\nDogs bark.\n")
    write("notes/deep/b.md", "Owls hoot.\n")


def test_add_counts_and_keeps_one_document_for_a_file(cli, notes):
    assert cli("add", "notes", "--meta", "year=2024", "--meta", '{"tags": ["x"]}').lines == ["2 added"]
    assert cli("get", "notes/a.txt", "--json").json["metadata"] == {"year": 2024, "tags": ["x"]}
    assert cli("add", "./notes/deep/../a.txt").code == 0
    assert sorted(cli("list").lines) == ["notes/a.txt", "notes/deep/b.md"]


def test_a_picture_in_a_folder_is_no_failure_but_a_missing_file_is(cli, notes, write):
    write("notes/c.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    result = cli("add", "notes", "--exclude", "*.md")
    assert result.lines == ["1 added, 1 skipped"]
    assert result.err.startswith("skipped notes/c.png: binary")
    result = cli("add", "missing.txt", "notes/deep/b.md", "--json")
    assert result.fails(1, "missing.txt")
    report = json.loads(result.out)
    assert (report["changes"], list(report["failed"])) == ({"notes/deep/b.md": "added"}, ["missing.txt"])


def test_standard_input(cli):
    arguments = "add", "-", "--id", "memo", "--title", "Memo"
    assert cli(*arguments, stdin=b"old").lines == ["1 added"]
    assert cli(*arguments, "--encoding", "cp1252", stdin=b"caf\xe9\r\n").lines == ["1 updated"]
    with Store("tfidf-store.db") as store:
        assert list(store.documents()) == [Document("café\r\n", id="memo", title="Memo")]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["-"], 2, "--id"),
        (["notes", "--id", "a"], 2, "--id"),
        (["notes", "--meta", "year"], 2, "KEY=VALUE"),
        (["notes", "--meta", "a=1", "--meta", "a=2"], 2, '{"a": [1, 2]}'),
        (["notes", "--meta", '{"a": NaN}'], 1, "metadata"),
        (["notes", "--encoding", "nonsense"], 1, "nonsense"),
        (["-", "--id", "a", "--encoding", "ascii"], 1, "not valid ascii"),
        (["-", "--id", ""], 1, "id"),
    ],
)
def test_a_failing_add_leaves_no_store(cli, notes, arguments, code, cause):
    assert cli("add", *arguments, stdin="café".encode()).fails(code, cause)
    assert os.listdir() == ["notes"]


def test_a_new_store_stays_if_another_has_opened_it():
    with pytest.raises(InvalidInputError), creating(Db("new.db")) as store:
        other = Store("new.db")
        store.add("text", id="")
    with other:
        other.add("kept")
    with Store("new.db", readonly=True) as store:
        assert len(store) == 1


def test_sync_keeps_options_and_has_a_dry_run(cli, notes, write):
    assert cli("sync", "notes", "--dry-run").code == 0
    assert os.listdir() == ["notes"]
    cli("add", "notes", "--include", "*.txt", "--meta", "k=1")
    os.rename("notes/a.txt", "notes/c.txt")
    *changes, summary = cli("sync", "notes", "--dry-run").lines
    assert sorted(changes) == ["added    notes/c.txt", "removed  notes/a.txt"]
    assert summary == "1 added, 1 removed (dry run: nothing was changed)"
    assert cli("sync", "notes").lines == ["1 added, 1 removed"]
    assert cli("list", "--where", "k=1").lines == ["notes/c.txt"]


def test_an_emptied_folder_needs_force(cli, write):
    cli("add", os.path.dirname(write("drive/a.txt", "text")))
    os.remove("drive/a.txt")
    assert cli("sync", "drive").fails(1, "force")
    assert cli("sync", "drive", "--force").lines == ["1 removed"]


def test_a_path_stands_for_its_id(cli, notes, monkeypatch, tmp_path):
    cli("add", "notes")
    monkeypatch.setenv("TFIDF_STORE_DB", str(tmp_path / "tfidf-store.db"))
    monkeypatch.chdir("notes/deep")
    assert cli("get", "b.md").out == cli("get", "notes/deep/b.md").out == "Owls hoot.\n"
    assert cli("set-metadata", "../a.txt", "k=1", "zip=007").code == 0
    assert cli("list", "--where", "k=1", "--json").json[0]["metadata"] == {"k": 1, "zip": "007"}
    assert cli("remove", "").fails(1, "no document")
    assert cli("remove", ".").lines == ["1 document removed"]
    assert cli("list").lines == ["../a.txt"]


def test_a_chunked_file(cli, notes):
    cli("add", "notes", "--chunk", 2)
    assert cli("search", "bark", "--ranking", "tfidf").lines[0] == "notes/a.txt:3  0.707  id notes/a.txt#2"
    assert cli("vector", "./notes/a.txt").fails(1, "2 documents; name one, such as 'notes/a.txt#1'")
    assert cli("get", "notes/deep/b.md").out == "Owls hoot.\n"
    assert cli("remove", "./notes/a.txt").lines == ["2 documents removed"]


def test_get_puts_chunks_together(cli, write):
    cli("add", write("a.txt", "One a. Two b. Three c. Four d."), "--chunk", 2)
    assert cli("get", "a.txt").out == cli("get", "a.txt#2", "--whole").out == "One a. Two b. Three c. Four d."
    assert cli("get", "a.txt#2").out == "Two b. "
    assert cli("get", "a.txt#4", "-C", 1).out == "Three c. Four d."
    assert cli("get", "b.txt").fails(1, "no document")


def test_remove(cli, pets):
    assert cli("remove").fails(2, "--where")
    assert cli("remove", "--where", "{}").fails(1, "empty")
    assert cli("remove", "b", "--where", "year=2024").fails(2, "either name the documents")
    assert cli("remove", "--where", "year=2024", "--dry-run").lines == ["b", "7"]
    assert len(pets) == 3
    removed = cli("remove", "b", "--json").json
    assert removed == {"removed": 1, "ids": ["b"], "unknown": []}
    assert cli("remove", "typo", "a").fails(1, "'typo'")
    assert cli("list").lines == ["7"]


def test_import_goes_on_past_a_bad_file(cli, write):
    bad = write("bad.jsonl", '{"sku": 9, "a": "x", "b": "y", "name": "z"}\n{oops\n')
    good = write("good.csv.gz", gzip.compress(b"sku;name;a;b;year\n007;Kit;one;two;2021\n"))
    result = cli("import", bad, good, "--id", "sku", "--title", "name", "--text", "a", "--text", "b")
    assert result.fails(1, "bad.jsonl, line 2") and result.out == "1 record imported\n"
    with Store("tfidf-store.db") as store:
        assert list(store.documents()) == [
            Document("one\n\ntwo", id="007", title="Kit", metadata={"year": 2021}, source=good)
        ]


def test_import_takes_another_sources_id_only_with_replace(cli, write):
    cli("import", write("one.csv", "id,text\n1,first\n"))
    assert cli("import", write("two.csv", "id,text\n1,second\n")).fails(1, "one.csv")
    assert cli("import", "two.csv", "--replace", "--json").json["imported"] == 1
    assert cli("get", "1").out == "second"


def test_an_interrupted_import_keeps_whole_files(cli, write, monkeypatch):
    import_records = Store.import_records

    def until_second(store, file, **options):
        if file == "two.csv":
            raise KeyboardInterrupt
        return import_records(store, file, **options)

    monkeypatch.setattr(Store, "import_records", until_second)
    result = cli("import", write("one.csv", "id,text\n1,first\n"), "two.csv")
    assert result.fails(130, "Kept the 1 file imported before it.")
    assert cli("list").lines == ["1"]


def test_export_and_import_give_an_equal_store(cli, pets):
    exported = cli("export").out
    assert cli("import", "-", "--db", "copy.db", stdin=exported.encode()).lines == ["3 records imported"]
    assert cli("export", "out.jsonl", "--db", "copy.db").code == 0
    with open("out.jsonl", encoding="utf-8") as file:
        assert file.read() == exported


def test_remove_takes_a_path_only_if_it_is_no_id(cli):
    Path("n").mkdir()
    Path("n/a.txt").write_text("apple")
    cli("add", "n")
    cli("add", "-", "--id", "n", stdin=b"a document")
    assert cli("remove", "n", "--json").json["ids"] == ["n"]
    assert cli("remove", "").code == 1
    assert cli("remove", "n", "--dry-run").lines == ["n/a.txt"]
    assert cli("remove", "n", "n/a.txt", "--json").json == {"removed": 1, "ids": ["n/a.txt"], "unknown": []}


def test_options_stay_until_reset(cli):
    Path("n/private").mkdir(parents=True)
    Path("n/a.txt").write_text("apple")
    Path("n/private/b.txt").write_text("banana")
    cli("add", "n", "--exclude", "private/", "--meta", "kind=note")
    assert cli("add", "n").lines == ["1 unchanged"]
    assert cli("add", "n", "--reset").lines == ["1 added, 1 updated"]


def test_wildcards_are_expanded_on_windows_alone(cli, monkeypatch):
    for name in ("a.md", "[b].md", "c.txt"):
        Path(name).write_text("text")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    assert cli("add", "*.md").code == 1
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    assert cli("add", "[b].*").lines == ["1 added"]
    assert list(cli("add", "*.md", "--json").json["changes"]) == ["a.md"]
