"""What a run measured."""

from collections.abc import Mapping
from dataclasses import dataclass

OURS = "ours"
RANKINGS = {OURS: None, "ours, BM25": "bm25"}
"""Our columns: the store's default ranking, and BM25."""
OTHER_HITS = "hits where we returned"
"""In a row's note, it says that the engines did not find as much."""
PER_BASE_UNIT = {"s": 1, "ms": 1e3, "µs": 1e6, "MB": 1e-6}


@dataclass(frozen=True)
class Cell:
    """A figure, its ratio to the row's first figure, and the size of its sample if it had one."""

    value: float
    ratio: float | None = None
    sample: int | None = None


@dataclass(frozen=True)
class Row:
    case: str
    unit: str
    cells: dict[str, Cell]
    note: str = ""


@dataclass(frozen=True)
class Table:
    section: str
    corpus: str
    rows: list[Row]


def compare(case: str, unit: str, figures: Mapping[str, float], note: str = "", base: str = OURS) -> Row:
    """Make a row of seconds or bytes, each divided by ours: a ratio above 1 is in our favour."""
    divisor = figures.get(base)
    cells = {
        name: Cell(figure * PER_BASE_UNIT[unit], figure / divisor if divisor and name != base else None)
        for name, figure in figures.items()
    }
    return Row(case, unit, cells, note)


def skipped(case: str, reason: str) -> Row:
    return Row(case, "", {}, f"skipped, as {reason}")
