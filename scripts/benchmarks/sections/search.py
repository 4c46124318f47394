"""Top-10 search for any of a query's words, on bulk-loaded indexes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..bench import Bench
from ..children import in_new_process
from ..engines import Engine, engine_class
from ..race import Lap, best_lap, hit_count_doubt, lap_row, opened, race_rows, run_lap
from ..results import OURS, Row, compare, skipped
from ..timing import best_of, rounds, seconds, seconds_each
from ..workload import Query


def warm(bench: Bench) -> Iterator[Row]:
    engines = bench.entrants(bench.chosen([OURS, "tantivy", "bm25s"], ["fts5", "scikit-learn"]))
    return race_rows(engines, bench.query_sets, bench.options.passes)


def first_pass(bench: Bench) -> Iterator[Row]:
    engines = bench.entrants(bench.chosen([OURS, "tantivy"]))
    openings: dict[str, list[float]] = {name: [] for name in engines}
    for label, queries in bench.query_sets.items():
        trials = {
            name: partial(in_new_process, open_and_search, each, queries) for name, each in engines.items()
        }
        laps = {}
        for name, runs in rounds(trials, bench.options.passes).items():
            openings[name] += [opening for opening, _ in runs]
            laps[name] = best_lap(lap for _, lap in runs)
        yield lap_row(label, laps)
    yield compare("opening", "ms", {name: min(times) for name, times in openings.items()})


def open_and_search(engine: Engine, queries: Sequence[Query]) -> tuple[float, Lap]:
    """Return the seconds to open, and the pass that follows."""
    opening, lap = seconds(engine.open), run_lap(engine, queries)
    engine.close()
    return opening, lap


def batch(bench: Bench) -> Iterator[Row]:
    try:
        engine_class("pisa")
    except ImportError as error:
        yield skipped("all", f"pyterrier-pisa cannot be imported: {error}")
        return
    from ..engines.pisa import query_frame

    ours = bench.entrants([OURS])
    with opened(ours), bench.engine("pisa") as pisa:
        for label, queries in bench.query_sets.items():
            frame = query_frame(queries)
            calls = {name: partial(engine.search_many, queries) for name, engine in ours.items()}
            calls |= {
                algorithm: partial(retriever, frame) for algorithm, retriever in pisa.retrievers.items()
            }
            found = {name: call() for name, call in calls.items()}
            times = best_of(
                {name: partial(seconds, call) for name, call in calls.items()}, bench.options.passes
            )
            best = min(pisa.retrievers, key=times.__getitem__)
            figures = {name: times[name] for name in ours} | {"pisa": times[best]}
            doubt = hit_count_doubt("pisa", sum(map(len, found[OURS])), len(found[best]))
            each = {name: figure / len(queries) for name, figure in figures.items()}
            yield compare(label, "µs", each, doubt or f"PISA's best was {best}")


def threads(bench: Bench) -> Iterator[Row]:
    queries = bench.query_sets.get("12-word", bench.queries)
    for name in bench.chosen([OURS, "tantivy"]):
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
