import json
from pathlib import Path

import pytest

from scripts.benchmarks.evaluation import expand_times, main, score


def test_a_query_without_hits_counts_as_zero() -> None:
    judgments = {"answered": {"a": 1}, "empty": {"a": 1}, "absent": {"a": 1}}
    scores = score({"answered": {"a": 1.0}, "empty": {}}, judgments)
    assert scores == pytest.approx({"nDCG@10": 1 / 3, "MAP": 1 / 3})


@pytest.mark.parametrize(
    ("engine", "label"), [("ours", "ours, bm25, English, title_weight=2, expand"), ("fts5", "fts5")]
)
def test_scores_a_collection_in_beirs_layout(
    engine: str, label: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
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
    main([str(tmp_path), "--engines", engine])
    lines = [line for line in capsys.readouterr().out.splitlines() if label in line]
    assert [line.count("0.500") for line in lines] == [3]


def test_expand_is_timed_on_each_set_of_queries(corpus: Path, queries: Path) -> None:
    _, _, *rows = [line.split("|")[1:-1] for line in expand_times(corpus, queries).splitlines()]
    assert [row[0].strip() for row in rows] == ["web", "3-word", "12-word"]
    assert all(float(figure) > 0 for row in rows for figure in row[1:])


def test_a_missing_file_is_named(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "has no qrels.tsv or qrels/test.tsv" in capsys.readouterr().err
