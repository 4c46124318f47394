"""A second thread: for the kernel's share of a large write or a check, or for a long SQL statement.

It is made of bare locks and a bare thread. A signal handler that raises inside a Condition's wait, which
Thread.start and Future.result both call, can leave the Condition locked for ever. And the standard executors
refuse work from a thread that outlives the main one.
"""

import _thread
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from queue import SimpleQueue

Result = TypeVar("Result")

_SECONDS_BETWEEN_CHECKS = 0.05
"""A signal does not end a wait for a lock on every system."""


class Task(Generic[Result]):
    """Work that was submitted, and later its result."""

    _result: Result

    def __init__(self) -> None:
        self._error: BaseException | None = None
        self._is_done = False
        self._pending = _thread.allocate_lock()
        self._pending.acquire()

    def run(self, work: Callable[[], Result]) -> None:
        try:
            self._result = work()
        except BaseException as error:
            self._error = error
        self._is_done = True
        self._pending.release()

    def done(self) -> bool:
        return self._is_done

    def result(self) -> Result:
        while not self._is_done:
            self._pending.acquire(timeout=_SECONDS_BETWEEN_CHECKS)
        if self._error:
            raise self._error
        return self._result


class Worker:
    """Does tasks in order: at once until it is started, and then on its thread."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Task[Any], Callable[[], Any]] | None] | None = None
        self._busy = _thread.allocate_lock()
        self.is_stopping = False

    def start(self) -> None:
        from queue import SimpleQueue

        if self._tasks is None:
            self._tasks = SimpleQueue()
            try:
                _thread.start_new_thread(self._work, (self._tasks,))
            except RuntimeError:  # The interpreter is shutting down, or has no thread to spare.
                self._tasks = None

    def submit(self, work: Callable[[], Result]) -> Task[Result]:
        task: Task[Result] = Task()
        if self._tasks is None:
            task.run(work)
            task.result()  # An error, Ctrl-C above all, comes out at once.
        else:
            self._tasks.put((task, work))
        return task

    def results(self, works: Iterable[Callable[[], Result]], ahead: int) -> Iterator[Result]:
        """Yield the results in order, with so many further tasks submitted."""
        tasks: deque[Task[Result]] = deque()
        for work in works:
            tasks.append(self.submit(work))
            if len(tasks) > ahead:
                yield tasks.popleft().result()
        while tasks:
            yield tasks.popleft().result()

    def stop(self, interrupt: Callable[[], None] = lambda: None) -> None:
        """Drop the tasks that have not begun, and wait for the one that has. `interrupt` may cut it short."""
        if self._tasks is None:
            return
        self.is_stopping = True
        self._tasks.put(None)
        while self._busy.locked():
            interrupt()
            if self._busy.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
                self._busy.release()

    def _work(self, tasks: "SimpleQueue[tuple[Task[Any], Callable[[], Any]] | None]") -> None:
        while item := tasks.get():
            with self._busy:
                if not self.is_stopping:
                    item[0].run(item[1])
            del item  # Or it would stay in memory until the next came.


@contextmanager
def worker_per_core(most: int) -> Iterator[list[Worker]]:
    """Start a worker for each core that the process may use, but no more than so many."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = [Worker() for _ in range(min(cores, most))]
    try:
        for worker in workers:
            worker.start()
        yield workers
    finally:
        for worker in workers:
            worker.stop()
