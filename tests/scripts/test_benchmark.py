import json
import re
from argparse import Namespace
from collections.abc import Callable
from inspect import getmembers, isfunction
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pytest

import tfidf_store
from scripts.benchmarks.bench import Bench
from scripts.benchmarks.children import in_new_process
from scripts.benchmarks.command import main
from scripts.benchmarks.engines.ours import Ours
from scripts.benchmarks.sections import search
from scripts.benchmarks.sections.processes import add_until_flushed, check_proportion, full_log
from scripts.benchmarks.workload import Record, new_records
from tfidf_store.web.endpoints import documents, overview, searching, vectors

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
    "section", ["load", "search", "phrases", "filters", "grown", "writes", "sync", "vectors"]
)
def test_a_section_compares_us_with_something(benchmark: Benchmark, section: str) -> None:
    rows = benchmark("--only", section, "--engines=ours,fts5,scikit-learn", "--all-peers")
    rows = [row for row in rows if not row["note"].startswith("skipped")]
    assert all("ours" in row["cells"] for row in rows)
    assert any(cell["ratio"] for row in rows for cell in row["cells"].values())
    assert not any("returned" in row["note"] for row in rows)


def test_the_log_is_filled_to_one_add_short_of_a_flush(corpus: Path, tmp_path: Path) -> None:
    bench = Bench(corpus, tmp_path, Namespace(keep_store=False, single_adds=20_000))
    with full_log(bench) as (folder, logged):
        following = new_records(bench.records, 20_000)[logged : logged + 1]
        assert logged > 1
        assert add_until_flushed(folder, following) == (0, logged)


def test_a_log_that_never_filled_is_not_called_full(corpus: Path, tmp_path: Path) -> None:
    bench = Bench(corpus, tmp_path, Namespace(keep_store=False, single_adds=3))
    with pytest.raises(RuntimeError, match="3 adds did not fill the log"), full_log(bench):
        pass


def test_the_larger_corpus_must_be_five_times_the_size() -> None:
    long, short = [Record(0, "a", "rocket")], [Record(0, "a", "jam")]
    check_proportion(long, long * 5)
    with pytest.raises(ValueError, match=r"2\.00 times the last corpus's documents"):
        check_proportion(long, long * 2)
    with pytest.raises(ValueError, match=r"2\.50 times the last corpus's text"):
        check_proportion(long, short * 5)


def test_no_store_is_asked_the_same_misspelling_twice(
    benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch
) -> None:
    asked = {None: [], "bm25": []}

    def record(engine, query):
        if query.match == "fuzzy":
            asked[engine.ranking] += [(engine.store, word) for word in query.words if word.endswith("~")]
        return []

    monkeypatch.setattr(Ours, "search", record)
    benchmark("--only=operators", "--engines=ours", "--passes=3")
    assert len(set(asked[None])) == len(asked[None]) >= 8
    assert [word for _, word in asked[None]] == [word for _, word in asked["bm25"]]


def test_a_first_pass_that_finds_less_is_pointed_out(
    benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch
) -> None:
    pytest.importorskip("tantivy")
    monkeypatch.setattr(search, "in_new_process", lambda function, *arguments: function(*arguments))
    monkeypatch.setattr(Ours, "search", lambda *_: [])
    assert benchmark("--only=first")[0]["note"] == "tantivy returned 30 hits where we returned 0"


def test_a_release_is_imported_from_its_own_checkout(tmp_path: Path) -> None:
    (tmp_path / "tfidf_store").mkdir()
    (tmp_path / "tfidf_store/__init__.py").write_text("__version__ = 'earlier'")
    assert in_new_process(resolve_name, "tfidf_store:__version__", release=tmp_path) == "earlier"
    assert in_new_process(resolve_name, "tfidf_store:__version__") == tfidf_store.__version__


def test_the_docs_get_the_tables_of_the_sections_that_ran(benchmark: Benchmark, tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    page, untouched = tmp_path / "page.md", "<!-- figures: load -->\nkept\n<!-- end -->\n"
    page.write_text(f"Before.\n<!-- figures: search -->\nstale\n<!-- end -->\nBetween.\n{untouched}")
    benchmark("--only=search", "--engines=ours", f"--docs={page}")
    text = page.read_text(encoding="utf-8")
    assert text.startswith("Before.\n") and text.endswith(f"Between.\n{untouched}")
    assert "| tiny, web" in text and "stale" not in text


def test_wide_calls_every_method_and_endpoint(benchmark: Benchmark, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("scripts.benchmarks.sections.calls.MOST_REPETITIONS", 1)
    rows = benchmark("--only=wide", "--sizes=20", "--calls=^(?!tfidf-store)")
    timed = {re.split("[ ,]", row["case"])[0] for row in rows} | {"close"}
    methods = {name for name, _ in getmembers(tfidf_store.Store, isfunction)}
    endpoints = {
        f"api/{name}"
        for module in (documents, overview, searching, vectors)
        for name, function in getmembers(module, isfunction)
        if function.__module__ == module.__name__
    }
    assert {name for name in (methods | endpoints) - timed if not re.match("(api/)?_", name)} == set()
    assert {row["case"]: row["note"] for row in rows if row["note"]} == {}


def test_a_peers_index_is_kept_until_the_corpus_changes(
    benchmark: Benchmark, corpus: Path, tmp_path: Path
) -> None:
    def builds() -> set[tuple[Path, int]]:
        benchmark("--only=search", "--engines=fts5", "--all-peers")
        return {(path, path.stat().st_mtime_ns) for path in tmp_path.rglob("*.built")}

    first = builds()
    assert builds() == first
    corpus.write_text('{"text": "rocket"}')
    assert builds() > first


def test_an_unknown_section_is_named(benchmark: Benchmark, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit):
        benchmark("--only=serch")
    assert "unknown: serch; choose from load, search" in capsys.readouterr().err
