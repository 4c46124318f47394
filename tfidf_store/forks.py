"""Keeps a store usable on both sides of a fork."""

import os
import threading
import weakref
from typing import Protocol

WAIT_SECONDS = 5.0
"""How long a fork waits for other threads' transactions to end."""


class Participant(Protocol):
    """Something that must act around a fork."""

    def before_fork(self) -> None: ...

    def after_fork(self, in_child: bool) -> None: ...


_participants: weakref.WeakSet[Participant] = weakref.WeakSet()
_prepared: list[Participant] = []
_registry_lock = threading.RLock()
_locks: "weakref.WeakSet[Lock]" = weakref.WeakSet()
_delaying: "list[Lock]" = []
_held: "list[Lock]" = []


def register(participant: Participant) -> None:
    """Tell the participant of each fork for as long as it lives."""
    with _registry_lock:
        _participants.add(participant)


class Lock:
    """A reentrant lock that is free in a child process, whichever other thread held it in the parent."""

    def __init__(self, *, delays_fork: bool = False) -> None:
        """With `delays_fork`, a fork waits for the holder, so that no child inherits half-done work."""
        self._lock = threading.RLock()
        if delays_fork:
            _delaying.append(self)
        _locks.add(self)  # Not `register`: a thread that a fork is waiting for may be making a lock.

    def acquire(self, timeout: float = -1) -> bool:
        return self._lock.acquire(True, timeout)

    def release(self) -> None:
        self._lock.release()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def renew(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()


def _before() -> None:
    _registry_lock.acquire()
    for participant in list(_participants):
        participant.before_fork()
        _prepared.append(participant)
    for lock in _delaying:  # These come last, as a transaction that we waited for may have needed them.
        lock.acquire()
        _held.append(lock)


def _after(in_child: bool) -> None:
    while _held:
        _held.pop().release()
    for lock in list(_locks) if in_child else ():
        lock.renew()
    while _prepared:
        _prepared.pop().after_fork(in_child)
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
    )
