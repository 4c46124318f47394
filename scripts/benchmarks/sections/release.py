"""This version against an earlier release. Each runs in a process of its own, on a store that it built."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from time import perf_counter, process_time
from typing import NamedTuple

from tfidf_store import Store

from ..bench import Bench, building, marker_of
from ..children import in_new_process
from ..engines.ours import Ours, store_path
from ..results import OURS, Row, compare, skipped
from ..workload import read_records
from .calls import FACETS, Props, rebuilding_calls, repeated, search_calls, small_calls, whole_store_calls

RELEASE = "release"
# The release's figure for a call is kept for later runs, if it took longer than this.
KEEP_SECONDS = 20
# A call is timed again, in another process, until its timings add up to this.
ENOUGH_SECONDS = 0.5


class CallTime(NamedTuple):
    seconds: float
    cpu_seconds: float
    load_average: float


def page(store: Store, query: str) -> object:
    if hasattr(store, "search_page"):  # Release 0.1.0 lacks it.
        found = store.search_page(query, facets=FACETS)
        return found.hits, found.total, found.facets
    return store.search(query), store.count(query), [store.facets(key, query) for key in FACETS]


HEAVY_CALLS: dict[str, tuple[int, Callable[[Store, Props, int], object]]] = {
    "duplicates": (1, lambda store, props, n: store.duplicates()),
    "check": (1, lambda store, props, n: store.check()),
    "a one-letter prefix": (5, lambda store, props, n: store.search(f"{'acmpt'[n]}*")),
    "a 1,000-word query": (5, lambda store, props, n: store.search(props.common(n, 1000))),
    "order_by": (5, lambda store, props, n: store.search(props.common(n), order_by="-number")),
    "a filter's first use": (1, lambda store, props, n: store.search(props.common(n), where={"shelf": 7})),
    "a page with its total and three facets": (20, lambda store, props, n: page(store, props.query(n))),
}
"""How many times to make each call, and the call."""


def heavy_calls(bench: Bench) -> Iterator[Row]:
    if not bench.options.release:
        yield skipped("all", "no --release was given")
        return
    props, theirs = Props.drawn_from(bench.records), release_index(bench)
    for name in HEAVY_CALLS:
        ours = least_time(bench, name, bench.index(OURS, "tagged"), props)
        release, note = release_time(bench, name, theirs, props)
        yield compare(name, "ms", {OURS: ours.seconds, RELEASE: release}, note)


def release_time(bench: Bench, name: str, folder: Path, props: Props) -> tuple[float, str]:
    """Return the release's seconds for a call, and a note if an earlier run measured them."""
    file = folder.with_suffix(".json")
    kept = json.loads(file.read_text()) if file.exists() else {}
    if name in kept:
        time = CallTime(*kept[name])
        # The machine may have been busier then, and waiting for a core is not the release's fault.
        note = f"the release's CPU time in an earlier run, at a load average of {time.load_average:.1f}"
        return min(time.seconds, time.cpu_seconds), note
    time = least_time(bench, name, folder, props, bench.options.release)
    if time.seconds > KEEP_SECONDS:
        file.write_text(json.dumps({**kept, name: time}))
    return time.seconds, ""


def least_time(bench: Bench, name: str, folder: Path, props: Props, release: Path | None = None) -> CallTime:
    with store_path(folder).open("rb") as file:  # A long call runs once, and must not be timing the disk.
        while file.read(1 << 20):
            pass
    times: list[CallTime] = []
    while len(times) < bench.options.passes and sum(time.seconds for time in times) < ENOUGH_SECONDS:
        times.append(in_new_process(time_heavy_call, name, folder, props, release=release))
    return min(times)


def time_heavy_call(name: str, folder: Path, props: Props) -> CallTime:
    """Return the mean time of the calls, the first included, in a store that has answered one search."""
    count, call = HEAVY_CALLS[name]
    with Store(store_path(folder)) as store:
        store.search(props.common(0))
        start, cpu_start = perf_counter(), process_time()
        for n in range(count):
            call(store, props, n)
        return CallTime(
            (perf_counter() - start) / count, (process_time() - cpu_start) / count, os.getloadavg()[0]
        )


def every_call(bench: Bench) -> Iterator[Row]:
    if not bench.options.release:
        yield skipped("all", "no --release was given")
        return
    props, pattern = Props.drawn_from(bench.records), bench.options.calls
    with bench.copy_of(bench.index(OURS, "tagged")) as folder:
        ours = in_new_process(time_methods, folder, props, pattern)
    with bench.copy_of(release_index(bench)) as folder:
        theirs = in_new_process(time_methods, folder, props, pattern, release=bench.options.release)
    for name in ours:
        # The arguments vary with the repetition, so only those that both made are compared.
        count = min(len(ours[name]), len(theirs[name]))
        later = slice(1 if count > 1 else 0, count)
        yield compare(name, "ms", {OURS: fmean(ours[name][later]), RELEASE: fmean(theirs[name][later])})


def time_methods(folder: Path, props: Props, pattern: str) -> dict[str, list[float]]:
    path = store_path(folder)
    with Store(path) as store:
        calls = search_calls(store, props) | whole_store_calls(store, path, props)
        calls |= small_calls(store, path, props) | rebuilding_calls(store, path)
        methods = [name for name in calls if re.search(pattern, name) and not name.startswith("tfidf-store")]
        return {name: repeated(calls[name]) for name in methods}


def release_index(bench: Bench) -> Path:
    """Return the folder of the release's store, which is kept until the release's code changes."""
    sources = sorted((bench.options.release / "tfidf_store").rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    folder = bench.folder / f"{RELEASE}-{digest[:12]}"
    if not marker_of(folder).exists():
        with building(folder):
            in_new_process(load, bench.corpus, folder, release=bench.options.release)
    return folder


def load(corpus: Path, folder: Path) -> None:
    Ours(folder, variant="tagged").load(read_records(corpus))
