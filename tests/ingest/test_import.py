import gzip
import io
import json
import os
import stat

import pytest

from tfidf_store import Document, InvalidInputError, Store, StoreError, UnreadableFileError
from tfidf_store.models import MAX_METADATA_CHARACTERS, MAX_METADATA_DEPTH
from tfidf_store.readers.records import blocks
from tfidf_store.thresholds import THRESHOLDS


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture(params=["one batch", "many batches"])
def batching(request, monkeypatch):
    if request.param == "many batches":
        monkeypatch.setattr(THRESHOLDS, "batch_characters", 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines({"_ID": 1, "Title": "T", "TEXT": "apple", "year": 2024, "code": "007"})),
        ("a.json", '[{"id": "1", "title": "T", "text": "apple", "year": 2024, "code": "007"}]'),
        ("a.csv", "Report\n\nid;title;text;year;code\n\n1;T;apple;2024;007\n".encode("utf-16")),
        ("a.tsv.gz", gzip.compress(b"id\ttitle\ttext\tyear\tcode\n1\tT\tapple\t2024\t007\n", mtime=0)),
    ],
    ids=lambda value: value[:8] if isinstance(value, str) else "",
)
def test_each_format(store, write, name, content):
    calls = []
    path = write(name, content)
    assert store.import_records(path, metadata={"batch": 1}, progress=lambda *call: calls.append(call)) == 1
    metadata = {"year": 2024, "code": "007", "batch": 1}
    assert store.get("1") == Document("apple", id="1", title="T", metadata=metadata, source=name)
    assert store.count(where={"year": {"$gt": 2000}}) == 1
    assert calls == [(path.stat().st_size,) * 2]


def test_fields_can_be_named(store, write):
    path = write("a.csv", "key,q,a\nk,why,because")
    with pytest.raises(UnreadableFileError, match="'key', 'q', 'a'"):
        store.import_records(path)
    store.import_records(path, id="key", text=["q", "a"])
    assert store.get("k").text == "why\n\nbecause"


@pytest.mark.parametrize("chunk", [None, 1])
def test_importing_again_leaves_no_orphans(store, write, chunk, batching):
    store.import_records(write("a.csv", "text\none two\nthree\nfour"), chunk=chunk)
    store.add("mine", id="mine")
    assert store.import_records(write("a.csv", "text\nfive"), chunk=chunk) == 1
    assert store.ids() == ["mine", "a.csv#1#1" if chunk else "a.csv#1"]
    assert store.remove_files(write("a.csv", "")) == 1


def test_a_record_is_the_source_of_its_chunks(store, write):
    store.import_records(write("a.jsonl", b"\n" + lines({"id": "r", "text": "one\ntwo"})), chunk=1)
    assert [(d.id, d.source, d.line) for d in store.documents()] == [("r#1", "r", 1), ("r#2", "r", 2)]


@pytest.mark.parametrize("chunk", [None, 1])
def test_a_repeated_id(store, write, chunk, batching):
    path = write("a.csv", "id,text\n1,one two\n2,other\n1,last")
    with pytest.raises(
        InvalidInputError, match=r"a\.csv, line 4: the id '1' is also (at line 2|on an earlier)"
    ):
        store.import_records(path, chunk=chunk)
    assert len(store) == 0
    store.import_records(path, chunk=chunk, replace=True)
    assert sorted(document.text for document in store.documents()) == ["last", "other"]


@pytest.mark.parametrize("chunks", [(None, None), (None, 5), (5, None), (5, 5)])
def test_an_id_that_another_source_owns(store, write, chunks, batching):
    first, second = write("a.csv", "id,text\n1,a1\n2,a2"), write("b.csv", "id,text\n0,b0\n1,b1")
    store.import_records(first, chunk=chunks[0])
    with pytest.raises(
        InvalidInputError, match=r"b\.csv, line 3: the id '1' belongs to a\.csv;.*replace=True"
    ):
        store.import_records(second, chunk=chunks[1])
    assert [document.text for document in store.documents()] == ["a1", "a2"]
    store.import_records(second, chunk=chunks[1], replace=True)
    assert store.remove_files(first) == 1
    assert [document.text for document in store.documents()] == ["b0", "b1"]


def test_an_id_that_was_added_or_read(store, write):
    store.add("mine", id="1")
    store.add_files(write("a.txt", "apple"), chunk=1)
    for id, owner in (("1", "a document that was added"), ("a.txt", "a.txt"), ("a.txt#1", "'a.txt")):
        with pytest.raises(InvalidInputError, match=f"(belongs to|is a chunk of) {owner}"):
            store.import_records(io.BytesIO(lines({"id": id, "text": "theirs"})))


def test_streams_are_told_apart_by_their_content(store, write):
    for text in ("one", "two", "one"):
        store.import_records(io.BytesIO(lines({"text": text})))
    assert [document.text for document in store.documents()] == ["two", "one"]
    assert store.remove(".") == 0
    store.import_records(io.BytesIO(b"id,text\n1,first"))
    with pytest.raises(InvalidInputError, match="belongs to stdin:"):
        store.import_records(io.BytesIO(b"id,text\n1,second"))
    with pytest.raises(InvalidInputError, match="binary mode"):
        store.import_records(io.StringIO("text\nrow"))


def test_the_same_stream_for_another_tenant_replaces_nothing(store):
    for tenant in "aba":
        store.import_records(io.BytesIO(lines({"text": "faq"})), metadata={"tenant": tenant})
    assert store.facets("tenant") == {"a": 1, "b": 1}


def test_a_pipe_given_by_its_path(store):
    reading, writing = os.pipe()
    os.write(writing, b"text\nrow")
    os.close(writing)
    assert store.import_records(f"/dev/fd/{reading}") == 1
    os.close(reading)
    assert store.ids()[0].startswith("stdin:")


def nested(depth):
    return {"k": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"text": oops}', "not valid JSON"),
        (b'{"text": "\\ud800"}', "surrogate"),
        (lines({"text": "x", "id": "a\0b"}), "NUL"),
        (lines({"text": "x", "k": nested(MAX_METADATA_DEPTH)}), "nested"),
        (lines({"text": "x", "k": "y" * MAX_METADATA_CHARACTERS}), "too large"),
        (lines({"text": "x", "k": "\n" * (MAX_METADATA_CHARACTERS // 2)}), "characters as JSON"),
    ],
    ids=range(6),
)
def test_a_bad_record_gives_its_line_and_changes_nothing(store, write, bad, reason, batching):
    store.import_records(write("a.jsonl", lines({"text": "old"})))
    with pytest.raises(UnreadableFileError, match=rf"^a\.jsonl, line 3: .*{reason}"):
        store.import_records(write("a.jsonl", lines({"text": "new"}, {"text": "newer"}) + bad))
    assert [document.text for document in store.documents()] == ["old"]


def test_too_much_decompressed(store, write, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_RECORD_CHARACTERS", 100_000)
    with pytest.raises(UnreadableFileError, match="too large decompressed"):
        store.import_records(write("a.csv.gz", gzip.compress(b"text\n" + b"a" * 2_000_000)))


def test_what_cannot_be_imported(store, tmp_path):
    for name, reason in (("missing.csv", "No such file"), (".", "directory"), ("store.db", "own files")):
        with pytest.raises(StoreError, match=reason):
            store.import_records(tmp_path / name)


def test_ctrl_c_keeps_nothing_and_says_so(store, write):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        store.import_records(write("a.csv", "text\nrow"), progress=interrupt)
    assert (len(store), caught.value.__notes__) == (0, ["Nothing from a.csv was kept; import it again."])


def test_an_export_reads_back_to_an_equal_store(store, notes, write, tmp_path, batching):
    store.add("Zoë\r\n\u2028\0", id="odd", title="", metadata={"id": 1, "metadata": {"text": [None, 1.5]}})
    store.add("", id="empty")
    store.add_files(notes / "b.md")
    store.add_files(notes / "sub", chunk=2)
    store.import_records(write("a.csv", "text,source\nrow,web"))
    path = tmp_path / "out.jsonl"
    assert store.export(path) == 6
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with Store(":memory:") as copy:
        for _ in range(2):
            assert copy.import_records(path) == 6
        assert [(d, d.line, d.page) for d in copy.documents()] == [
            (d, d.line, d.page) for d in store.documents()
        ]


def test_export_to_a_stream_with_a_filter(store):
    store.add_many([Document("a", id="a", metadata={"k": 1}), Document("b", id="b")])
    stream = io.StringIO()
    assert store.export(stream, where={"k": 1}) == 1
    assert json.loads(stream.getvalue())["id"] == "a"
    with pytest.raises(InvalidInputError, match="text mode"):
        store.export(io.BytesIO())


def test_an_export_is_gzipped_if_its_name_says_so(store, write, tmp_path):
    for id in "ab":
        store.add("café", id=id)
        store.export(path := tmp_path / "all.gz")
    assert [json.loads(line)["id"] for line in gzip.decompress(path.read_bytes()).splitlines()] == ["a", "b"]
    with pytest.raises(InvalidInputError, match="binary"):
        store.export(write("photos.tar.gz", gzip.compress(bytes(512))))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no names for open files")
def test_an_export_to_an_open_file_keeps_its_earlier_lines(store, write):
    store.add("text", id="a")
    with (log := write("log.txt", "earlier\n")).open("a") as file:
        store.export(f"/dev/fd/{file.fileno()}")
        file.write("later\n")
    first, record, last = log.read_text().splitlines()
    assert (first, json.loads(record)["id"], last) == ("earlier", "a", "later")


def test_a_list_of_records_is_pointed_to_add_many(store):
    with pytest.raises(InvalidInputError, match=r"cannot import a list.*add_many"):
        store.import_records([{"id": "a", "text": "b"}])


def test_a_failed_export_harms_nothing(store, write, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    store.add("apple")
    (tmp_path / "link").symlink_to(tmp_path / "store.db")
    for name in ("store.db", "store.db-wal", "store.db-journal", "link"):
        with pytest.raises(InvalidInputError, match="own files"):
            store.export(tmp_path / name)
    earlier = write("out/all.jsonl", "earlier")
    monkeypatch.setattr(os, "fsync", full)
    for path in (earlier, earlier.parent, tmp_path / "no/folder"):
        with pytest.raises(StoreError, match="cannot write"):
            store.export(path)
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]
