"""A time means nothing unless the engine did the job."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from scripts.benchmarks.engines import DURABLE, ENGINES, DurableEngine, Engine, engine_class
from scripts.benchmarks.workload import Match, Record, make_query

RECORDS = [
    Record(0, "both", "red rocket"),
    Record(1, "reversed", "the rocket was painted red"),
    Record(2, "one", "a red door in a long green wall"),
    *(Record(number, f"other-{number}", "nothing here") for number in range(3, 10)),
]


def loaded(name: str, folder: Path, *, english: bool = False, tenants: bool = False) -> Engine:
    if name == "tantivy" and not find_spec("tantivy"):
        pytest.skip("tantivy is in the benchmark extra")
    engine = engine_class(name)(folder, english=english, tenants=tenants)
    engine.load(RECORDS)
    return engine


def found(engine: Engine, text: str, match: Match = "any", tenant: str | None = None) -> list[str]:
    return [id for id, _ in engine.search(make_query(text, match)._replace(tenant=tenant))]


@pytest.mark.parametrize("name", ENGINES)
def test_ranks_the_matches_alone_best_first(name: str, tmp_path: Path) -> None:
    with loaded(name, tmp_path, english=True) as engine:
        assert found(engine, "red rockets") == ["both", "reversed", "one"]
        assert found(engine, "zebra") == []


@pytest.mark.parametrize("name", DURABLE)
def test_phrases_all_words_and_filters(name: str, tmp_path: Path) -> None:
    with loaded(name, tmp_path, tenants=True) as engine:
        assert found(engine, "red rocket", "phrase") == ["both"]
        assert found(engine, "red rocket", "all") == ["both", "reversed"]
        assert found(engine, "red rocket", tenant="large") == ["reversed", "one"]


@pytest.mark.parametrize("name", DURABLE)
def test_writes_are_seen_at_once_and_after_reopening(name: str, tmp_path: Path) -> None:
    with loaded(name, tmp_path) as engine:
        assert isinstance(engine, DurableEngine)
        engine.add(Record(10, "new", "red"))
        engine.replace(RECORDS[0]._replace(text="blue"))
        engine.remove(RECORDS[1])
        assert found(engine, "red") == ["new", "one"]
    with engine:
        assert found(engine, "red") == ["new", "one"]
        assert found(engine, "blue") == ["both"]
