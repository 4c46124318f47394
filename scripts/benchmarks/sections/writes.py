"""Single durable writes, each engine on a copy of its bulk-loaded index."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import fmean
from typing import cast

from ..bench import Bench
from ..engines import DURABLE, DurableEngine, engine_class
from ..race import warm_up
from ..results import Row, compare
from ..timing import in_turns
from ..workload import Query, Record, new_records, rewritten, shuffled

# Its commits are slow, and it merges every few of them.
MOST_WRITES = {"tantivy": 150}


def single_writes(bench: Bench) -> Iterator[Row]:
    count = bench.options.writes
    new = new_records(bench.records, count + len(bench.queries))
    added, alternated = new[:count], new[count:]
    targets = [*shuffled(bench.records, count), *added][:count]
    work = {"add": added, "replace": rewritten(targets, bench.records), "remove": targets}
    with writable_engines(bench) as engines:
        yield from add_then_search(bench, engines, alternated)
        for write, records in work.items():
            jobs = {
                name: (getattr(engine, write), records[: MOST_WRITES.get(name)])
                for name, engine in engines.items()
            }
            yield from mean_and_pause(write, in_turns(jobs))


def add_then_search(
    bench: Bench, engines: Mapping[str, DurableEngine], records: Sequence[Record]
) -> Iterator[Row]:
    steps = list(zip(records, bench.queries, strict=True))
    for engine in engines.values():
        warm_up(engine, bench.queries)
    times = in_turns({name: (partial(add_and_search, engine), steps) for name, engine in engines.items()})
    yield from mean_and_pause("add, then search", times)


def add_and_search(engine: DurableEngine, step: tuple[Record, Query]) -> None:
    record, query = step
    engine.add(record)
    engine.search(query)


@contextmanager
def writable_engines(bench: Bench) -> Iterator[dict[str, DurableEngine]]:
    with ExitStack() as stack:
        engines = {}
        for name in bench.chosen(DURABLE):
            folder = stack.enter_context(bench.copy_of(bench.index(name)))
            engines[name] = cast(DurableEngine, stack.enter_context(engine_class(name)(folder)))
        yield engines


def mean_and_pause(case: str, times: Mapping[str, list[float]]) -> Iterator[Row]:
    yield compare(case, "ms", {name: fmean(each) for name, each in times.items()})
    yield compare(f"longest {case}", "ms", {name: max(each) for name, each in times.items()})
