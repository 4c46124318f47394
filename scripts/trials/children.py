"""Functions run in forked processes, which inherit the parent's imports and patches."""

import multiprocessing
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from .model import TrialError

FORKING = multiprocessing.get_context("fork")
PATIENCE = 120.0
"""The seconds after which we take it that something hangs."""


class Child:
    def __init__(self, work: Callable[..., Any], *arguments: Any) -> None:
        self._outcomes, sender = FORKING.Pipe(duplex=False)

        def run() -> None:
            try:
                sender.send((work(*arguments), None))
            except BaseException:
                sender.send((None, traceback.format_exc()))

        self._process = FORKING.Process(target=run, daemon=True)
        with warnings.catch_warnings():  # Python 3.12 warns of forking beside threads, which is under test.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._process.start()
        sender.close()

    @property
    def is_working(self) -> bool:
        return not self._outcomes.poll()

    def result(self, patience: float = PATIENCE) -> Any:
        """Return what the function returned, or raise with its traceback."""
        try:
            if not self._outcomes.poll(patience):
                raise TrialError("a child process hangs")
            value, failure = self._outcomes.recv()
        except EOFError:
            raise TrialError("a child process died") from None
        finally:
            self.kill()
        if failure:
            raise TrialError(f"in a child process:\n{failure}")
        return value

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._outcomes.close()


def results(children: list[Child], patience: float = PATIENCE) -> list[Any]:
    """Return each child's result. None is left running, whatever happens."""
    try:
        return [child.result(patience) for child in children]
    finally:
        for child in children:
            child.kill()
