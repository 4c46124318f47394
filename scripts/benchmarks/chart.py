"""The README's chart: the speed of a page with snippets, relative to tantivy."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .report import MEAN, Row

TITLE = "Ten hits with snippets: speed relative to tantivy (longer is faster)"


def draw(rows: Sequence[Row], path: Path) -> None:
    ratios = {row.case: row.cells["tantivy"].ratio for row in rows}
    colours = ["#1f6feb" if case == MEAN else "#9cc3f5" for case in ratios]
    # A fixed salt and no date, so that the file changes only when the figures do.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure = Figure(figsize=(7.5, 1.2 + 0.28 * len(ratios)), layout="constrained")
        axes = figure.subplots()
        bars = axes.barh(list(ratios), list(ratios.values()), color=colours)
        axes.bar_label(bars, fmt="{:.1f}×", padding=3, fontsize=9)
        axes.axvline(1, color="#444444", linewidth=1, linestyle="--", label="tantivy")
        axes.invert_yaxis()
        axes.margins(x=0.08)
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.set_title(TITLE, loc="left")
        figure.legend(loc="outside lower center", frameon=False)
        figure.savefig(path, metadata={"Date": None})
