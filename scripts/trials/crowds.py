"""Many processes on one file."""

import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from tfidf_store import Document, Store

from .children import FORKING, PATIENCE, Child, results
from .model import QUERY, Figures, Model, random_text, require, require_sound
from .usage import require_small_wal, wal_bytes

_PAIRS = 20


def creators(folder: Path, *, processes: int = 16, rounds: int = 100) -> Figures:
    """Race to create one store. All must succeed, and each one's document must be there."""

    def create(path: Path, start: Any, name: str) -> None:
        start.wait(PATIENCE)
        with Store(path) as store:
            store.add(f"made by {name}", id=name)

    for number in range(rounds):
        path, start = folder / f"raced-{number}.db", FORKING.Barrier(processes)
        results([Child(create, path, start, f"p{each}") for each in range(processes)])
        with Store(path) as store:
            require(store.count("made") == processes, "a creator's document is missing")
            require_sound(store)
    return {"races": rounds, "processes in each": processes}


def contention(
    folder: Path, *, writers: int = 4, readers: int = 4, seconds: float = 120, least_turns: int = 20
) -> Figures:
    """Write and search back to back. Each result must be right for a commit no older than the search."""
    path = folder / "shared.db"
    with Store(path) as store:
        for step in range(_PAIRS):
            store.add_many(_pair(step))
        store.add("clock", id="clock", metadata={"step": _PAIRS - 1})
    crowd = _Crowd(path, writers + readers, time.monotonic() + seconds, least_turns)
    children = [Child(crowd.write if n < writers else crowd.read, n) for n in range(writers + readers)]
    waits, wal_sizes = zip(*results(children, seconds + PATIENCE), strict=True)
    commits = crowd.turns[:writers]
    with Store(path) as store:
        last = _PAIRS - 1 + sum(commits)
        require(store.get("clock").metadata["step"] == last, "a write was lost")
        require(_model_at(last).by_id.keys() == {document.id for document in store.documents()}, "ids differ")
        require_sound(store)
    require_small_wal(max(wal_sizes))
    return {
        "commits": sum(commits),
        "commits of the least served writer": min(commits),
        "longest write with its wait, s": max(waits[:writers]),
        "searches, all right": sum(crowd.turns[writers:]),
        "largest WAL, MB": max(wal_sizes) / 1e6,
    }


class _Worst(NamedTuple):
    seconds: float = 0
    wal_bytes: int = 0


class _Crowd:
    """Writers and readers of one store.

    Each commit advances a counter, the step, and rewrites a pair of documents that depend on it alone.
    So a reader can work out from the step what the whole store must hold.
    """

    def __init__(self, path: Path, size: int, deadline: float, least_turns: int) -> None:
        self._path, self._deadline, self._least_turns = path, deadline, least_turns
        self.turns: Any = FORKING.RawArray("q", size)
        self._acknowledged: Any = FORKING.RawArray("q", size)
        self._has_failed: Any = FORKING.RawValue("b", False)

    def write(self, member: int) -> _Worst:
        return self._repeat(member, self._commit)

    def read(self, member: int) -> _Worst:
        return self._repeat(member, self._search)

    def _repeat(self, member: int, turn: Callable[[Store, int], None]) -> _Worst:
        """Nobody stops until all have had their turns, so a starved writer fails with its timeout."""
        worst = _Worst()
        try:
            with Store(self._path) as store:
                while not self._has_failed.value and (
                    (began := time.monotonic()) < self._deadline or min(self.turns) < self._least_turns
                ):
                    turn(store, member)
                    self.turns[member] += 1
                    worst = _Worst(
                        max(worst.seconds, time.monotonic() - began),
                        max(worst.wal_bytes, wal_bytes(self._path)),
                    )
        except BaseException:
            self._has_failed.value = True
            raise
        return worst

    def _commit(self, store: Store, member: int) -> None:
        with store.transaction():
            step = store.get("clock").metadata["step"] + 1
            for document in _pair(step):
                store.add_many([document])
            store.set_metadata("clock", {"step": step})
        self._acknowledged[member] = step

    def _search(self, store: Store, member: int) -> None:
        acknowledged, query = max(self._acknowledged), f"pair {QUERY}"
        hits = store.search(query, limit=100)
        step = max(hit.metadata["step"] for hit in hits)
        require(step >= acknowledged, "a search missed a commit made before it began")
        model = _model_at(step)
        require(all(hit.text == model.by_id[hit.id].text for hit in hits), "a search saw half a commit")
        model.require_scores(query, hits)


@lru_cache(4 * _PAIRS)
def _pair(step: int) -> list[Document]:
    random = Random(step)
    return [
        Document(f"pair {random_text(random)}", id=f"{side}{step % _PAIRS}", metadata={"step": step})
        for side in ("left", "right")
    ]


def _model_at(step: int) -> Model:
    """Return what the store holds after a step."""
    pairs = (document for earlier in range(step - _PAIRS + 1, step + 1) for document in _pair(earlier))
    return Model([Document("clock", id="clock"), *pairs])
