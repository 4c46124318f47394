"""The same documents replaced again and again."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import median
from time import process_time

from tfidf_store import Document, Store

from .model import QUERY, Figures, Model, random_text, require, require_sound
from .usage import peak_memory, require_small_wal, wal_bytes

_STAGES = 10
_SEARCHES_PER_STAGE = 50
_MOST_GROWTH = 1.25


def churn(
    folder: Path,
    *,
    replacements: int = 100_000,
    ids: int = 1000,
    batch: int = 1,
    memory: Callable[[], int] = peak_memory,
) -> Figures:
    """Replace documents, searching now and then. The file and the memory must stop growing."""
    path, random, model = folder / "churned.db", Random(0), Model()
    sizes, memories, search_times = [], [], []
    writes_per_stage = max(1, replacements // batch // _STAGES)
    with Store(path) as store:
        for target in (store, model):
            target.add_many(Document(random_text(Random(n)), id=f"d{n}") for n in range(ids))
        for _ in range(_STAGES):
            for write in range(writes_per_stage):
                fresh = [Document(random_text(random), id=f"d{n}") for n in random.sample(range(ids), batch)]
                store.add_many(fresh)
                model.add_many(fresh)
                if write % max(1, writes_per_stage // _SEARCHES_PER_STAGE) == 0:
                    search_times.append(_search_milliseconds(store))
            model.require_same(store)
            sizes.append(store.stats().bytes)
            require_small_wal(wal_bytes(path))
            memories.append(memory())
        require_sound(store)
    figures: Figures = {"replacements": writes_per_stage * batch * _STAGES}
    for name, values in (("file", sizes), ("memory", memories)):
        early, late = map(max, _halves(values))
        require(late <= _MOST_GROWTH * early, f"{name} grew from {early:,} to {late:,} bytes")
        figures |= {f"{name}, first half, MB": early / 1e6, f"{name}, second half, MB": late / 1e6}
    early, late = map(median, _halves(search_times))
    return figures | {"search after a write, first half, ms": early, "the same, second half, ms": late}


def _search_milliseconds(store: Store) -> float:
    began = process_time()
    store.search(QUERY)
    return (process_time() - began) * 1e3


def _halves(values: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
    return values[: len(values) // 2], values[len(values) // 2 :]
