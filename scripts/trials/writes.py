"""Each kind of write, made from a seed, so that a store and its model can be given the same one."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from random import Random
from unittest.mock import patch

from tfidf_store import Document, Store
from tfidf_store.thresholds import THRESHOLDS

from .model import Model, random_text

Target = Store | Model

_ANCHOR = "anchor"
"""The id of a document that no write removes."""


def small_log() -> AbstractContextManager[object]:
    """Make the log fill after a dozen writes, so that flushes and merges come often."""
    return patch.object(THRESHOLDS, "log_tokens", 1000)


@dataclass
class Writes:
    """Random writes to the ids from d0 up. A bulk write touches about a third of them."""

    id_count: int
    random: Random

    @classmethod
    def seeded(cls, id_count: int, *seed: object) -> "Writes":
        return cls(id_count, Random(repr(seed)))

    def fill(self, target: Target) -> None:
        """Leave two segments with removed documents in them, and entries in the log."""
        target.add("w0 w1 w2", id=_ANCHOR)
        for write in (self.bulk_load, self.bulk_load, self.add, self.remove, self.add):
            write(target)

    def add(self, target: Target) -> None:
        target.add(random_text(self.random), id=self._id(), metadata=self._metadata())

    def remove(self, target: Target) -> None:
        target.remove(self._id(), self._id())

    def set_metadata(self, target: Target) -> None:
        target.set_metadata(_ANCHOR, self._metadata())

    def bulk_load(self, target: Target) -> None:
        target.add_many(
            Document(random_text(self.random), id=self._id(), metadata=self._metadata())
            for _ in range(self.id_count // 3)
        )

    def bulk_removal(self, target: Target) -> None:
        """Remove enough to make the store rewrite its segments."""
        target.remove(*(self._id() for _ in range(self.id_count // 2)))

    def transaction(self, target: Target) -> None:
        with target.transaction():
            self.add(target)
            self.remove(target)
            self.set_metadata(target)

    def reindex(self, target: Target) -> None:
        target.reindex()

    def optimize(self, target: Target) -> None:
        target.optimize()

    def _id(self) -> str:
        return f"d{self.random.randrange(self.id_count)}"

    def _metadata(self) -> dict[str, int]:
        return {"n": self.random.randrange(10**9)}


KINDS: dict[str, Callable[[Writes, Target], None]] = {
    "add": Writes.add,
    "remove": Writes.remove,
    "set_metadata": Writes.set_metadata,
    "transaction": Writes.transaction,
    "bulk load": Writes.bulk_load,
    "bulk removal": Writes.bulk_removal,
    "reindex": Writes.reindex,
    "optimize": Writes.optimize,
}


def filled(store: Store, id_count: int, seed: int = 0) -> Model:
    """Give an empty store some history, and return its model."""
    model = Model()
    for target in (store, model):
        Writes.seeded(id_count, seed).fill(target)
    return model
