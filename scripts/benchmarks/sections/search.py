"""Top-10 search on bulk-loaded indexes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from statistics import fmean
from typing import TypeVar

from ..bench import Bench
from ..engines import DURABLE, ENGINES, Engine, engine_class
from ..race import RANKINGS, lap_row, race
from ..results import OURS, Row, compare
from ..timing import best_of, seconds, seconds_each
from ..workload import TENANTS, Query, make_query, read_queries

Figure = TypeVar("Figure")


def warm(bench: Bench) -> Iterator[Row]:
    return warm_rows(bench, entrants(bench, list(ENGINES)), bench.query_sets)


def kinds(bench: Bench) -> Iterator[Row]:
    options = bench.options
    query_sets = {
        "phrase": read_queries(options.phrases or options.queries, "phrase"),
        "all-words": read_queries(options.all_words or options.queries, "all"),
    }
    # Few of the web's phrases are in these corpora. tantivy refuses a query of words that it finds too long.
    runs = [run for run in bench.query_sets["3-word"] if max(len(word.encode()) for word in run.words) < 40]
    query_sets["3-word phrase"] = [make_query(run.text, "phrase") for run in runs]
    query_sets["3-word all-words"] = [make_query(run.text, "all") for run in runs]
    for tenant, share in TENANTS.items():
        query_sets[f"filtered to {share}"] = [query._replace(tenant=tenant) for query in bench.queries]
    return warm_rows(bench, entrants(bench, DURABLE, tenants=True), query_sets)


def first_pass(bench: Bench) -> Iterator[Row]:
    engines = entrants(bench, [OURS, "tantivy"])
    for label, queries in bench.query_sets.items():
        trials = {name: partial(mean_after_opening, engine, queries) for name, engine in engines.items()}
        for case, means in by_ranking(label, best_of(trials, bench.options.passes)):
            yield compare(case, "µs", means)
    trials = {name: partial(seconds_to_open, engine) for name, engine in engines.items()}
    _, openings = next(by_ranking("", best_of(trials, bench.options.passes)))
    yield compare("opening", "ms", openings, "not counted in the passes")


def entrants(bench: Bench, names: Sequence[str], *, tenants: bool = False) -> dict[str, Engine]:
    """Return the chosen engines, not yet open. Ours enters once for each ranking, under its name."""
    engines = {}
    for name in bench.chosen(names):
        folder = bench.index(name, tenants=tenants)
        for ranking in RANKINGS if name == OURS else [None]:
            engines[ranking or name] = engine_class(name)(folder, tenants=tenants, ranking=ranking)
    return engines


def by_ranking(label: str, figures: Mapping[str, Figure]) -> Iterator[tuple[str, dict[str, Figure]]]:
    """Set each of our rankings beside all the peers."""
    peers = {name: figure for name, figure in figures.items() if name not in RANKINGS}
    if len(peers) == len(figures):
        yield label, peers
    else:
        yield from ((f"{label}, {ranking}", {OURS: figures[ranking], **peers}) for ranking in RANKINGS)


def warm_rows(
    bench: Bench, engines: Mapping[str, Engine], query_sets: Mapping[str, list[Query]]
) -> Iterator[Row]:
    with ExitStack() as stack:
        for engine in engines.values():
            stack.enter_context(engine)
        for label, queries in query_sets.items():
            for case, laps in by_ranking(label, race(engines, queries, bench.options.passes)):
                yield lap_row(case, laps)


def mean_after_opening(engine: Engine, queries: Sequence[Query]) -> float:
    with engine:
        return fmean(seconds_each(engine.search, queries))


def seconds_to_open(engine: Engine) -> float:
    elapsed = seconds(engine.open)
    engine.close()
    return elapsed
