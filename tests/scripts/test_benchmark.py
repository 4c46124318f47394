import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from scripts.benchmarks.command import main

Benchmark = Callable[..., list[dict[str, Any]]]


@pytest.fixture
def benchmark(corpus: Path, queries: Path, tmp_path: Path) -> Benchmark:
    """Run the benchmark with the least effort, and return its rows."""

    def run(*options: str) -> list[dict[str, Any]]:
        out = tmp_path / "figures.json"
        files = [str(corpus), "--queries", str(queries), "--json", str(out), "--work", str(tmp_path / "work")]
        assert main([*files, "--passes=1", "--writes=5", "--single-adds=3", "--files=5", *options]) == 0
        return [row for table in json.loads(out.read_text())["tables"] for row in table["rows"]]

    return run


@pytest.mark.parametrize(
    "section", ["load", "search", "grown", "kinds", "writes", "alternate", "import", "sync", "vectors"]
)
def test_a_section_compares_us_with_something(benchmark: Benchmark, section: str) -> None:
    rows = benchmark("--only", section, "--engines=ours,fts5,scikit-learn")
    assert all("ours" in row["cells"] for row in rows)
    assert any(cell["ratio"] for row in rows for cell in row["cells"].values())
    assert not any("returned" in row["note"] for row in rows)


def test_every_wide_call_works(benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("scripts.benchmarks.sections.wide.MOST_REPETITIONS", 1)
    rows = benchmark("--only=wide", "--sizes=20", "--calls=^(?!tfidf-store)")
    assert len(rows) > 100
    assert {row["case"]: row["note"] for row in rows if row["note"]} == {}


def test_a_peers_index_is_kept_until_the_corpus_changes(
    benchmark: Benchmark, corpus: Path, tmp_path: Path
) -> None:
    def builds() -> set[tuple[Path, int]]:
        benchmark("--only=search", "--engines=fts5")
        return {(path, path.stat().st_mtime_ns) for path in tmp_path.rglob("*.built")}

    first = builds()
    assert builds() == first
    corpus.write_text('{"text": "rocket"}')
    assert builds() > first


def test_an_unknown_section_is_named(benchmark: Benchmark, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit):
        benchmark("--only=serch")
    assert "unknown: serch; choose from load, search" in capsys.readouterr().err
