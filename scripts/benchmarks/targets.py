"""The speed targets, each judged from the tables of one run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from .report import number
from .results import OURS, Row, Table

Reading = Callable[[Row], float | None]
Measure = Callable[[Sequence[Table]], float | None]


class Verdict(NamedTuple):
    what: str
    target: str
    measured: str
    outcome: str


@dataclass(frozen=True)
class Target:
    what: str
    measure: Measure
    sign: str
    bound: float
    unit: str = "×"

    def verdict(self, tables: Sequence[Table]) -> Verdict:
        target, figure = f"{self.sign} {number(self.bound)}{self.unit}", self.measure(tables)
        if figure is None:
            return Verdict(self.what, target, "", "not measured")
        met = figure >= self.bound if self.sign == "≥" else figure <= self.bound
        return Verdict(self.what, target, number(figure) + self.unit, "met" if met else "MISSED")


def speed(*peers: str) -> Reading:
    """How many times as fast we are as the best of the peers, if all of them ran."""

    def read(row: Row) -> float | None:
        ratios = [ratio for peer in peers if peer in row.cells and (ratio := row.cells[peer].ratio)]
        return min(ratios) if len(ratios) == len(peers) else None

    return read


def cost(peer: str) -> Reading:
    """Our figure as a multiple of the peer's."""
    return lambda row: 1 / ratio if (ratio := speed(peer)(row)) else None


def ours(row: Row) -> float | None:
    return row.cells[OURS].value if OURS in row.cells else None


def above_bare(row: Row) -> float:
    return row.cells[OURS].value - row.cells["bare command"].value


def troubled(row: Row) -> float:
    return 1 if row.note else 0


def over(
    combine: Callable[[list[float]], float], read: Reading, section: str, case: str = ".*", corpus: str = ".*"
) -> Measure:
    """Combine the readings of a section's rows. `case` and `corpus` are patterns that choose the rows."""

    def measure(tables: Sequence[Table]) -> float | None:
        chosen = [
            table for table in tables if table.section == section and re.fullmatch(corpus, table.corpus)
        ]
        rows = [row for table in chosen for row in table.rows if re.fullmatch(case, row.case)]
        readings = [reading for reading in map(read, rows) if reading is not None]
        return combine(readings) if readings else None

    return measure


def alternating_growth(tables: Sequence[Table]) -> float | None:
    large, small = (over(max, ours, "alternate", "add.*", name)(tables) for name in ("million", "dictionary"))
    return large / small if large and small else None


mean, tantivy, fts5, sklearn = geometric_mean, speed("tantivy"), speed("fts5"), speed("scikit-learn")

# fmt: off
TARGETS = [
    Target("Warm search against tantivy, geometric mean", over(mean, tantivy, "search"), "≥", 2),
    Target("Warm search against tantivy, worst cell", over(min, tantivy, "search"), "≥", 1),
    Target("Warm search against bm25s on million, geometric mean",
           over(mean, speed("bm25s"), "search", corpus="million"), "≥", 1.5),
    Target("Grown store's time over bulk-loaded, worst cell",
           over(max, cost("bulk-loaded"), "grown"), "≤", 1.5),
    Target("First pass against tantivy, geometric mean",
           over(mean, tantivy, "first", "(?!opening).*"), "≥", 1),
    *(Target(f"{kind.capitalize()} search against tantivy, geometric mean",
             over(mean, tantivy, "kinds", f"{kind}.*"), "≥", 1)
      for kind in ("phrase", "all-words", "filtered")),
    *(Target(f"One durable {write} against {name}, worst corpus",
             over(min, peer, "writes", write), "≥", bound)
      for write in ("add", "replace", "remove")
      for name, peer, bound in (("FTS5", fts5, 0.8), ("tantivy", tantivy, 10))),
    Target("Add, then search, against the better of FTS5 and tantivy, worst corpus",
           over(min, speed("fts5", "tantivy"), "alternate", "add.*"), "≥", 4),
    Target("Add, then search: time on million over dictionary", alternating_growth, "≤", 2),
    Target("Bulk load against FTS5, worst corpus", over(min, fts5, "load", "load"), "≥", 1),
    Target("Bulk load against FTS5 on million", over(min, fts5, "load", "load", "million"), "≥", 1.3),
    Target("File size over FTS5's, worst corpus", over(max, cost("fts5"), "load", "size.*"), "≤", 1.2),
    Target("Peak memory importing million", over(max, ours, "import", "peak.*", "million"), "≤", 600, " MB"),
    Target("Peak memory searching million", over(max, ours, "memory", "peak.*", "million"), "≤", 400, " MB"),
    Target("`import` time over add_many's on million",
           over(max, cost("add_many"), "import", "import", "million"), "≤", 1.5),
    *(Target(f"`{command}` process above a bare command, on million",
             over(max, above_bare, "startup", command, "million"), "≤", 80, " ms")
      for command in ("search", "add")),
    Target("NumPy or SQLAlchemy imported by `--help`", over(max, ours, "startup", "heavy.*"), "≤", 0, ""),
    Target("Unchanged `sync` time over a bare walk's", over(max, cost("bare walk"), "sync"), "≤", 3),
    *(Target(f"`{call}` against scikit-learn on dictionary",
             over(min, sklearn, "vectors", call, "dictionary"), "≥", bound)
      for call, bound in (("similar", 2), ("matrix", 5), ("duplicates", 10))),
    Target("Peak memory of `duplicates` on dictionary",
           over(max, ours, "vectors", "peak.*", "dictionary"), "≤", 1000, " MB"),
    Target("Calls that fail or grow out of proportion", over(sum, troubled, "wide"), "≤", 0, ""),
]
# fmt: on


def judge(tables: Sequence[Table]) -> list[Verdict]:
    return [target.verdict(tables) for target in TARGETS]
