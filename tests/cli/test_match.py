import csv
import gzip
import io
import os

import pytest

OURS = "Name,zip,paid\nAcme Corp.,00123,01/02/2024\n,7,\nMüller GmbH,9,\nzzz,1,\n"
THEIRS = "firm;size\nMuller G.m.b.H.;1,5\nACME Corporation;2\nAcme corp;3\n"


@pytest.fixture
def files(write):
    return write("a.csv", OURS), write("b.csv", THEIRS)


def table(result):
    assert result.code == 0, result.err
    return list(csv.reader(io.StringIO(result.out, newline="")))


def test_each_record_gets_its_nearest_with_its_cells_as_written(cli, files):
    result = cli("match", *files, "--on", "name", "--b-on", "firm")
    header, acme, blank, muller, unlike = table(result)
    assert header == ["score", "a.Name", "a.zip", "a.paid", "b.firm", "b.size"]
    assert acme == ["1.0000", "Acme Corp.", "00123", "01/02/2024", "Acme corp", "3"]
    assert muller[1:] == ["Müller GmbH", "9", "", "Muller G.m.b.H.", "1,5"] and 0.3 < float(muller[0]) < 1
    assert (blank, unlike) == (["", "", "7", "", "", ""], ["", "zzz", "1", "", "", ""])
    assert result.err == "no match for 2 of 4 records\n"
    assert sorted(os.listdir()) == ["a.csv", "b.csv"]


def test_limit_and_min_score(cli, files):
    def matched(*options):
        pairs = cli("match", *files, "--on", "name", "--b-on", "firm", "--json", *options).json
        return [pair["b"]["firm"] for pair in pairs if pair["b"]]

    assert matched("-n", 2) == ["Acme corp", "ACME Corporation", "Muller G.m.b.H."]
    assert matched("-n", 2, "--min-score", 0.99) == ["Acme corp"]


@pytest.mark.parametrize("second", [[], ["b.csv"]])
def test_within_one_file_no_record_matches_itself(cli, files, second):
    rows = table(cli("match", "b.csv", *second, "--on", "firm"))
    assert [row[3] for row in rows[1:]] == ["", "Acme corp", "ACME Corporation"]


def test_it_reads_what_import_reads(cli, write):
    lines = b'{"first": "Ann", "last": "Lee", "tags": ["x"]}\n{"first": null, "last": "Ray\\ud800", "n": 1}\n'
    write("a.jsonl.gz", gzip.compress(lines))
    people = "first\tlast\nBo\tLee\nAnn\tLee\n".encode("utf-16")
    assert table(cli("match", "a.jsonl.gz", "-", "--on", "first", "--on", "last", stdin=people)) == [
        ["score", "a.first", "a.last", "a.tags", "a.n", "b.first", "b.last"],
        ["1.0000", "Ann", "Lee", '["x"]', "", "Ann", "Lee"],
        ["", "", "Ray?", "", "1", "", ""],
    ]


def test_no_cell_is_a_formula_or_reaches_the_terminal(cli, write):
    write("a.csv", '=name,note\n=acme(),"@x\r=1"\n+acme,-5\n-acme\x1b[2J,"\t=2"\n')
    cells = {cell for row in table(cli("match", "a.csv", "--on", "=name")) for cell in row}
    assert {"a.=name", "'=acme()", "'@x\r=1", "'+acme", "-5", "'\t=2"} <= cells
    assert "\x1b" not in cli("match", "a.csv", "--on", "=name", columns=80).out


def test_errors_name_the_file_and_the_option(cli, files, write):
    assert cli("match", *files, "--on", "name").fails(
        1, "b.csv, line 2: no field 'name' among 'firm', 'size'"
    )
    assert cli("match", *files, "--on", "name").fails(1, "with --b-on")
    assert cli("match", *files, "--on", "firm").fails(1, "with --on")
    assert cli("match", "a.csv", "gone.csv", "--on", "name").fails(1, "gone.csv: No such file")
    assert cli("match", "a.csv", write("e.csv", "name\n"), "--on", "name").fails(1, "e.csv has no records")
    assert cli("match", *files).fails(2, "--on")
