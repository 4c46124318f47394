import gzip
import io
import json
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_store.errors import UnreadableFileError
from tfidf_store.models import Document
from tfidf_store.readers.records import blocks, json_rows, table_rows
from tfidf_store.readers.records.reader import RecordReader
from tfidf_store.readers.records.record_format import export_line
from tfidf_store.readers.values import parse_value

CSV = 'id,title,text,year,zip\n1,Café,"très chaud, déjà",2024,007\n2,,"a ""b""",1999,\n'
RECORDS = [
    {"id": 1, "title": "Café", "text": "très chaud, déjà", "year": 2024, "zip": "007"},
    {"id": "2", "text": 'a "b"', "year": 1999, "zip": ""},
]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
EXPECTED = [
    Document("très chaud, déjà", id="1", title="Café", metadata={"year": 2024, "zip": "007"}, source="f"),
    Document('a "b"', id="2", metadata={"year": 1999, "zip": ""}, source="f"),
]
FORMS = {
    "csv": CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": 'ID;Title; TEXT ;year;zip\n1;Café;très chaud, déjà;2024;007\n2;;"a ""b""";1999;',
    "tsv": 'id\ttitle\ttext\tyear\tzip\n1\tCafé\ttrès chaud, déjà\t2024\t007\n2\t\ta "b"\t1999\t\n',
    "spaces": 'id, title, text, year, zip\n1, Café, "très chaud, déjà", 2024 , 007\n2, , a "b", 1999,\n',
    "title lines": "Report, March\n\nby me,,,,\n" + CSV,
    "excel hint": "sep=,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n,,,,\n"),
    "empty columns": CSV.replace("\n", ",,\n"),
    "repeated header": CSV.replace("\n2", "\nid,title,text,year,zip\n2"),
    "json lines": JSON_LINES,
    "blank lines": "\n" + JSON_LINES.replace("\n", "\r\n\r\n").rstrip(),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return list(RecordReader(io.BytesIO(data), name="f", **options))


def failure(content, **options):
    with pytest.raises(UnreadableFileError) as caught:
        read(content, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_documents(form, encoding):
    data = FORMS[form].encode(encoding)
    assert read(data) == read(gzip.compress(data)) == EXPECTED


def test_a_table_as_excel_saves_it_in_western_europe():
    assert read(FORMS["semicolons"].replace("\n", "\r\n").encode("cp1252")) == EXPECTED


@pytest.mark.parametrize("form", FORMS)
def test_blocks_may_end_anywhere(form, monkeypatch):
    lines = [document.line for document in read(FORMS[form])]
    monkeypatch.setattr(blocks, "_HEAD_BYTES", 3 if "{" in FORMS[form] else FORMS[form].index("2024") + 11)
    for size in range(1, 12):
        monkeypatch.setattr(blocks, "_BLOCK_BYTES", size)
        documents = read(FORMS[form])
        assert documents == EXPECTED
        assert [document.line for document in documents] == lines


def test_a_pipe_that_gives_a_byte_at_a_time():
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(1)

    stream = Trickle(gzip.compress(CSV.encode()))
    assert list(RecordReader(stream, name="f")) == EXPECTED
    assert not stream.closed


def test_a_long_file_is_streamed_and_counted(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("".join(json.dumps({"text": f"{n:200}"}) + "\n" for n in range(1, 10_001)))
    reader = RecordReader(path)
    documents = iter(reader)
    next(documents)
    assert 0 < reader.bytes_read < reader.total_bytes == path.stat().st_size
    assert [(int(d.text), d.line, d.id) for d in documents] == [
        (n, n, f"{path}#{n}") for n in range(2, 10_001)
    ]
    assert reader.bytes_read == reader.total_bytes


def test_lines_and_made_up_ids():
    documents = read('Title\nid,text\n\n,"a\r\nb"\nx,c\n,d')
    assert [(d.id, d.line, d.text) for d in documents] == [
        ("f#1", 4, "a\r\nb"),
        ("x", 6, "c"),
        ("f#3", 7, "d"),
    ]


def test_a_very_long_cell():
    text = "word,\n" * 400_000
    assert [d.text for d in read(f'text,n\n"{text}",1\nb,2')] == [text, "b"]


def test_odd_tables():
    assert [d.text for d in read("text\na, b\nc, d")] == ["a, b", "c, d"]
    assert [d.text for d in read('id\ttext\n1\t"Go" he said\n2\t"Why\n')] == ['"Go" he said', '"Why']
    assert [d.text for d in read('id\ttext\n1\t"a\tb"\n')] == ["a\tb"]
    assert read(",text,n,n\n0,1.50,1,2")[0].metadata == {"column_1": 0, "n": 1, "n_4": 2}
    assert read("") == read("id,text\n") == read("[]") == []


def test_named_fields():
    content = '{"Key": 7, "Q": "why", "a": ["so", "there"], "h": "H", "id": 1}\n{"key": "k", "a": "only"}'
    assert read(content, id="key", text=["q", "a"], title="h") == [
        Document("why\n\nso\n\nthere", id="7", title="H", metadata={"id": 1}, source="f"),
        Document("only", id="k", source="f"),
    ]
    assert read("title,n\nA,1", text="title") == [Document("A", id="f#1", metadata={"n": 1}, source="f")]


def test_metadata_is_merged_and_a_source_field_is_metadata():
    [document] = read('{"_id": {"$oid": "x"}, "body": null, "source": "web", "metadata": {"page": 3}}')
    assert document == Document("", id="x", metadata={"source": "web", "page": 3}, source="f")


@pytest.mark.parametrize("value", [10**30 + 1, -(2**63) - 1, [10**30 + 1], {"n": 10**30 + 1}])
def test_big_integers_stay_exact(value):
    assert read(json.dumps({"text": "a", "v": value}) + "\n")[0].metadata == {"v": value}


GOOD = '{"text": "a"}\n'
BAD = {
    "not valid JSON": GOOD + '{"text": "b"\n' + GOOD,
    "Unterminated string": GOOD + '{"text": "b',
    "not a JSON object": GOOD + "12\n",
    "never closed": "[" + GOOD,
    "holds NaN": GOOD + '{"text": "a", "n": [NaN]}\n',
    "holds Infinity": GOOD + '{"text": "a", "n": 1e999}\n',
    "text is an object": GOOD + '{"text": {}}\n',
    "id is 1.5": GOOD + '{"text": "a", "id": 1.5}\n',
    "id is true": GOOD + '{"text": "a", "id": true}\n',
    "among 'q', 'a'": GOOD + '{"q": "a", "a": "b"}\n',
    "rename one": GOOD + '{"text": "a", "n": 1, "metadata": {"n": 2}}\n',
    "$source must be": GOOD + '{"text": "a", "$source": 1}\n',
    "over 32 deep": GOOD + '{"text": "a", "n": ' + "[" * 32 + "]" * 32 + "}\n",
    "too deeply": GOOD + '{"text": ' + "[" * 100_000 + "\n",
    "thousands of digits": GOOD + '{"text": "a", "n": ' + "9" * 5000 + "}\n",
    "metadata is too large": "text,n\na," + "x" * 1_000_001,
    "3 cells, but the header has 2": "id,text\n1,a,b\n2,c\n3,d",
    "before its text": "id,text\n1\n2,c\n3,d",
    "not closed": 'id,text\n1,"a\n2,b\n',
    "among 'name', 'notes'": "name;notes\na;b\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_record_gives_its_file_line_and_cause(cause):
    message = failure(BAD[cause])
    assert message.startswith("f, line 2: ")
    assert cause in message


@pytest.mark.parametrize("option", ["id", "title", "text"])
def test_a_misspelt_field_is_refused(option):
    message = failure(CSV, **{option: ["text", "nope"] if option == "text" else "nope"})
    assert "'nope'" in message
    assert "'year', 'zip'" in message


@pytest.mark.parametrize(("start", "row"), [("text\n", "%s\n"), (GOOD, '{"text": "%s"}\n')])
def test_a_late_change_of_encoding_gives_its_line(start, row):
    data = (start + row % ("a" * 1000) * 1100 + row % "café").encode("cp1252")
    assert failure(data).startswith("f, line 1102: not valid utf-8")
    assert read(data, encoding="cp1252")[-1].text == "café"


def test_bad_files(tmp_path):
    assert "truncated" in failure(gzip.compress(CSV.encode())[:-9])
    assert "binary" in failure(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(UnreadableFileError, match=r"missing\.csv: .*No such file"):
        list(RecordReader(tmp_path / "missing.csv"))


def test_limits(monkeypatch):
    for module in (blocks, json_rows, table_rows):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 1_500_000)
    endless = "a" * 3_000_000
    assert "line 2: a record is too large" in failure(GOOD + '{"text": "' + endless)
    assert "line 2: a record is too large" in failure("text\n" + endless)
    assert "decompressed" in failure(gzip.compress(b"text\n" + endless.encode()))


texts = st.text(max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
keys = texts | st.sampled_from(["id", "text", "title", "metadata", "source", "$source"])
documents = st.builds(
    Document,
    texts,
    id=st.text(min_size=1, max_size=8),
    title=st.none() | texts,
    metadata=st.dictionaries(keys, values, max_size=3),
    source=st.none() | texts,
    line=st.none() | st.integers(1, 99),
    page=st.none() | st.integers(1, 99),
)


@given(st.lists(documents, max_size=3))
def test_an_export_is_read_back_equal(exported):
    assert list(map(astuple, read("".join(map(export_line, exported))))) == list(map(astuple, exported))


def test_the_csv_spectrum(public_data):
    paths = sorted((public_data / "formats/csv/csv-spectrum").glob("*.csv"))
    assert paths
    for path in paths:
        rows = json.loads(path.with_suffix(".json").read_bytes())
        for column in rows[0]:
            expected = [
                (row[column], {k: parse_value(v) for k, v in row.items() if k != column}) for row in rows
            ]
            assert [(d.text, d.metadata) for d in RecordReader(path, text=column)] == expected


@pytest.mark.parametrize(
    ("name", "text", "count", "first"),
    [
        ("csv/real/avengers.csv", "notes", 173, "Merged with Ultron"),
        ("csv/real/movies.csv", "title", 1794, "21 &amp; Over"),
        ("csv/real/mskanji-cp932.csv", "住所", 3, "東京"),
        ("csv/real/recent-grads.csv", "major", 173, "PETROLEUM"),
        ("jsonl/gsm8k-test.jsonl", ["question", "answer"], 1319, "Janet’s ducks"),
        ("jsonl/mt-bench-questions.jsonl", "turns", 80, "Compose"),
        ("jsonl/scifact-queries.jsonl", None, 1109, "0-dimensional"),
    ],
)
def test_public_records(public_data, name, text, count, first):
    found = list(RecordReader(public_data / "formats" / name, text=text))
    assert len(found) == count
    assert found[0].text.startswith(first)


def test_a_stray_byte_in_utf8():
    data = "text\ndéjà vu, très chaud\n".encode() + b"caf\xe9\n"
    assert [document.text for document in read(data)] == ["déjà vu, très chaud", "café"]


def test_stray_quotes_in_a_tsv_merge_no_rows():
    rows = '1\t"Why\n2\tplain\n3\ta nail of 5"\n'
    assert [d.text for d in read("id\ttext\n" + rows)] == ['"Why', "plain", 'a nail of 5"']
    with pytest.raises(UnreadableFileError, match="line 1202: a quoted cell takes in the rows"):
        read("id\ttext\n" + f"0\t{'a' * 1000}\n" * 1200 + rows)


@pytest.mark.parametrize("cell", ["two\nlines", "if a:\n\tb"])
def test_a_quoted_tsv_cell_may_have_several_lines(cell):
    assert [d.text for d in read(f'id\ttext\n1\t"{cell}"\n')] == [cell]
    assert [d.text for d in read(f'text\tid\n"{cell}"\t1\n')] == [cell]
