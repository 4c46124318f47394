"""Every call at several sizes of store, fresh and after churn, to find a cost that is out of proportion."""

import re
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from tfidf_store import Analyzer, Store

from ..bench import Bench
from ..engines.ours import document_of, store_path
from ..report import PER_BASE_UNIT, Cell, Row
from ..timing import seconds
from ..workload import Record
from .calls import CALLS, LINEAR, Call, Samples, Scene
from .grown import churn

HUGE_DOCUMENTS = 5
MOST_REPETITIONS = 20
ENOUGH_SECONDS = 0.2
LONG_SECONDS = 5


@dataclass(frozen=True)
class Timing:
    """A call's mean seconds, or why there are none."""

    exponent: float
    seconds: float | None = None
    trouble: str = ""


class OutOfPatience(BaseException):
    """Like KeyboardInterrupt, it must pass through the store's own error handling."""


def wide(bench: Bench) -> Iterator[Row]:
    total = len(bench.records)
    sizes = sorted({min(size, total) for size in bench.options.sizes or [max(total // 10, 1), total]})
    samples = Samples(shaped(bench.records[: sizes[0]], bench.options.shape))
    for state in ("fresh", "churned"):
        by_size = {size: dict(time_calls(bench, size, state == "churned", samples)) for size in sizes}
        for name in by_size[sizes[0]]:
            yield growth_row(f"{name} ({state})", {size: timings[name] for size, timings in by_size.items()})


def shaped(records: Sequence[Record], shape: str) -> list[Record]:
    """Make every second text the same, or join half of the texts into a few huge ones."""
    if shape == "identical":
        return [record._replace(text=records[0].text) if record.number % 2 else record for record in records]
    if shape == "huge":
        kept, joined = records[::2], [record.text for record in records[1::2]]
        parts = ["\n\n".join(joined[n::HUGE_DOCUMENTS]) for n in range(HUGE_DOCUMENTS)]
        return [*kept, *(Record(2 * n + 1, f"huge-{n}", text) for n, text in enumerate(parts))]
    return list(records)


def time_calls(bench: Bench, size: int, churned: bool, samples: Samples) -> Iterator[tuple[str, Timing]]:
    options, tagged_document = bench.options, partial(document_of, variant="tagged")
    records = shaped(bench.records[:size], options.shape)
    with bench.scratch() as folder, Store(store_path(folder), analyzer=Analyzer(**options.analyzer)) as store:
        path = store_path(folder)
        yield "add_many of all", Timing(LINEAR, seconds(store.add_many, map(tagged_document, records)))
        if churned:
            churning = seconds(lambda: churn(store, records, options.single_adds, with_metadata=True))
            yield "churning a tenth", Timing(LINEAR, churning)
            store.add_many([tagged_document(record) for record in samples.records if record.id not in store])
        scene = Scene(store, path, samples)
        with scene.client:
            for exponent, calls in CALLS:
                for name in filter(re.compile(options.calls).search, calls):
                    yield from time_call(
                        name, partial(repeated, calls[name], scene), exponent, options.patience
                    ).items()


def repeated(call: Call, scene: Scene) -> list[float]:
    """Return the seconds of the first call, and of as many more as there is time for."""
    times: list[float] = []
    for n in range(MOST_REPETITIONS):
        scene.n = n
        times.append(seconds(call, scene))
        if times[0] > LONG_SECONDS or sum(times[1:]) > ENOUGH_SECONDS:
            break
    return times


def time_call(
    name: str, repeat: Callable[[], list[float]], exponent: float, patience: float
) -> dict[str, Timing]:
    """Time the first call, which may fill caches, and apart from it the mean of a few more."""
    try:
        with time_limit(patience):
            times = repeat()
    except OutOfPatience:
        first = later = Timing(exponent, trouble=f"over {patience} s")
    except Exception as error:
        first = later = Timing(exponent, trouble=f"failed with {error!r:.200}")
    else:
        first, later = Timing(LINEAR, times[0]), Timing(exponent, fmean(times[1:] or times))
    return {name: later, f"{name}, first call": first}


@contextmanager
def time_limit(limit: float) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise OutOfPatience

    previous = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def growth_row(case: str, timings: Mapping[int, Timing]) -> Row:
    """Show the time at each size and its growth from the smallest. The row has a note only for trouble."""
    smallest = min(timings)
    base = timings[smallest].seconds
    cells, troubles = {}, []
    for size, timing in timings.items():
        if timing.seconds is None:
            troubles.append(f"{timing.trouble} at {size:,}")
            continue
        growth = timing.seconds / base if base and size != smallest else None
        cells[f"{size:,} documents"] = Cell(timing.seconds * PER_BASE_UNIT["ms"], growth)
        allowed = (size / smallest) ** timing.exponent
        if growth and growth > allowed:
            troubles.append(f"grew {growth:.1f}× at {size:,}, where {allowed:.1f}× is in proportion")
    return Row(case, "ms", cells, "; ".join(troubles))
