"""Every call at several sizes of store, fresh and after churn, to find a cost that is out of proportion."""

import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from tfidf_store import Analyzer, Store

from ..bench import Bench
from ..engines.ours import document_of, store_path
from ..results import PER_BASE_UNIT, Cell, Row
from ..timing import seconds
from ..workload import Record
from . import newer_calls
from .calls import (
    Call,
    Props,
    commands,
    rebuilding_calls,
    repeated,
    search_calls,
    small_calls,
    whole_store_calls,
)
from .grown import churn

HUGE_DOCUMENTS = 5
# How fast a cost may grow, as a power of the store's size, with room for noise and caches.
FLAT, LINEAR = 0.5, 1.3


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
    props = Props.drawn_from(shaped(bench.records[: sizes[0]], bench.options.shape))
    for state in ("fresh", "churned"):
        by_size = {size: dict(time_calls(bench, size, state == "churned", props)) for size in sizes}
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


def time_calls(bench: Bench, size: int, churned: bool, props: Props) -> Iterator[tuple[str, Timing]]:
    options, tagged_document = bench.options, partial(document_of, variant="tagged")
    records = shaped(bench.records[:size], options.shape)
    with bench.scratch() as folder, Store(store_path(folder), analyzer=Analyzer(**options.analyzer)) as store:
        path = store_path(folder)
        yield "add_many of all", Timing(LINEAR, seconds(store.add_many, map(tagged_document, records)))
        if churned:
            churning = seconds(lambda: churn(store, records, options.single_adds, with_metadata=True))
            yield "churning a tenth", Timing(LINEAR, churning)
            store.add_many([tagged_document(record) for record in props.records if record.id not in store])
        for exponent, calls in call_groups(store, path, props):
            for name in filter(re.compile(options.calls).search, calls):
                yield from time_call(name, calls[name], exponent, options.patience).items()


def call_groups(store: Store, path: Path, props: Props) -> Iterator[tuple[float, dict[str, Call]]]:
    """Yield calls, with how fast their cost may grow. A group may write to the store as it is made.

    Writes come late and rebuilds last, so that most calls meet the store in the state named.
    """
    yield LINEAR, search_calls(store, props)
    yield LINEAR, newer_calls.whole_store_calls(store, props)
    yield LINEAR, newer_calls.web_requests(store, props)
    yield LINEAR, whole_store_calls(store, path, props)
    yield FLAT, small_calls(store, path, props)
    yield FLAT, newer_calls.small_calls(store, path, props)
    yield LINEAR, commands(path, props) | newer_calls.commands(store, path, props)
    yield LINEAR, rebuilding_calls(store, path)
    yield LINEAR, {"clear": lambda _: store.clear()}  # Only its first call finds any documents.


def time_call(name: str, call: Call, exponent: float, patience: float) -> dict[str, Timing]:
    """Time the first call, which may fill caches, and apart from it the mean of a few more."""
    try:
        with time_limit(patience):
            times = repeated(call)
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
