"""The README's chart: warm search speed relative to tantivy."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .results import RANKINGS, Table
from .targets import speed

COLOURS = {"default ranking": "#1f6feb", "BM25": "#9cc3f5"}
BAR_HEIGHT = 0.38


def draw(tables: Sequence[Table], path: Path) -> None:
    """Draw the search section, if it ran with both ours and tantivy."""
    groups = {
        f"{table.corpus}, {row.case}": dict(zip(COLOURS, ratios, strict=True))
        for table in tables
        for row in table.rows
        if table.section == "search" and len(ratios := speed("tantivy")(row)) == len(RANKINGS)
    }
    if not groups:
        return
    # A fixed salt and no date, so that the file changes only when the figures do.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure = Figure(figsize=(7.5, 1.3 + 0.42 * len(groups)), layout="constrained")
        axes = figure.subplots()
        for offset, (ranking, colour) in zip((-0.5, 0.5), COLOURS.items(), strict=True):
            places = [place + offset * BAR_HEIGHT for place in range(len(groups))]
            ratios = [group[ranking] for group in groups.values()]
            bars = axes.barh(places, ratios, BAR_HEIGHT, color=colour, label=ranking)
            axes.bar_label(bars, fmt="{:.1f}×", padding=3, fontsize=8)
        axes.axvline(1, color="#444444", linewidth=1, linestyle="--", label="tantivy")
        axes.set_yticks(range(len(groups)), list(groups))
        axes.set_ylim(len(groups) - 0.4, -0.6)
        axes.margins(x=0.08)
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.set_title("Warm top-10 search: speed relative to tantivy (longer is faster)", loc="left")
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, metadata={"Date": None})
