"""Taking turns on one connection that several threads or tasks share."""

from typing import Protocol

from tfidf_store.errors import StoreBusyError


class Turn(Protocol):
    """A reentrant lock."""

    def acquire(self, timeout: float) -> bool: ...

    def release(self) -> None: ...


def take_turn(turn: Turn, timeout: float) -> None:
    if not turn.acquire(timeout):
        raise StoreBusyError(
            "another thread or task holds the store's connection; try again, or raise the timeout"
        )
