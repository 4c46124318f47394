import json
from pathlib import Path

import pytest

from scripts.benchmarks.evaluation import Evaluation, main, ndcg, parse_options
from scripts.benchmarks.manuals import bookmarks, docbook_index, sphinx_index


@pytest.fixture
def evaluation(tmp_path: Path) -> Evaluation:
    return Evaluation(parse_options(["unused"]), tmp_path)


@pytest.fixture
def manual(tmp_path: Path) -> Path:
    (tmp_path / "html").mkdir()
    return tmp_path / "html"


def test_a_query_without_hits_counts_as_zero() -> None:
    hits = {"answered": [("a", 1.0), ("z", 1.0)], "empty": []}
    assert ndcg(hits.get, {"answered": {"a": 1}, "empty": {"a": 1}}) == 0.5


def test_an_index_entry_is_judged_by_the_pages_that_it_links_to(evaluation: Evaluation, manual: Path) -> None:
    (manual / "a.html").write_text("<p>rocket orbit</p>")
    (manual / "b.html").write_text("<p>roses</p>")
    entries = "".join(
        f"<dt>{word}, <a class=indexterm href=a.html#x>A</a></dt>" for word in ("rocket", "roses", "$")
    )
    (manual / "bookindex.html").write_text(f"<div class=indexdiv><dl>{entries}</dl></div>")
    assert list(evaluation.known_items("m", manual, docbook_index(manual))) == [("ours, default", "m", 0.5)]


def test_sphinxs_wording_is_left_out_of_a_query(manual: Path) -> None:
    (manual / "json.html").touch()
    entry = "<li><a href=json.html#dumps>dumps() (in module json)</a></li>"
    (manual / "genindex-all.html").write_text(f"<table class=indextable><tr><td><ul>{entry}</ul></table>")
    assert sphinx_index(manual) == {"dumps json": {manual / "json.html"}}


def test_a_setting_is_right_only_if_the_snippet_is_its_definition(
    evaluation: Evaluation, manual: Path
) -> None:
    terms = (
        f"<dt id=GUC-X><span class=term><code>{name}</code> (integer)</span></dt>"
        for name in ("a_mem", "wal_size")
    )
    (manual / "runtime-config-all.html").write_text(
        f"<dl>{'<dd>A limit for the server.</dd>'.join(terms)}</dl>"
    )
    (manual / "wal_size.html").write_text("<h1>wal_size</h1><p>wal_size</p>")
    assert list(evaluation.definitions(manual)) == [("ours, default", "settings", 0.5)]


def test_a_bookmark_is_right_only_if_the_hit_is_on_its_page(evaluation: Evaluation, manual: Path) -> None:
    page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents {} 0 R/Resources<</Font<</F 7 0 R>>>>>>"
    text = "<</Length 35>>stream\nBT /F 12 Tf 20 100 Td ({}) Tj ET\nendstream"
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines<</First 8 0 R>>>>",
        "<</Type/Pages/Count 2/Kids[3 0 R 4 0 R]>>",
        *(page.format(5), page.format(6), text.format("Roses"), text.format("Orbit")),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Title(Orbit)/Dest[4 0 R/Fit]/Next 9 0 R>>",
        "<</Title(Zebras)/Dest[3 0 R/Fit]>>",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, start=1))
    (file := manual / "a.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    assert bookmarks([file]) == {"Orbit": {(file, 2)}, "Zebras": {(file, 1)}}
    assert list(evaluation.pages({"all": [file]})) == [("ours, default", "all", 0.5)]


@pytest.mark.parametrize(
    ("options", "label"),
    [(["--language=english", "--rankings=bm25"], "ours, bm25"), (["--peers=fts5"], "fts5")],
)
def test_scores_a_collection_in_beirs_layout(
    options: list[str], label: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    documents = [{"_id": "a", "title": "Rockets", "text": "fly"}, {"_id": "b", "title": "", "text": "roses"}]
    queries = [
        {"_id": "1", "text": "rocket?"},
        {"_id": "2", "text": "rose"},
        {"_id": "3", "text": "unjudged"},
    ]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, documents)))
    (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\ta\t1\n2\ta\t1\n")
    main([str(tmp_path), *options])
    lines = [line for line in capsys.readouterr().out.splitlines() if label in line]
    assert [line.count("0.500") for line in lines] == [2]


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    with pytest.raises(SystemExit, match=r"has no queries\.jsonl"):
        main([str(tmp_path)])
