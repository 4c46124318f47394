import json
import re
from collections.abc import Callable
from inspect import getmembers, isfunction
from pathlib import Path
from typing import Any

import pytest

from scripts.benchmarks.command import main
from scripts.benchmarks.engines.base import Page
from scripts.benchmarks.engines.ours import Ours
from scripts.benchmarks.report import compare, mean_row
from scripts.benchmarks.sections import search
from scripts.benchmarks.sections.calls import Samples, Scene
from scripts.benchmarks.workload import Record
from tfidf_store import Store

Benchmark = Callable[..., list[dict[str, Any]]]


@pytest.fixture
def benchmark(corpus: Path, queries: Path, tmp_path: Path) -> Benchmark:
    """Run the benchmark with the least effort, and return its rows."""

    def run(*options: str) -> list[dict[str, Any]]:
        out = tmp_path / "figures.json"
        files = [str(corpus), "--queries", str(queries), "--json", str(out), "--work", str(tmp_path / "work")]
        assert main([*files, "--passes=1", "--writes=5", "--single-adds=3", "--files=5", *options]) == 0
        return [row for rows in json.loads(out.read_text()).values() for row in rows]

    return run


@pytest.mark.parametrize("section", ["load", "bm25", "filters", "grown", "writes", "sync", "vectors"])
def test_a_section_compares_us_with_something(benchmark: Benchmark, section: str) -> None:
    rows = benchmark("--only", section, "--engines=ours,fts5,scikit-learn")
    rows = [row for row in rows if not row["note"].startswith("skipped")]
    assert all("ours" in row["cells"] for row in rows)
    assert any(cell["ratio"] for row in rows for cell in row["cells"].values())
    assert not any("returned" in row["note"] for row in rows)


@pytest.mark.parametrize("section", ["page", "total", "phrases", "pivoted"])
def test_tantivy_finds_as_much_as_we_do(benchmark: Benchmark, section: str) -> None:
    pytest.importorskip("tantivy")
    rows = benchmark("--only", section)
    assert [row["case"] for row in rows] == ["tiny, web", "tiny, 3-word", "tiny, 12-word", "geometric mean"]
    assert all(row["cells"]["tantivy"]["ratio"] and not row["note"] for row in rows)


def test_the_mean_of_ratios_is_geometric() -> None:
    mean = mean_row([compare("a", "s", {"ours": 1, "peer": 8}), compare("b", "s", {"ours": 4, "peer": 2})])
    assert (mean.cells["ours"].value, mean.cells["peer"].ratio) == pytest.approx((2, 2))


def test_no_store_is_asked_the_same_misspelling_twice(
    benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch
) -> None:
    asked = []

    def record(engine, query):
        asked.extend((engine.store, word) for word in query.words if word.endswith("~"))
        return []

    monkeypatch.setattr(Ours, "search", record)
    benchmark("--only=operators", "--engines=ours", "--passes=3")
    assert len(set(asked)) == len(asked) >= 8


def test_a_first_pass_that_finds_less_is_pointed_out(
    benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch
) -> None:
    pytest.importorskip("tantivy")
    monkeypatch.setattr(search, "in_new_process", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(Ours, "page", lambda *_: Page([]))
    assert benchmark("--only=first")[0]["note"] == "tantivy returned 30 hits where we returned 0"


def test_the_docs_get_the_tables_of_the_sections_that_ran(benchmark: Benchmark, tmp_path: Path) -> None:
    page, untouched = tmp_path / "page.md", "<!-- figures: load -->\nkept\n<!-- end -->\n"
    page.write_text(f"Before.\n<!-- figures: page -->\nstale\n<!-- end -->\nBetween.\n{untouched}")
    benchmark("--only=page", "--engines=ours", f"--docs={page}")
    text = page.read_text(encoding="utf-8")
    assert text.startswith("Before.\n") and text.endswith(f"Between.\n{untouched}")
    assert "| tiny, web" in text and "stale" not in text


def test_wide_calls_every_method_and_endpoint(benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("scripts.benchmarks.sections.wide.MOST_REPETITIONS", 1)
    rows = benchmark("--only=wide", "--sizes=20", "--calls=^(?!tfidf-store)")
    timed = {re.split("[ ,]", row["case"].removeprefix("tiny, "))[0] for row in rows} | {"close"}
    methods = {name for name, _ in getmembers(Store, isfunction)}
    with Store(":memory:") as store:
        refusal = Scene(store, Path(), Samples([Record(0, "a", "jam")])).client.get("api/unknown").text
    endpoints = {f"api/{name}" for name in re.search('choose among ([^"]+)', refusal)[1].split(", ")}
    assert {name for name in (methods | endpoints) - timed if not re.match("(api/)?_", name)} == set()
    assert {row["case"]: row["note"] for row in rows if row["note"]} == {}


def test_a_peers_index_is_kept_until_the_corpus_changes(
    benchmark: Benchmark, corpus: Path, tmp_path: Path
) -> None:
    def builds() -> set[tuple[Path, int]]:
        benchmark("--only=bm25", "--engines=fts5")
        return {(path, path.stat().st_mtime_ns) for path in tmp_path.rglob("fts5.db")}

    first = builds()
    assert builds() == first
    corpus.write_text('{"text": "rocket"}')
    assert builds() > first


def test_our_store_is_kept_until_a_rebuild_is_asked_for(benchmark: Benchmark, capsys) -> None:
    def builds(*options: str) -> int:
        benchmark("--only=page", "--engines=ours", *options)
        return capsys.readouterr().err.count("building")

    assert [builds(), builds(), builds("--rebuild")] == [1, 0, 1]


def test_an_unknown_section_is_named(benchmark: Benchmark, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit):
        benchmark("--only=serch")
    assert "unknown: serch; choose from page, total" in capsys.readouterr().err
