"""The speed targets, each judged from the tables of one run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from .report import number
from .results import OTHER_HITS, OURS, RANKINGS, Row, Table

Reading = Callable[[Row], list[float]]
"""Gives a row's figures: one for each of our rankings in it, or none if it lacks a column."""


class Figure(NamedTuple):
    value: float
    ranking: int
    """Its place among the figures of its row."""
    where: str
    note: str


class Verdict(NamedTuple):
    what: str
    target: str
    measured: str
    outcome: str
    worst: str


@dataclass(frozen=True)
class Target:
    """A bound on the readings of a section's rows. `case` and `corpus` are patterns that choose the rows."""

    what: str
    read: Reading
    sign: str
    bound: float
    section: str
    case: str = ".*"
    corpus: str = ".*"
    on_mean: bool = False
    """Whether the bound is on each ranking's geometric mean. Otherwise every figure must keep it."""
    unit: str = "×"

    def readings(self, tables: Sequence[Table]) -> list[Figure]:
        return [
            Figure(value, ranking, f"{table.corpus}, {row.case}", row.note)
            for table in tables
            if table.section == self.section and re.fullmatch(self.corpus, table.corpus)
            for row in table.rows
            if re.fullmatch(self.case, row.case)
            for ranking, value in enumerate(self.read(row))
        ]

    def verdict(self, tables: Sequence[Table]) -> Verdict:
        what = f"{self.what}, mean" if self.on_mean else self.what
        target, readings = f"{self.sign} {number(self.bound)}{self.unit}", self.readings(tables)
        if not readings:
            return Verdict(what, target, "", "not measured", "")
        worst_of = min if self.sign == "≥" else max
        worst = worst_of(readings)
        figure = worst_of(means_by_ranking(readings)) if self.on_mean else worst.value
        met = figure >= self.bound if self.sign == "≥" else figure <= self.bound
        outcome = "met" if met else "MISSED"
        if any(OTHER_HITS in each.note for each in readings):
            outcome += ", but the hits differ"
        return Verdict(what, target, number(figure) + self.unit, outcome, worst.where)


def means_by_ranking(figures: Sequence[Figure]) -> list[float]:
    return [
        geometric_mean(figure.value for figure in figures if figure.ranking == ranking)
        for ranking in {figure.ranking for figure in figures}
    ]


def speed(*peers: str) -> Reading:
    """How many times as fast we are as the best of the peers, if all of them ran."""

    def read(row: Row) -> list[float]:
        ratios = [ratio for peer in peers if peer in row.cells and (ratio := row.cells[peer].ratio)]
        if len(ratios) < len(peers):
            return []
        return [min(ratios) / (row.cells[column].ratio or 1) for column in RANKINGS if column in row.cells]

    return read


def cost(peer: str) -> Reading:
    """Our figure as a multiple of the peer's."""
    return lambda row: [1 / ratio for ratio in speed(peer)(row)]


def ratio_of(column: str) -> Reading:
    return lambda row: [ratio] if column in row.cells and (ratio := row.cells[column].ratio) else []


def ours(row: Row) -> list[float]:
    return [row.cells[OURS].value] if OURS in row.cells else []


def troubled(row: Row) -> list[float]:
    return [1 if row.note else 0]


tantivy, release, better_peer = speed("tantivy"), speed("release"), speed("fts5", "tantivy")
LARGE, NOT_MILLION, PASSES = "dictionary|million", "(?!million$).*", "(?!opening).*"
HEAVY_CALLS = (
    "duplicates",
    "check",
    "a one-letter prefix",
    "a 1,000-word query",
    "order_by",
    "a filter's first use",
)

# fmt: off
TARGETS = [
    Target("Warm search against tantivy", tantivy, "≥", 3.5, "search", on_mean=True),
    Target("Warm search against tantivy", tantivy, "≥", 2, "search"),
    Target("Warm search against bm25s on dictionary and million",
           speed("bm25s"), "≥", 2, "search", corpus=LARGE, on_mean=True),
    Target("`search_many` against PISA on dictionary and million",
           speed("pisa"), "≥", 1, "batch", corpus=LARGE, on_mean=True),
    Target("A grown store's time over a bulk-loaded one's", cost("bulk-loaded"), "≤", 1.3, "grown"),
    Target("First pass against tantivy", tantivy, "≥", 2, "first", PASSES, on_mean=True),
    Target("First pass against tantivy", tantivy, "≥", 1, "first", PASSES),
    *(Target(f"{case.capitalize()} against tantivy", tantivy, "≥", bound, "phrases", case, on_mean=True)
      for case, bound in (("3-word phrases", 1.5), ("3 required words", 1.5),
                          ("web phrases", 1), ("web required words", 1))),
    Target("Filtered search against tantivy", tantivy, "≥", 2, "filters", on_mean=True),
    Target("Filtered search against tantivy", tantivy, "≥", 1, "filters"),
    *(Target(f"{kind.capitalize()} search against tantivy",
             tantivy, "≥", 1, "operators", f"{kind}.*", on_mean=True)
      for kind in ("fuzzy", "proximity", "one-field")),
    Target("Two threads against one on million",
           ratio_of("one thread"), "≥", 1.5, "threads", OURS, "million"),
    Target("Bulk load against tantivy", tantivy, "≥", 1, "load", "load", on_mean=True),
    Target("Bulk load against tantivy on million", tantivy, "≥", 1.3, "load", "load", "million"),
    *(Target(f"One durable {write} against FTS5", speed("fts5"), "≥", 1, "writes", write)
      for write in ("add", "replace", "remove")),
    Target("Add, then search, against the better of FTS5 and tantivy on manuals",
           better_peer, "≥", 2, "writes", "add, then search", "manuals"),
    Target("Add, then search, against the better of FTS5 and tantivy on the others",
           better_peer, "≥", 8, "writes", "add, then search", "(?!manuals$).*"),
    Target("File size over FTS5's on million", cost("fts5"), "≤", 1.1, "load", "size.*", "million"),
    Target("File size over FTS5's on the others", cost("fts5"), "≤", 1.2, "load", "size.*", NOT_MILLION),
    Target("Peak memory importing million",
           ours, "≤", 400, "memory", "peak importing", "million", unit=" MB"),
    Target("Peak memory searching million",
           ours, "≤", 200, "memory", "peak searching", "million", unit=" MB"),
    Target("The `search` command's time over a bare one's on million",
           cost("bare command"), "≤", 1.6, "command", corpus="million"),
    Target("Five times the documents: the load's growth", ratio_of("larger"), "≤", 6, "scale", "load"),
    Target("Five times the documents: the `search` command's growth",
           ratio_of("larger"), "≤", 2, "scale", "search command"),
    *(Target(f"Against 0.1.0 on million: {call}", release, "≥", 4, "release", call, "million")
      for call in HEAVY_CALLS),
    Target("`search_page` against 0.1.0's five calls", release, "≥", 2, "release", "a page.*"),
    Target("`fit_transform` against TfidfVectorizer",
           speed("scikit-learn"), "≥", 4, "vectors", "fit_transform"),
    Target("Every method against 0.1.0", release, "≥", 1, "every-call"),
    Target("A call fails or grows out of proportion", troubled, "≤", 0, "wide", unit=""),
]
# fmt: on


def judge(tables: Sequence[Table]) -> list[Verdict]:
    return [target.verdict(tables) for target in TARGETS]
