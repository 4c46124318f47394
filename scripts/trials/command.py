"""`scripts/stress`: each trial is a sub-command, and its numeric parameters are the options."""

import argparse
import inspect
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from .churn import churn
from .crowds import contention, creators
from .damage import damage
from .faults import faults
from .followed import followed
from .fuzz import fuzz
from .kills import kills
from .model import Figures, TrialError
from .replicas import replicas

TRIALS: list[Callable[..., Figures]] = [
    kills,
    faults,
    contention,
    creators,
    churn,
    damage,
    fuzz,
    followed,
    replicas,
]


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(prog="stress", description="Long trials of a store's reliability.")
    commands = whole.add_subparsers(required=True, metavar="TRIAL")
    for trial in TRIALS:
        command = commands.add_parser(trial.__name__, help=trial.__doc__, description=trial.__doc__)
        command.set_defaults(trial=trial)
        command.add_argument("--folder", type=Path, help="where to work (default: the temporary folder)")
        for name, parameter in inspect.signature(trial).parameters.items():
            if parameter.annotation in (int, float):
                flag, default = f"--{name.replace('_', '-')}", parameter.default
                command.add_argument(
                    flag, type=parameter.annotation, default=default, help=f"default: {default}"
                )
    return whole


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    trial, began = options.pop("trial"), perf_counter()
    with tempfile.TemporaryDirectory(dir=options.pop("folder")) as folder:
        try:
            figures = trial(Path(folder), **options)
        except TrialError as failure:
            print(f"{trial.__name__} FAILED: {failure}", file=sys.stderr)
            return 1
    for name, value in figures.items():
        print(f"{value:>12,{'d' if isinstance(value, int) else '.2f'}}  {name}")
    print(f"{trial.__name__} passed in {perf_counter() - began:.0f} s")
    return 0
