"""kill -9 in the middle of writes, with a count of those that were acknowledged."""

import itertools
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from tfidf_store import Store

from .children import FORKING, PATIENCE, Child
from .model import Figures, require, require_sound
from .writes import KINDS, Target, Writes, filled, small_log


def kills(folder: Path, *, rounds: int = 1000, ids: int = 1000, seed: int = 0) -> Figures:
    """Kill a writer again and again. Each acknowledged write must be there, and none half there."""
    path, random = folder / "killed.db", Random(seed)
    interrupted: Counter[str] = Counter()
    acknowledged = unacknowledged = 0
    with small_log():
        with Store(path) as store:
            model = filled(store, ids, seed)
        for number in range(rounds):
            writes = _Round(ids, seed, number)
            done = _write_until_killed(path, writes, random.uniform(0, 0.02 + ids / 5000))
            for step in range(done):
                writes.write(step, model)
            with Store(path) as store:
                if not model.has_documents_of(store):
                    writes.write(done, model)
                    unacknowledged += 1
                model.require_same(store)
                require_sound(store)
            acknowledged += done
            interrupted[writes.kind(done)] += 1
    return {
        "kills": rounds,
        "acknowledged writes, all there": acknowledged,
        "writes killed after their commit, all whole": unacknowledged,
        **{f"kills during {kind}": interrupted[kind] for kind in KINDS},
    }


class _Round:
    """An endless series of writes that the seed decides, for both the store and its model."""

    def __init__(self, ids: int, *seed: int) -> None:
        self._ids, self._seed = ids, seed

    def kind(self, step: int) -> str:
        return Random(repr((self._seed, step))).choice([*KINDS, *["add"] * 8])

    def write(self, step: int, target: Target) -> None:
        KINDS[self.kind(step)](Writes.seeded(self._ids, *self._seed, step), target)


def _write_until_killed(path: Path, writes: _Round, seconds: float) -> int:
    """Return how many writes the child acknowledged."""
    acknowledged: Any = FORKING.RawValue("q", -1)

    def write() -> None:
        store = Store(path)
        for step in itertools.count():
            acknowledged.value = step
            writes.write(step, store)

    child, deadline = Child(write), time.monotonic() + PATIENCE
    while acknowledged.value < 0 and child.is_working and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(seconds)
    if not child.is_working:
        child.result()
    child.kill()
    require(acknowledged.value >= 0, "the writer never opened the store")
    return int(acknowledged.value)
