"""Syncing a folder in which nothing has changed, against the least that any tool must do."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from tfidf_store import Store

from ..bench import Bench
from ..engines.ours import store_path
from ..report import OURS, Row, compare
from ..timing import best_of, seconds
from ..workload import Record, new_records

FILES_PER_FOLDER = 100
FILE_CHARACTERS = 300


def sync(bench: Bench) -> Iterator[Row]:
    count = bench.options.files
    with bench.scratch() as folder, Store(store_path(folder)) as store:
        root = write_files(folder / "files", new_records(bench.records, count))
        first = seconds(store.sync, root)
        yield compare("first sync", "s", {OURS: first}, f"{len(store):,} documents from {count:,} files")
        trials = {
            OURS: partial(seconds, sync_nothing, store, root),
            "bare walk": partial(seconds, walk, root),
        }
        yield compare("unchanged sync", "ms", best_of(trials, bench.options.passes))


def write_files(root: Path, records: Iterable[Record]) -> Path:
    # A file written a moment ago could change again within its timestamp, so sync would have to read it.
    an_hour_ago = time.time() - 3600
    for position, record in enumerate(records):
        path = root / str(position // FILES_PER_FOLDER) / f"{position}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(record.text[:FILE_CHARACTERS], encoding="utf-8")
        os.utime(path, (an_hour_ago, an_hour_ago))
    return root


def sync_nothing(store: Store, root: Path) -> None:
    report = store.sync(root)
    if report.added or report.updated or report.removed:
        raise RuntimeError("sync found changes in a folder that had none")


def walk(folder: str | Path) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                walk(entry.path)
            else:
                entry.stat()
