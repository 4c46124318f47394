"""A file's name chooses the format that `export` writes."""

import csv
import json

import pytest

from tfidf_store import Document, InvalidInputError, Store

DOCUMENTS = [
    Document('Fuel, "cold"\nvalve', id="p1", title="Válvula", metadata={"stock": -3, "tags": ["a", "b"]}),
    Document("=1+1", id="p2", metadata={"Title": "@mention"}),
]


@pytest.fixture
def filled():
    with Store(":memory:") as store:
        store.add_many(DOCUMENTS)
        yield store


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("OUT.TSV", "\t")])
def test_a_table_has_a_column_for_each_key_and_no_formula(filled, tmp_path, name, delimiter):
    assert filled.export(tmp_path / name) == 2
    with open(tmp_path / name, encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file, delimiter=delimiter)) == [
            ["id", "title", "text", "stock", "tags", "metadata.Title"],
            ["p1", "Válvula", 'Fuel, "cold"\nvalve', "-3", '["a", "b"]', ""],
            ["p2", "", "'=1+1", "", "", "'@mention"],
        ]


@pytest.mark.parametrize("name", ["out.json", "out.json.gz", "out.csv", "out.csv.gz"])
def test_an_export_can_be_written_again_and_imported(filled, tmp_path, name):
    assert filled.export(tmp_path / name) == filled.export(tmp_path / name) == 2
    with Store(":memory:") as copy:
        assert copy.import_records(tmp_path / name) == 2
        assert (copy.get("p1").text, copy.get("p1").metadata["stock"]) == (DOCUMENTS[0].text, -3)


def test_a_json_file_holds_one_array(filled, tmp_path):
    for where, ids in (None, ["p1", "p2"]), ({"$id": "none"}, []):
        filled.export(tmp_path / "out.json", where=where)
        assert [record["id"] for record in json.loads((tmp_path / "out.json").read_bytes())] == ids


def test_a_format_that_cannot_be_written_is_refused(filled, tmp_path):
    with pytest.raises(InvalidInputError, match=r"cannot write \.xlsx"):
        filled.export(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
