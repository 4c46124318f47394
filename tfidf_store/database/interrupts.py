"""Lets Ctrl-C stop a statement. Python runs signal handlers only in its own code, not inside SQLite's."""

import _thread
import sqlite3
import threading
from collections.abc import Callable, Iterator
from typing import Any

_STEPS_BETWEEN_CHECKS = 50_000
_SECONDS_BETWEEN_CHECKS = 0.05


def listen(driver: sqlite3.Connection) -> list[BaseException]:
    """Make SQLite run signal handlers between its steps, and stop if one raises. The list gets its error."""
    raised: list[BaseException] = []
    handler = _progress_handler(raised)
    next(handler)
    driver.set_progress_handler(handler.__next__, _STEPS_BETWEEN_CHECKS)
    return raised


def _progress_handler(raised: list[BaseException]) -> Iterator[bool]:
    # The driver drops a callback's exception, and a function would meet the signal before its `try`.
    # A generator is already inside one when it resumes.
    should_stop = False
    while True:
        try:
            while True:
                answer, should_stop = should_stop, False
                yield answer
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)
            should_stop = True


def in_worker(driver: sqlite3.Connection, fetch: Callable[[], list[Any]]) -> list[Any]:
    """Run a statement that has long single steps in another thread, while this one listens for signals."""
    if threading.current_thread() is not threading.main_thread():
        return fetch()
    rows: list[Any] = []
    errors: list[BaseException] = []
    # Bare locks and a bare thread: a handler that raises inside an Event's wait, which Thread.start
    # also calls, can leave the Event locked for ever.
    running, done = threading.Lock(), threading.Lock()
    done.acquire()
    is_wanted = True

    def work() -> None:
        with running:
            try:
                if is_wanted:
                    rows.extend(fetch())
            except BaseException as error:
                errors.append(error)
        done.release()

    try:
        try:
            _thread.start_new_thread(work, ())
        except RuntimeError:  # No thread can start while the interpreter exits.
            work()
        while not done.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
            pass
    finally:
        is_wanted = False
        while running.locked():
            driver.interrupt()
            done.acquire(timeout=_SECONDS_BETWEEN_CHECKS)
    if errors:
        raise errors.pop()
    return rows
