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
    engine.load_for_search(RECORDS)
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


@pytest.mark.parametrize(("name", "variant", "tag"), [("ours", "plain", "mark"), ("tantivy", "stemmed", "b")])
def test_a_page_has_marked_snippets_and_the_total(
    name: str, variant: Variant, tag: str, tmp_path: Path
) -> None:
    with loaded(name, tmp_path, variant=variant) as engine:
        query = make_query("Red, rocket?")
        assert engine.page(query).snippets[0] == ("both", f"<{tag}>red</{tag}> <{tag}>rocket</{tag}>")
        assert engine.page_with_total(query) == (engine.page(query).snippets, 3)


def test_tantivy_stems_or_reads_a_fast_field_if_asked(tmp_path_factory: pytest.TempPathFactory) -> None:
    with loaded("tantivy", tmp_path_factory.mktemp("stemmed"), variant="stemmed") as engine:
        assert found(engine, "painting") == ["reversed"]
    with loaded("tantivy", tmp_path_factory.mktemp("numbered"), variant="numbered") as engine:
        assert found(engine, "red rocket") == [0, 1, 2]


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
