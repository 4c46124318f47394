"""Locks that a fork waits for."""

import os
import threading
from contextlib import AbstractContextManager


def lock_against_forks() -> AbstractContextManager[bool]:
    """Return a lock that no other thread holds at a fork, so a child never inherits half-done work."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock
