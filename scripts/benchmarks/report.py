"""Results as Markdown tables that also read well in a terminal."""

import os
import platform
import re
import sqlite3
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import tfidf_store
from tfidf_store import kernel

from .results import Cell, Row, Table

PACKAGES = ("tantivy", "pyterrier-pisa", "bm25s", "numba", "scikit-learn")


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


def format_table(table: Table) -> str:
    return f"## {table.corpus}: {table.section}\n\n{format_rows(table.rows)}\n"


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor() or platform.machine()


def environment() -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    installed = {name: found.version for name in PACKAGES for found in metadata.distributions(name=name)}
    return {
        "hardware": f"{processor()}, {os.cpu_count()} cores, {memory / 2**30:.0f} GB",
        "system": platform.system(),
        "tfidf-store": f"{tfidf_store.__version__}, {'compiled' if kernel.IS_COMPILED else 'NOT compiled'}",
        "Python": platform.python_version(),
        "SQLite": sqlite3.sqlite_version,
        **installed,
    }
