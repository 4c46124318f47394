"""Results as Markdown tables that also read well in a terminal."""

import os
import platform
import re
import sqlite3
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from .results import Cell, Table

PACKAGES = ("tfidf-store", "numpy", "sqlalchemy", "tantivy", "bm25s", "numba", "scikit-learn", "scipy")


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


def format_table(table: Table) -> str:
    columns = list(dict.fromkeys(name for row in table.rows for name in row.cells))
    body = [
        [row.case, row.unit, *(format_cell(row.cells.get(name)) for name in columns)] for row in table.rows
    ]
    notes = "".join(f"\n- {row.case}: {row.note}" for row in table.rows if row.note)
    parts = [f"## {table.corpus}: {table.section}\n", markdown(["", "unit", *columns], body), notes]
    return "\n".join(parts).rstrip() + "\n"


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def environment() -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    installed = {name: found.version for name in PACKAGES for found in metadata.distributions(name=name)}
    return {
        "hardware": f"{processor()}, {os.cpu_count()} cores, {memory / 2**30:.0f} GB",
        "system": platform.platform(),
        "Python": platform.python_version(),
        "SQLite": sqlite3.sqlite_version,
        **installed,
    }
