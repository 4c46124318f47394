"""Warm search on a store that has lived, against one that was loaded in bulk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfidf_store import Store

from ..bench import Bench
from ..engines.ours import Ours
from ..race import lap_row, race, unvaried
from ..results import OURS, RANKINGS, Row, compare
from ..timing import seconds, seconds_each
from ..workload import Record, rewritten, shuffled

CHURNED_SHARE = 0.1
WRITES_PER_TRANSACTION = 1000


def grown_store(bench: Bench) -> Iterator[Row]:
    records, most_singles = bench.records, bench.options.single_adds
    loaded, added = records[:-most_singles], records[-most_singles:]
    with bench.scratch() as folder:
        grown = Ours(folder)
        grown.load(loaded)
        with grown, Ours(bench.index(OURS)) as bulk:
            adding = sum(seconds_each(grown.add, added))
            history = f"{len(loaded):,} loaded in bulk, then {len(added):,} added singly"
            yield compare("growing", "s", {OURS: adding}, history)
            churning = seconds(churn, grown.store, records, most_singles)
            yield compare("churning", "s", {OURS: churning}, describe_churn(records, most_singles))
            for ranking in RANKINGS.values():
                grown.ranking = bulk.ranking = ranking
                for label, queries in bench.query_sets.items():
                    passes = unvaried(queries, 1 + bench.options.passes)
                    laps = race({OURS: grown, "bulk-loaded": bulk}, passes)
                    # The stores hold different documents, so their hits need not agree.
                    yield replace(lap_row(f"{label}, {ranking or 'default'}", laps), note="")


def churn_count(records: Sequence[Record]) -> int:
    return int(len(records) * CHURNED_SHARE)


def churn(store: Store, records: Sequence[Record], most_singles: int, *, with_metadata: bool = False) -> None:
    """Replace and remove documents in turn: the last `most_singles` singly, any before them in groups."""

    def write(step: int) -> None:
        record = edits[step]
        if step % 2:
            store.remove(record.id)
        else:
            store.add(record.text, id=record.id, metadata=record.metadata if with_metadata else None)

    edits = rewritten(shuffled(records, churn_count(records)), records)
    steps = range(len(edits))
    grouped, singles = steps[:-most_singles], steps[-most_singles:]
    for start in grouped[::WRITES_PER_TRANSACTION]:
        with store.transaction():
            for step in grouped[start : start + WRITES_PER_TRANSACTION]:
                write(step)
    for step in singles:
        write(step)


def describe_churn(records: Sequence[Record], most_singles: int) -> str:
    count = churn_count(records)
    grouping = f", all but the last {most_singles:,} in transactions of {WRITES_PER_TRANSACTION:,}"
    return f"{count:,} replaced or removed{grouping if count > most_singles else ' singly'}"
