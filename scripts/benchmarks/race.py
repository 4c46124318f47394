"""Open engines racing over the same queries."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from time import perf_counter

from .engines import Engine
from .results import OTHER_HITS, OURS, PER_BASE_UNIT, Cell, Row
from .timing import rounds, seconds_each
from .workload import Query

SLOW_PASS_SECONDS = 0.4
SMALLEST_SAMPLE = 4
# The engines' tokenizers differ a little, and so do their matches.
HIT_COUNT_TOLERANCE = 0.1


@dataclass(frozen=True)
class Lap:
    """An engine's best pass over the first queries of a set: each query's seconds and number of hits."""

    seconds: list[float]
    hit_counts: list[int]


def warm_up(engine: Engine, queries: Sequence[Query]) -> list[int]:
    """Count the hits of each query, or of as many as a slow engine has time for."""
    hit_counts = []
    deadline = perf_counter() + SLOW_PASS_SECONDS
    for query in queries:
        hit_counts.append(len(engine.search(query)))
        if engine.slow and len(hit_counts) >= SMALLEST_SAMPLE and perf_counter() > deadline:
            break
    return hit_counts


def race(engines: Mapping[str, Engine], queries: Sequence[Query], passes: int) -> dict[str, Lap]:
    hit_counts = {name: warm_up(engine, queries) for name, engine in engines.items()}
    trials = {
        name: partial(seconds_each, engine.search, queries[: len(hit_counts[name])])
        for name, engine in engines.items()
    }
    return {name: Lap(min(laps, key=sum), hit_counts[name]) for name, laps in rounds(trials, passes).items()}


def race_rows(
    engines: Mapping[str, Engine], query_sets: Mapping[str, Sequence[Query]], passes: int
) -> Iterator[Row]:
    """Open the engines, and race them over each set of queries."""
    with opened(engines):
        for label, queries in query_sets.items():
            if queries:
                yield lap_row(label, race(engines, queries, passes))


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
    return f"{peer} returned {their_hits} {OTHER_HITS} {our_hits}" if differ else ""
