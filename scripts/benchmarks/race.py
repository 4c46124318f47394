"""Open engines racing over the same queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import inf
from statistics import fmean
from time import perf_counter

from .engines import Engine
from .report import OURS, PER_BASE_UNIT, Cell, Row
from .timing import rounds
from .workload import Query

SLOW_PASS_SECONDS = 0.4
SMALLEST_SAMPLE = 4
# The engines' tokenizers differ a little, and so do their matches.
HIT_COUNT_TOLERANCE = 0.1

Ask = Callable[[Engine, Query], int]
"""Has an engine answer a query, and returns the number of hits."""
Passes = Sequence[Sequence[Query]]
"""The queries of the warm-up, and then those of each timed pass."""


@dataclass(frozen=True)
class Lap:
    """An engine's pass over the first queries of a set: each query's seconds and number of hits."""

    seconds: list[float]
    hit_counts: list[int]


def ids(engine: Engine, query: Query) -> int:
    return len(engine.search(query))


def scores(engine: Engine, query: Query) -> int:
    return len(engine.scores(query))


def snippets(engine: Engine, query: Query) -> int:
    return len(engine.page(query).snippets)


def snippets_and_total(engine: Engine, query: Query) -> int:
    return len(engine.page_with_total(query).snippets)


def run_lap(engine: Engine, ask: Ask, queries: Sequence[Query], most_seconds: float = inf) -> Lap:
    lap, deadline = Lap([], []), perf_counter() + most_seconds
    for query in queries:
        start = perf_counter()
        hit_count = ask(engine, query)
        end = perf_counter()
        lap.seconds.append(end - start)
        lap.hit_counts.append(hit_count)
        if end > deadline and len(lap.seconds) >= SMALLEST_SAMPLE:
            break
    return lap


def best_lap(laps: Iterable[Lap]) -> Lap:
    return min(laps, key=lambda lap: sum(lap.seconds))


def warm_up(engine: Engine, ask: Ask, queries: Sequence[Query]) -> int:
    """Answer the queries, or as many as a slow engine has time for, and return how many."""
    return len(run_lap(engine, ask, queries, SLOW_PASS_SECONDS if engine.slow else inf).seconds)


def unvaried(queries: Sequence[Query], passes: int) -> Passes:
    return [queries] * passes


def race(engines: Mapping[str, Engine], ask: Ask, passes: Passes) -> dict[str, Lap]:
    """Return each engine's best lap."""

    def laps(engine: Engine, size: int) -> Iterator[Lap]:
        return (run_lap(engine, ask, queries[:size]) for queries in timed)

    first, *timed = passes
    trials = {name: laps(engine, warm_up(engine, ask, first)).__next__ for name, engine in engines.items()}
    return {name: best_lap(each) for name, each in rounds(trials, len(timed)).items()}


def race_rows(
    engines: Mapping[str, Engine],
    query_sets: Mapping[str, Sequence[Query]],
    timed_passes: int,
    ask: Ask = ids,
    vary: Callable[[Sequence[Query], int], Passes] = unvaried,
) -> Iterator[Row]:
    """Race the engines over each set of queries, from which `vary` makes those of each pass."""
    with opened(engines):
        for label, queries in query_sets.items():
            passes = vary(queries, 1 + timed_passes)
            if passes[0]:
                yield lap_row(label, race(engines, ask, passes))


@contextmanager
def opened(engines: Mapping[str, Engine]) -> Iterator[None]:
    with ExitStack() as stack:
        for engine in engines.values():
            stack.enter_context(engine)
        yield


def lap_row(case: str, laps: Mapping[str, Lap]) -> Row:
    """Compare each lap with ours on the same queries, and say if the two did not find as much."""
    ours = laps.get(OURS)
    longest = max((len(lap.seconds) for lap in laps.values()), default=0)
    cells, doubts = {}, []
    for name, lap in laps.items():
        size, ratio = len(lap.seconds), None
        if ours and name != OURS:
            ratio = sum(lap.seconds) / sum(ours.seconds[:size])
            doubts.append(hit_count_doubt(name, sum(ours.hit_counts[:size]), sum(lap.hit_counts)))
        cells[name] = Cell(fmean(lap.seconds) * PER_BASE_UNIT["µs"], ratio, size if size < longest else None)
    return Row(case, "µs", cells, "; ".join(filter(None, doubts)))


def hit_count_doubt(peer: str, our_hits: int, their_hits: int) -> str:
    differ = abs(our_hits - their_hits) > HIT_COUNT_TOLERANCE * max(our_hits, their_hits)
    return f"{peer} returned {their_hits} hits where we returned {our_hits}" if differ else ""
