"""The one place where an error becomes a line on stderr and an exit code."""

import os
import sys
from collections.abc import Callable

import typer

from tfidf_store import StoreError
from tfidf_store.cli.output import PROGRAM, notice

FAILED = 1
INTERRUPTED = 130
PIPE_CLOSED = 141
"""As a shell reports a program that SIGPIPE has ended."""


def exit_code_of(command: Callable[[], None]) -> int:
    try:
        try:
            command()
        finally:
            _flush()
    except typer.Exit as finished:
        return finished.exit_code
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        cause = error.format_message().rstrip(".")
        complain(f"{cause} (see {context.command_path if context else PROGRAM} --help)")
        return error.exit_code
    except KeyboardInterrupt as interrupt:
        complain(" ".join(["interrupted.", *getattr(interrupt, "__notes__", ())]))
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (StoreError, OSError, MemoryError) as error:
        complain(_described(error))
        return FAILED
    return 0


def complain(message: str) -> None:
    notice(f"{PROGRAM}: {message}")


def finish(failures: list[str]) -> None:
    """End a command that went on past some inputs: name each, and fail if there were any."""
    for failure in failures:
        complain(failure)
    if failures:
        raise typer.Exit(FAILED)


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "out of memory; try a smaller input" if isinstance(error, MemoryError) else str(error)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
