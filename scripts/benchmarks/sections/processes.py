"""What whole processes cost, in time and in memory."""

from collections.abc import Iterator
from itertools import cycle
from statistics import median

from ..bench import Bench
from ..children import CLI, cost_of, python
from ..engines.ours import Ours, store_path
from ..report import OURS, Row, compare
from ..timing import rounds, seconds
from ..workload import new_records

SEARCHER = """
import sys
from tfidf_store import Store
with Store(sys.argv[1]) as store:
    for query in open(sys.argv[2], encoding="utf-8"):
        [hit.snippet_html() for hit in store.search(query)]
"""
BARE_COMMAND = """
import typer
def main(word: str) -> None:
    print(word)
typer.run(main)
"""
RUNS_PER_PASS = 5
RECENT_ADDS = 300


def memory(bench: Bench) -> Iterator[Row]:
    lines = [query.typed for queries in bench.query_sets.values() for query in queries]
    with bench.scratch() as folder:
        importing = cost_of(*CLI, "import", bench.corpus, "--db", store_path(folder))
        queries = folder / "queries.txt"
        queries.write_text("\n".join(lines), encoding="utf-8")
        searching = cost_of("-c", SEARCHER, store_path(folder), queries)
    yield compare("peak importing", "MB", {OURS: importing.peak_bytes})
    yield compare("peak searching", "MB", {OURS: searching.peak_bytes})


def command(bench: Bench) -> Iterator[Row]:
    with bench.copy_of(bench.index(OURS)) as folder:
        # A new process reads the latest single adds from the store's log, which a bulk load leaves empty.
        with Ours(folder) as engine:
            for record in new_records(bench.records, RECENT_ADDS):
                engine.add(record)
        queries = cycle(bench.queries)
        trials = {
            OURS: lambda: seconds(python, *CLI, "search", next(queries).typed, "--db", store_path(folder)),
            "bare command": lambda: seconds(python, "-c", BARE_COMMAND, "word"),
        }
        times = rounds(trials, RUNS_PER_PASS * bench.options.passes)
    yield compare("search", "ms", {name: median(each) for name, each in times.items()})
