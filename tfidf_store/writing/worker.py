"""A second thread for the kernel's share of a large write or a check, while the caller's runs SQL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Result = TypeVar("Result")


class Worker:
    """Does tasks in order: at once until it is started, and then on its thread.

    The standard executors refuse work from a thread that outlives the main one.
    """

    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._thread: Thread | None = None
        self.is_stopping = False

    def start(self) -> None:
        if self._thread is None:
            thread = Thread(target=self._work, name="tfidf-store", daemon=True)
            try:
                thread.start()
            except RuntimeError:  # The interpreter is shutting down, or has no thread to spare.
                return
            self._thread = thread

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        if self._thread:
            self._tasks.put((future, task))
        else:
            future.set_result(task())
        return future

    def results(self, tasks: Iterable[Callable[[], Result]], ahead: int) -> Iterator[Result]:
        """Yield the tasks' results in order, with so many further tasks submitted."""
        futures: deque[Future[Result]] = deque()
        for task in tasks:
            futures.append(self.submit(task))
            if len(futures) > ahead:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()

    def stop(self) -> None:
        """Drop the tasks that have not begun, and wait for the one that has."""
        if self._thread:
            self.is_stopping = True
            self._tasks.put(None)
            self._thread.join()

    def _work(self) -> None:
        while (item := self._tasks.get()) and not self.is_stopping:
            future, task = item
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
            del item, future, task  # Or they would stay in memory until the next came.
