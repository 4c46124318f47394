"""Warm search on a store that has lived, against one that was loaded in bulk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfidf_store import Store

from ..bench import Bench
from ..engines.ours import Ours
from ..race import race_rows
from ..report import OURS, Row
from ..workload import Record, rewritten, shuffled

CHURNED_SHARE = 0.1
WRITES_PER_TRANSACTION = 1000


def grown(bench: Bench) -> Iterator[Row]:
    records, most_singles = bench.records, bench.options.single_adds
    loaded, added = records[:-most_singles], records[-most_singles:]
    with bench.scratch() as folder:
        grown = Ours(folder)
        grown.load(loaded)
        with grown:
            for record in added:
                grown.add(record)
            churn(grown.store, records, most_singles)
        engines = {OURS: grown, "bulk-loaded": bench.engine(OURS)}
        for row in race_rows(engines, bench.query_sets, bench.options.passes):
            yield replace(row, note="")  # The stores hold different documents, so their hits need not agree.


def churn(store: Store, records: Sequence[Record], most_singles: int, *, with_metadata: bool = False) -> None:
    """Replace and remove documents in turn: the last `most_singles` singly, any before them in groups."""

    def write(step: int) -> None:
        record = edits[step]
        if step % 2:
            store.remove(record.id)
        else:
            store.add(record.text, id=record.id, metadata=record.metadata if with_metadata else None)

    edits = rewritten(shuffled(records, int(len(records) * CHURNED_SHARE)), records)
    steps = range(len(edits))
    grouped, singles = steps[:-most_singles], steps[-most_singles:]
    for start in grouped[::WRITES_PER_TRANSACTION]:
        with store.transaction():
            for step in grouped[start : start + WRITES_PER_TRANSACTION]:
                write(step)
    for step in singles:
        write(step)
