"""A time means nothing unless the engine did the job."""

from pathlib import Path

import pytest

from scripts.benchmarks.engines import DURABLE, ENGINES, DurableEngine, Engine, Variant, engine_class
from scripts.benchmarks.workload import Match, Record, make_query, with_typos

RECORDS = [
    Record(0, "both", "red rocket"),
    Record(1, "reversed", "the rocket was painted red"),
    Record(2, "one", "a red door in a long green wall"),
    *(Record(number, f"other-{number}", "nothing here") for number in range(3, 10)),
]


def loaded(name: str, folder: Path, *, english: bool = False, variant: Variant = "plain") -> Engine:
    if library := {"tantivy": "tantivy", "pisa": "pyterrier_pisa"}.get(name):
        pytest.importorskip(library, exc_type=ImportError)
    engine = engine_class(name)(folder, english=english, variant=variant)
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
    with loaded(name, tmp_path, variant="tagged") as engine:
        assert found(engine, "red rocket", "phrase") == ["both"]
        assert found(engine, "red rocket", "all") == ["both", "reversed"]
        assert found(engine, "red rocket", tenant="large") == ["reversed", "one"]


def test_tantivy_is_given_the_operators_in_its_own_terms(tmp_path: Path) -> None:
    with loaded("tantivy", tmp_path, variant="titled") as engine:
        [[typo]] = with_typos([make_query("rocket")], 1)
        assert {id for id, _ in engine.search(typo)} == {"both", "reversed"}
        assert found(engine, "rocket painted", "proximity") == ["reversed"]
        assert found(engine, "red wall", "proximity") == []
        assert found(engine, "green wall", "title") == ["one"]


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
