"""Lets Ctrl-C stop a statement. Python runs signal handlers only in its own code, not inside SQLite's."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tfidf_store.worker import Worker

_STEPS_BETWEEN_CHECKS = 50_000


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
    worker = Worker()
    try:
        worker.start()
        return worker.submit(fetch).result()
    finally:
        worker.stop(driver.interrupt)
