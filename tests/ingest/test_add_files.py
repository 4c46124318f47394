import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.readers.test_files import PNG, docx, paragraph, pdf
from tfidf_store import Analyzer, Document, InvalidInputError, Report, Store
from tfidf_store.ingest.sync import loader
from tfidf_store.readers.files import MAX_TEXT_FILE_BYTES

ALL = ["notes/a.txt", "notes/b.md", "notes/sub/c.txt"]


def test_a_folder_goes_in_with_titles_and_metadata(store, notes):
    report = store.add_files(notes, metadata={"k": 1})
    assert report == Report(added=3, changes=dict.fromkeys(ALL, "added"))
    assert store.get("notes/b.md") == Document(
        "\nbanana", id="notes/b.md", title="Bees", metadata={"k": 1}, source="notes/b.md"
    )
    assert store.search("banana")[0].line == 2


def test_each_format_is_found(store, write, tmp_path):
    write("f/a.pdf", pdf("first", "second quince"))
    write("f/b.html", "<title>Page</title><table><tr><td>left<td>right</table><script>unseen</script>")
    write("f/c.txt", "déjà vu, très chaud\r\n".encode("utf-16"))
    docx(tmp_path / "f/d.docx", paragraph("walnut"))
    assert store.add_files(tmp_path / "f").added == 4
    assert [(hit.id, hit.page) for hit in store.search("quince")] == [("f/a.pdf", 2)]
    found = {word: [hit.id for hit in store.search(word)] for word in ("right", "chaud", "walnut", "unseen")}
    assert found == {"right": ["f/b.html"], "chaud": ["f/c.txt"], "walnut": ["f/d.docx"], "unseen": []}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among its files")
def test_bad_files_are_named_and_the_others_go_in(store, notes, write):
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    failing = {
        "notes/locked.pdf": (pdf("secret", trailer=lock), "encrypted"),
        "notes/scan.pdf": (pdf(""), "image-only"),
        "notes/cut.docx": (b"PK\3\4 and no more", "truncated"),
        "notes/noise.txt": (PNG, "binary"),
    }
    harmless = {"notes/photo.png": (PNG, "binary"), "notes/empty.txt": ("", "empty")}
    for name, (content, _) in (failing | harmless).items():
        write(name, content)
    os.mkfifo(notes / "pipe")
    (notes / "loop").symlink_to(notes)
    harmless |= {"notes/pipe": (None, "pipe"), "notes/loop": (None, "link")}

    for report in (store.add_files(notes), store.sync(notes)):
        assert report.failed.keys() == failing.keys()
        assert report.skipped.keys() == failing.keys() | harmless.keys()
        for name, (_, reason) in (failing | harmless).items():
            assert reason in report.skipped[name]
    assert store.ids() == ALL


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among its files")
def test_a_named_file_fails_whatever_is_wrong(store, write, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    paths = [write("a.png", PNG), write("b.txt", ""), tmp_path / "pipe", tmp_path / "missing"]
    report = store.add_files(*paths, write("good.txt", "fine"))
    assert sorted(report.failed) == ["a.png", "b.txt", "missing", "pipe"]
    assert store.ids() == ["good.txt"]


def test_a_file_past_the_limit_is_refused_unread(store, write):
    path = write("big.txt", "word " * 20_000)
    os.truncate(path, MAX_TEXT_FILE_BYTES + 1)
    assert "too large" in store.add_files(path).failed["big.txt"]


@pytest.mark.parametrize(
    "options",
    [{"chunk": 0}, {"encoding": "klingon"}, {"metadata": {"k": {1}}}, {"include": [1]}, {"exclude": 5}],
    ids=str,
)
def test_bad_options_change_nothing(store, notes, options):
    with pytest.raises(InvalidInputError):
        store.add_files(notes, **options)
    assert store.sync(notes).added == 3


@pytest.mark.parametrize("path", ["", "a\0b", None, ["a.txt"]])
def test_what_is_not_a_path(store, path):
    with pytest.raises(InvalidInputError, match="not a path"):
        store.add_files(path)


def test_hidden_and_ignored_files_go_in_only_by_name(store, notes, write):
    secret = write("notes/.env", "password")
    write("notes/.gitignore", "*.md")
    store.add_files(notes, exclude="sub")
    assert store.ids() == ["notes/a.txt"]
    store.add_files(secret)
    assert store.sync(notes) == Report(unchanged=2)
    store.remove("notes/.env")
    assert store.sync(notes) == Report(unchanged=1)


def test_the_encoding_can_be_given(store, write):
    store.add_files(write("a.txt", "да".encode("koi8-r")), encoding="koi8-r")
    assert store.get("a.txt").text == "да"


def test_one_file_has_one_id(store, notes, monkeypatch):
    monkeypatch.chdir(notes)
    (notes.parent / "link").symlink_to(notes / "a.txt")
    report = store.add_files("a.txt", "./a.txt", "../notes/a.txt", "../link", ".", "sub", notes)
    assert (report.added, report.unchanged, sorted(store.ids())) == (3, 0, ALL)
    assert store.file_id("gone/../gone.txt") == "notes/gone.txt"
    assert store.file_id("..") == "."
    assert store.file_id(f"{notes.parent}-beside/a") == f"{notes.parent.as_posix()}-beside/a"
    with Store(":memory:") as homeless:
        assert homeless.file_id("a.txt") == (notes / "a.txt").as_posix()


@pytest.mark.skipif(os.name == "nt", reason="names are not bytes on Windows")
def test_names_that_are_not_utf8_stay_apart(store, write, tmp_path):
    names = [os.fsdecode(b"caf\xe9"), r"caf\xe9", r"caf\x5cxe9", "café", "line\nbreak"]
    paths = [write(f"f/{name}", f"text {number}") for number, name in enumerate(names)]
    assert store.add_files(*paths).added == 5
    assert store.file_id(paths[0]) == r"f/caf\xe9"
    assert [store.get(store.file_id(path)).text for path in paths] == [f"text {n}" for n in range(5)]
    assert store.sync(tmp_path / "f") == Report(unchanged=5)


def test_the_stores_own_files_are_never_opened(store, tmp_path, write, reads):
    store.add("so that there is a WAL")
    os.link(tmp_path / "store.db", tmp_path / "alias.txt")
    own = [*tmp_path.iterdir()]
    assert len(own) == 4
    good = write("a.txt", "apple")
    assert store.add_files(tmp_path) == Report(added=1, changes={"a.txt": "added"})
    report = store.add_files(*own)
    assert (len(report.skipped), report.failed, reads) == (4, {}, [str(good)])


def test_adding_again_replaces_every_chunk(store, write):
    path = write("a.txt", "One two.\n\nThree four.\n\nFive six.")
    store.add_files(path, chunk=2)
    assert [(d.id, d.source, d.line) for d in store.documents()] == [
        (f"a.txt#{n}", "a.txt", line) for n, line in ((1, 1), (2, 3), (3, 5))
    ]
    assert len(store.search("one three five", per_source=1)) == 1
    assert store.add_files(write("a.txt", "Seven."), chunk=2).updated == 1
    assert store.ids() == ["a.txt#1"]
    assert store.add_files(path, reset=True).updated == 1
    assert store.add_files(path) == Report(unchanged=1)
    assert store.ids() == ["a.txt"]


def test_a_file_named_like_a_chunk_overwrites_nothing(store, write, tmp_path):
    write("f/a", "apple")
    write("f/a#1", "banana")
    for report in (store.add_files(tmp_path / "f", chunk=5), store.sync(tmp_path / "f")):
        assert list(report.skipped) == ["f/a#1"]
    assert store.get("f/a#1").text == "apple"


def test_naming_a_file_takes_its_id_over_but_spares_its_records(store, write):
    store.add("mine", id="a.txt")
    table = write("data.csv", "text\nrow")
    store.import_records(table)
    report = store.add_files(write("a.txt", "apple"), table)
    assert (report.changes, list(report.failed)) == ({"a.txt": "updated"}, ["data.csv"])
    assert [document.text for document in store.documents()] == ["row", "apple"]


def test_ctrl_c_keeps_whole_batches_and_a_second_run_finishes(store, notes, monkeypatch):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(loader, "BATCH_CHARACTERS", 1)
    with pytest.raises(KeyboardInterrupt) as caught:
        store.add_files(notes, chunk=2, progress=interrupt)
    assert "2 files" in caught.value.__notes__[0]
    calls = []
    report = store.sync(notes, progress=lambda *call: calls.append(call))
    assert (report.added, report.unchanged, calls) == (1, 2, [(2, 3), (3, 3)])
    assert "notes/sub/c.txt#2" in store


def test_others_can_write_while_files_are_read(store, notes, tmp_path):
    with Store(tmp_path / "store.db", timeout=0) as other:
        store.add_files(notes, progress=lambda done, total: other.add("theirs", id="notes/a.txt"))
    assert store.get("notes/a.txt").text == "theirs"
    assert len(store) == 3


def test_an_apps_rollback_undoes_it_all(notes, tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db")) as connection, Store(connection) as store:
        store.add_files(notes, chunk=2)
        connection.rollback()
        assert store.sync(notes).added == 3
        assert store.ids() == ALL


def test_many_files_take_the_bulk_path(store, write, tmp_path):
    for number in range(30):
        write(f"f/{number}.txt", f"file{number} " + "filler words here. " * 1500)
    store.add_files(tmp_path / "f", chunk=1000)
    shutil.move(tmp_path / "f/7.txt", tmp_path / "f/seven.txt")
    assert store.sync(tmp_path / "f").changes == {"f/seven.txt": "added", "f/7.txt": "removed"}
    assert [hit.id for hit in store.search("file7")] == ["f/seven.txt#1"]
    assert store.sync(tmp_path / "f") == Report(unchanged=30)


def test_adding_plain_text_loads_no_other_reader(write, tmp_path):
    script = "import sys, tfidf_store as t; t.Store(sys.argv[1]).add_files(sys.argv[2]); print(*sys.modules)"
    command = [sys.executable, "-c", script, tmp_path / "s.db", write("a.txt", "apple")]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"chardet", "pathspec", "pypdfium2", "mammoth", "selectolax"} & set(loaded)


@pytest.mark.parametrize(("word", "id"), [("banana", "notes/b.md"), ("sub", "notes/sub/c.txt")])
def test_an_error_in_the_users_tokenizer_names_the_file(notes, word, id):
    def picky(text):
        if word in text:
            raise KeyError(word)
        return [(text, 0, len(text))]

    with Store(":memory:", analyzer=Analyzer(tokenizer=picky)) as store:
        with pytest.raises(InvalidInputError, match=f"{id}': the tokenizer 'picky' raised") as raised:
            store.add_files(notes)
        assert type(raised.value.__cause__) is KeyError
        assert len(store) == 0


@pytest.mark.parametrize(
    "data",
    [b"start\n10%\r50%\r100%\ndisk full\n", b"start\r\r\ndone\r\r\ndisk full", b"start\rdone\rdisk full\n"],
)
def test_a_lone_carriage_return_ends_a_line_only_where_nothing_else_does(store, tmp_path, data):
    (log := tmp_path / "run.log").write_bytes(data)
    store.add_files(log)
    assert [hit.line for hit in store.search("disk")] == [3]


def test_a_note_with_only_a_title_is_found_on_its_first_line(store, write):
    store.add_files(write("home/stub.md", "# Stub\n").parent)
    assert [hit.line for hit in store.search("home")] == [1]
