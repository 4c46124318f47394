"""From records in memory to a committed, closed index."""

from collections.abc import Iterator
from functools import partial

from ..bench import Bench
from ..engines import DURABLE
from ..results import OURS, Row, compare
from ..timing import best_of


def bulk_load(bench: Bench) -> Iterator[Row]:
    engines = bench.chosen([OURS, "tantivy"], ["fts5", "bm25s", "scikit-learn"])
    builds = {name: partial(bench.build, name) for name in engines}
    times = best_of(builds, bench.options.passes)
    megabytes = sum(len(record.text.encode()) for record in bench.records) / 1e6
    yield compare("load", "s", times, f"{len(bench.records):,} documents, {megabytes:,.0f} MB")

    folders = {name: bench.index(name) for name in bench.chosen(DURABLE)}
    sizes = {name: sum(path.stat().st_size for path in folder.iterdir()) for name, folder in folders.items()}
    yield compare("size with text", "MB", sizes)
