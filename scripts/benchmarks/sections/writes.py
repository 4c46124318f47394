"""The bulk load, and single durable writes on a copy of each engine's bulk-loaded index."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import fmean
from typing import cast

from ..bench import Bench, flush
from ..engines import DURABLE, DurableEngine, engine_class
from ..race import ids, warm_up
from ..report import Row, compare
from ..timing import best_of, in_turns, seconds
from ..workload import Query, Record, new_records, rewritten, shuffled

# Its commits are slow, and it merges every few of them.
MOST_WRITES = {"tantivy": 150}


def load(bench: Bench) -> Iterator[Row]:
    """From records in memory to a committed, closed index."""
    sizes = {}

    def timed_load(name: str) -> float:
        with bench.scratch() as folder:
            elapsed = seconds(engine_class(name)(folder).load, bench.records)
            flush(folder)
            sizes[name] = sum(path.stat().st_size for path in folder.iterdir())
        return elapsed

    loads = {name: partial(timed_load, name) for name in bench.chosen(*DURABLE)}
    yield compare("load", "s", best_of(loads, bench.options.passes))
    yield compare("size with text", "MB", sizes)


def writes(bench: Bench) -> Iterator[Row]:
    count = bench.options.writes
    new = new_records(bench.records, count + len(bench.queries))
    added, alternated = new[:count], new[count:]
    targets = [*shuffled(bench.records, count), *added][:count]
    work = {"add": added, "replace": rewritten(targets, bench.records), "remove": targets}
    with writable_engines(bench) as engines:
        yield add_then_search(bench, engines, alternated)
        pauses: dict[str, float] = {}
        for write, records in work.items():
            jobs = {
                name: (getattr(engine, write), records[: MOST_WRITES.get(name)])
                for name, engine in engines.items()
            }
            for name, each in (times := in_turns(jobs)).items():
                pauses[name] = max(pauses.get(name, 0), *each)
            yield means(write, times)
    yield compare("longest write", "ms", pauses)


def add_then_search(bench: Bench, engines: Mapping[str, DurableEngine], records: Sequence[Record]) -> Row:
    steps = list(zip(records, bench.queries, strict=True))
    for engine in engines.values():
        warm_up(engine, ids, bench.queries)
    times = in_turns({name: (partial(add_and_search, engine), steps) for name, engine in engines.items()})
    return means("add, then search", times)


def add_and_search(engine: DurableEngine, step: tuple[Record, Query]) -> None:
    record, query = step
    engine.add(record)
    engine.search(query)


@contextmanager
def writable_engines(bench: Bench) -> Iterator[dict[str, DurableEngine]]:
    with ExitStack() as stack:
        engines = {}
        for name in bench.chosen(*DURABLE):
            folder = stack.enter_context(bench.copy_of(bench.index(name)))
            engines[name] = cast(DurableEngine, stack.enter_context(engine_class(name)(folder)))
        yield engines


def means(case: str, times: Mapping[str, list[float]]) -> Row:
    return compare(case, "ms", {name: fmean(each) for name, each in times.items()})
