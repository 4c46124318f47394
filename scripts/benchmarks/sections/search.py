"""Top-10 search on bulk-loaded indexes: the page that people see, and ids alone."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..bench import Bench
from ..children import in_new_process
from ..engines import Engine, engine_class
from ..race import (
    Lap,
    best_lap,
    hit_count_doubt,
    lap_row,
    race_rows,
    run_lap,
    scores,
    snippets,
    snippets_and_total,
)
from ..report import OURS, Row, compare, skipped
from ..timing import best_of, rounds, seconds, seconds_each
from ..workload import Query, as_kind


def page_engines(bench: Bench) -> dict[str, Engine]:
    """Our default ranking matches the forms of a word, so tantivy stems."""
    return bench.engines(OURS) | bench.engines("tantivy", variant="stemmed")


def page(bench: Bench) -> Iterator[Row]:
    return race_rows(page_engines(bench), bench.query_sets, bench.options.passes, snippets)


def total(bench: Bench) -> Iterator[Row]:
    return race_rows(page_engines(bench), bench.query_sets, bench.options.passes, snippets_and_total)


def phrases(bench: Bench) -> Iterator[Row]:
    query_sets = {label: as_kind(queries, "phrase") for label, queries in bench.query_sets.items()}
    return race_rows(page_engines(bench), query_sets, bench.options.passes, snippets)


def first(bench: Bench) -> Iterator[Row]:
    engines = page_engines(bench)
    for label, queries in bench.query_sets.items():
        trials = {name: partial(in_new_process, first_lap, each, queries) for name, each in engines.items()}
        laps = rounds(trials, bench.options.passes)
        yield lap_row(label, {name: best_lap(each) for name, each in laps.items()})


def first_lap(engine: Engine, queries: Sequence[Query]) -> Lap:
    with engine:
        return run_lap(engine, snippets, queries)


def pivoted(bench: Bench) -> Iterator[Row]:
    return ids_alone(bench, "pivoted")


def bm25(bench: Bench) -> Iterator[Row]:
    return ids_alone(bench, "bm25", "fts5", "bm25s")


def ids_alone(bench: Bench, ranking: str, *other_peers: str) -> Iterator[Row]:
    engines = bench.engines(OURS, "tantivy", ranking=ranking)
    if "tantivy" in engines:
        engines["tantivy, fast field"] = bench.engine("tantivy", "numbered")
    return race_rows(engines | bench.engines(*other_peers), bench.query_sets, bench.options.passes, scores)


def batch(bench: Bench) -> Iterator[Row]:
    try:
        engine_class("pisa")
    except ImportError as error:
        yield skipped("all", f"pyterrier-pisa cannot be imported: {error}")
        return
    from ..engines.pisa import query_frame

    with bench.engine(OURS, ranking="bm25") as ours, bench.engine("pisa") as pisa:
        for label, queries in bench.query_sets.items():
            frame = query_frame(queries)
            calls = {OURS: partial(ours.search_many, queries)}
            calls |= {
                algorithm: partial(retriever, frame) for algorithm, retriever in pisa.retrievers.items()
            }
            found = {name: call() for name, call in calls.items()}
            times = best_of(
                {name: partial(seconds, call) for name, call in calls.items()}, bench.options.passes
            )
            best = min(pisa.retrievers, key=times.__getitem__)
            doubt = hit_count_doubt("pisa", sum(map(len, found[OURS])), len(found[best]))
            each = {OURS: times[OURS] / len(queries), "pisa": times[best] / len(queries)}
            yield compare(label, "µs", each, doubt)


def threads(bench: Bench) -> Iterator[Row]:
    queries = bench.query_sets["12-word"]
    for name in bench.chosen(OURS, "tantivy"):
        with bench.engine(name) as engine:
            counts = {"two threads": 2, "one thread": 1}
            trials = {label: partial(in_threads, engine, queries, count) for label, count in counts.items()}
            # One more pass, for the first is cold.
            yield compare(name, "µs", best_of(trials, bench.options.passes + 1), base="two threads")


def in_threads(engine: Engine, queries: Sequence[Query], count: int) -> float:
    """Answer the queries forwards and backwards, and return the elapsed seconds for each answer."""
    with ThreadPoolExecutor(count) as pool:
        passes = partial(pool.map, partial(seconds_each, engine.search), [queries, queries[::-1]])
        return seconds(lambda: list(passes())) / (2 * len(queries))
