"""What whole processes cost, in time and in memory."""

from collections.abc import Iterator
from itertools import cycle
from statistics import median

from ..bench import Bench
from ..children import CLI, cost_of, modules_imported, python
from ..engines.ours import Ours, store_path
from ..race import RANKINGS
from ..results import OURS, Row, compare
from ..timing import rounds, seconds
from ..workload import new_records

SEARCHER = """
import sys
from tfidf_store import Store
path, queries, *rankings = sys.argv[1:]
with Store(path) as store:
    for ranking in rankings:
        for query in open(queries, encoding="utf-8"):
            store.search(query, ranking=ranking)
"""
BARE_COMMAND = """
import numpy, sqlalchemy, typer
def main(word: str) -> None:
    print(word)
typer.run(main)
"""
HEAVY_MODULES = {"numpy", "sqlalchemy"}
RUNS_PER_PASS = 3


def import_file(bench: Bench) -> Iterator[Row]:
    add_many = bench.load_seconds.get(OURS) or bench.build(OURS)
    with bench.scratch() as folder:
        cost = cost_of(*CLI, "import", bench.corpus, "--db", store_path(folder))
    note = "the whole process, against add_many of records already in memory"
    yield compare("import", "s", {OURS: cost.seconds, "add_many": add_many}, note)
    yield compare("peak memory", "MB", {OURS: cost.peak_bytes})


def search_memory(bench: Bench) -> Iterator[Row]:
    lines = [query.text for queries in bench.query_sets.values() for query in queries]
    with bench.scratch() as folder:
        queries = folder / "queries.txt"
        queries.write_text("\n".join(lines), encoding="utf-8")
        cost = cost_of("-c", SEARCHER, store_path(bench.index(OURS)), queries, *RANKINGS)
    note = f"{len(lines)} queries under each of {' and '.join(RANKINGS)}"
    yield compare("peak memory", "MB", {OURS: cost.peak_bytes}, note)


def startup(bench: Bench) -> Iterator[Row]:
    runs, earlier_adds = RUNS_PER_PASS * bench.options.passes, bench.options.writes
    records, queries = iter(new_records(bench.records, earlier_adds + runs)), cycle(bench.queries)
    with bench.index_copy(OURS) as folder:
        with Ours(folder) as engine:
            for _ in range(earlier_adds):
                engine.add(next(records))

        def add() -> float:
            record = next(records)
            file = folder / f"{record.id}.txt"
            file.write_text(record.text, encoding="utf-8")
            return seconds(python, *CLI, "add", file, "--db", store_path(folder))

        def search() -> float:
            return seconds(python, *CLI, "search", *next(queries).words, "--db", store_path(folder))

        def bare() -> float:
            return seconds(python, "-c", BARE_COMMAND, "word")

        times = rounds({"add": add, "search": search, "bare": bare}, runs)

    for command in ("search", "add"):
        medians = {OURS: median(times[command]), "bare command": median(times["bare"])}
        note = f"the median of {len(times[command])} runs, after {earlier_adds:,} single adds"
        yield compare(command, "ms", medians, note)
    heavy = modules_imported(*CLI, "--help") & HEAVY_MODULES
    yield compare("heavy imports of --help", "modules", {OURS: len(heavy)}, ", ".join(sorted(heavy)))
