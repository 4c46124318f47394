"""A progress bar that appears only on a terminal, and only once the work has proved long, or may be."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tfidf_store.cli.output import size

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.5
BYTES = "bytes"


@contextmanager
def progress_bar(
    label: str, unit: str, *, then_embeds: bool = False
) -> Iterator[Callable[[int, int | None], None] | None]:
    """Yield the `progress` callback for a long call. A write that embeds then counts again from 0."""
    if not sys.stderr.isatty():
        yield None
        return
    began = counted_from = time.monotonic()
    bar, last = None, 0

    def advance(done: int, total: int | None) -> None:
        nonlocal bar, label, unit, last, counted_from
        now = time.monotonic()
        if then_embeds and last and not done:
            label, unit, counted_from = "Embedding", "documents", now
        last, elapsed = done, now - counted_from
        is_announced = (done, total) == (0, None)  # The next call may be long in coming.
        if bar is None and not is_announced and (now - began <= QUIET_SECONDS or done == total):
            return
        rate = ""
        if done and elapsed:
            rate = f"{size(done / elapsed)}/s" if unit == BYTES else f"{done / elapsed:,.0f} {unit}/s"
        if bar is None:
            bar = _new_bar()
            bar.add_task(label, total=total, completed=done, rate=rate)
            bar.start()
        bar.update(bar.task_ids[0], description=label, total=total, completed=done, rate=rate)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()


def _new_bar() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    return Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        "{task.fields[rate]}",
        TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
