"""What whole processes cost, in time and in memory."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle
from math import isclose
from pathlib import Path
from statistics import median

from ..bench import Bench
from ..children import CLI, cost_of, python
from ..engines.ours import Ours, store_path
from ..results import OURS, Row, compare, skipped
from ..timing import best_of, rounds, seconds
from ..workload import Query, Record, new_records

SEARCHER = """
import sys
from tfidf_store import Store
with Store(sys.argv[1]) as store:
    for ranking in (None, "bm25"):
        for query in open(sys.argv[2], encoding="utf-8"):
            store.search(query, ranking=ranking)
"""
BARE_COMMAND = """
import typer
def main(word: str) -> None:
    print(word)
typer.run(main)
"""
LOGGED_DOCUMENTS = "SELECT count(*) FROM tfidf_log WHERE tokens IS NOT NULL"
RUNS_PER_PASS = 5
LARGER_TIMES = 5
SIZE_TOLERANCE = 0.02


def memory(bench: Bench) -> Iterator[Row]:
    lines = [query.text for queries in bench.query_sets.values() for query in queries]
    with bench.scratch() as folder:
        importing = cost_of(*CLI, "import", bench.corpus, "--db", store_path(folder))
        queries = folder / "queries.txt"
        queries.write_text("\n".join(lines), encoding="utf-8")
        searching = cost_of("-c", SEARCHER, store_path(folder), queries)
    yield compare("time of import", "s", {OURS: importing.seconds})
    yield compare("peak importing", "MB", {OURS: importing.peak_bytes})
    yield compare("peak searching", "MB", {OURS: searching.peak_bytes})


def command(bench: Bench) -> Iterator[Row]:
    with full_log(bench) as (folder, logged):
        trials = {
            OURS: search_command(folder, bench.queries),
            "bare command": lambda: seconds(python, "-c", BARE_COMMAND, "word"),
        }
        yield compare("search", "ms", medians(bench, trials), f"{logged:,} documents in the log")


def scale(bench: Bench) -> Iterator[Row]:
    if not bench.options.larger:
        yield skipped("all", "no --larger corpus was given")
        return
    larger = Bench(bench.options.larger, bench.folder.parent, bench.options)
    check_proportion(bench.records, larger.records)
    builds = {"smaller": partial(bench.build, OURS), "larger": partial(larger.build, OURS)}
    loads = best_of(builds, bench.options.passes)
    sizes = f"{len(bench.records):,} and {len(larger.records):,} documents"
    yield compare("load", "s", loads, sizes, base="smaller")
    with full_log(bench) as (small_folder, _), full_log(larger) as (large_folder, _):
        folders = {"smaller": small_folder, "larger": large_folder}
        trials = {name: search_command(folder, bench.queries) for name, folder in folders.items()}
        yield compare("search command", "ms", medians(bench, trials), sizes, base="smaller")


def check_proportion(smaller: Sequence[Record], larger: Sequence[Record]) -> None:
    """The targets for growth hold for one proportion only."""
    characters = [sum(len(record.text) for record in records) for records in (smaller, larger)]
    for what, times in {
        "documents": len(larger) / len(smaller),
        "text": characters[1] / characters[0],
    }.items():
        if not isclose(times, LARGER_TIMES, rel_tol=SIZE_TOLERANCE):
            raise ValueError(f"--larger has {times:.2f} times the last corpus's {what}, not {LARGER_TIMES}")


def search_command(folder: Path, queries: Sequence[Query]) -> Callable[[], float]:
    remaining = cycle(queries)
    return lambda: seconds(python, *CLI, "search", *next(remaining).words, "--db", store_path(folder))


def medians(bench: Bench, trials: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    return {
        name: median(times) for name, times in rounds(trials, RUNS_PER_PASS * bench.options.passes).items()
    }


@contextmanager
def full_log(bench: Bench) -> Iterator[tuple[Path, int]]:
    """Give a copy of our store that one more add would flush, and the number of documents in its log."""
    records = new_records(bench.records, bench.options.single_adds)
    with bench.copy_of(bench.index(OURS)) as folder:
        fitting, _ = add_until_flushed(folder, records)
    if fitting == len(records):
        raise RuntimeError(f"{fitting:,} adds did not fill the log; raise --single-adds")
    with bench.copy_of(bench.index(OURS)) as folder:
        added, logged = add_until_flushed(folder, records[:fitting])
        if added < fitting:
            raise RuntimeError("the log was flushed at another point the second time")
        yield folder, logged


def add_until_flushed(folder: Path, records: Sequence[Record]) -> tuple[int, int]:
    """Add records singly. Return how many went in before a flush, and how many the log then held."""
    with Ours(folder) as engine, closing(sqlite3.connect(store_path(folder))) as connection:
        [(fullest,)] = connection.execute(LOGGED_DOCUMENTS)
        for added, record in enumerate(records):
            engine.add(record)
            [(logged,)] = connection.execute(LOGGED_DOCUMENTS)
            if logged <= fullest:
                return added, fullest
            fullest = logged
    return len(records), fullest
