"""kill -9 in the middle of writes, against a ledger of those that were acknowledged."""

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
            script = _Script(ids, seed, number)
            done = _write_until_killed(path, script, random.uniform(0, 0.02 + ids / 5000))
            for step in range(done):
                script.write(step, model)
            with Store(path) as store:
                if not model.has_documents_of(store):
                    script.write(done, model)
                    unacknowledged += 1
                model.require_same(store)
                require_sound(store)
            acknowledged += done
            interrupted[script.kind(done)] += 1
    return {
        "kills": rounds,
        "acknowledged writes, all there": acknowledged,
        "writes killed after their commit, all whole": unacknowledged,
        **{f"kills during {kind}": interrupted[kind] for kind in KINDS},
    }


class _Script:
    """The endless writes of one round."""

    def __init__(self, ids: int, *seed: int) -> None:
        self._ids, self._seed = ids, seed

    def kind(self, step: int) -> str:
        return Random(repr((self._seed, step))).choice([*KINDS, *["add"] * 8])

    def write(self, step: int, target: Target) -> None:
        KINDS[self.kind(step)](Writes.seeded(self._ids, *self._seed, step), target)


def _write_until_killed(path: Path, script: _Script, seconds: float) -> int:
    """Return how many writes the child acknowledged."""
    ledger: Any = FORKING.RawValue("q", -1)

    def write() -> None:
        store = Store(path)
        for step in itertools.count():
            ledger.value = step
            script.write(step, store)

    child, deadline = Child(write), time.monotonic() + PATIENCE
    while ledger.value < 0 and child.is_working and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(seconds)
    if not child.is_working:
        child.result()
    child.kill()
    require(ledger.value >= 0, "the writer never opened the store")
    return int(ledger.value)
