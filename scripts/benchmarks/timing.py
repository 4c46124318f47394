"""Ways to time rivals on a noisy machine. All of them let the rivals take turns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any, TypeVar

Item = TypeVar("Item")

MOST_ROUNDS_SECONDS = 30
TURNS = 10


def seconds(call: Callable[..., object], *arguments: Any) -> float:
    start = perf_counter()
    call(*arguments)
    return perf_counter() - start


def seconds_each(call: Callable[[Item], object], items: Iterable[Item]) -> list[float]:
    return [seconds(call, item) for item in items]


def rounds(trials: Mapping[str, Callable[[], Item]], count: int) -> dict[str, list[Item]]:
    """Run each trial once a round. Long rounds are not repeated, as they average their own noise."""
    results: dict[str, list[Item]] = {name: [] for name in trials}
    deadline = perf_counter() + MOST_ROUNDS_SECONDS
    for _ in range(count):
        for name, trial in trials.items():
            results[name].append(trial())
        if perf_counter() > deadline:
            break
    return results


def best_of(trials: Mapping[str, Callable[[], float]], count: int) -> dict[str, float]:
    return {name: min(times) for name, times in rounds(trials, count).items()}


def in_turns(jobs: Mapping[str, tuple[Callable[[Item], object], Sequence[Item]]]) -> dict[str, list[float]]:
    """Time each job's call on each of its items once, for work that cannot be repeated."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(TURNS):
        for name, (call, items) in jobs.items():
            share = items[len(items) * turn // TURNS : len(items) * (turn + 1) // TURNS]
            times[name] += seconds_each(call, share)
    return times
