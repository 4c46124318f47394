"""What a run measured, as Markdown tables that also read well in a terminal."""

import os
import platform
import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from statistics import geometric_mean

import tfidf_store

OURS = "ours"
MEAN = "geometric mean"
PER_BASE_UNIT = {"s": 1, "ms": 1e3, "µs": 1e6, "MB": 1e-6}
PACKAGES = ("tantivy", "pyterrier-pisa", "bm25s", "numba", "scikit-learn", "sparse-dot-topn")
BLOCK = re.compile(r"(?s)(<!-- figures: (\S+) -->\n).*?(<!-- end -->)")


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
    corpus: str = ""
    """Its name, if it is not the bench's."""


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


def mean_row(rows: Sequence[Row]) -> Row:
    def mean(cells: list[Cell]) -> Cell:
        ratio = cells[0].ratio and geometric_mean(cell.ratio for cell in cells)
        return Cell(geometric_mean(cell.value for cell in cells), ratio)

    return Row(MEAN, rows[0].unit, {name: mean([row.cells[name] for row in rows]) for name in rows[0].cells})


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def markdown(header: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def format_cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    ratio = f" ({number(cell.ratio)}×)" if cell.ratio is not None else ""
    sample = f" n={cell.sample}" if cell.sample is not None else ""
    return number(cell.value) + ratio + sample


def format_rows(rows: Sequence[Row]) -> str:
    """Return a table of the rows that have figures, and under it the notes, each of them once."""
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    body = [
        [row.case, row.unit, *(format_cell(row.cells.get(name)) for name in columns)]
        for row in rows
        if row.cells
    ]
    cases: dict[str, list[str]] = {}
    for row in rows:
        if row.note:
            cases.setdefault(row.note, []).append(row.case)
    notes = "\n".join(f"- {'; '.join(which)}: {note}" for note, which in cases.items())
    return f"{markdown(['', 'unit', *columns], body) if body else ''}\n\n{notes}".strip()


def write_blocks(page: Path, blocks: Mapping[str, str]) -> None:
    """Replace what stands between `<!-- figures: NAME -->` and `<!-- end -->`, for each of the blocks."""

    def filled(found: re.Match[str]) -> str:
        return f"{found[1]}\n{blocks[found[2]]}\n\n{found[3]}" if found[2] in blocks else found[0]

    page.write_text(BLOCK.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def environment() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    versions = [
        f"{processor()}, {os.cpu_count()} cores, {memory / 2**30:.0f} GB",
        platform.system(),
        f"tfidf-store {tfidf_store.__version__}",
        f"Python {platform.python_version()}",
        f"SQLite {sqlite3.sqlite_version}",
        *(f"{name} {found.version}" for name in PACKAGES for found in metadata.distributions(name=name)),
    ]
    return f"Measured with: {'; '.join(versions)}."
