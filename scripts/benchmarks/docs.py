"""Writing figures into a Markdown page, between `<!-- figures: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .report import format_rows
from .results import Row, Table

BLOCK = re.compile(r"(?s)(<!-- figures: (\S+) -->\n).*?(<!-- end -->)")


def section_blocks(tables: Sequence[Table]) -> dict[str, str]:
    """Return one table for each section that measured something, with the rows of all the corpora."""
    rows: dict[str, list[Row]] = {}
    for table in tables:
        for row in table.rows:
            if row.cells:
                rows.setdefault(table.section, []).append(replace(row, case=f"{table.corpus}, {row.case}"))
    return {section: format_rows(each) for section, each in rows.items()}


def write_blocks(page: Path, blocks: Mapping[str, str]) -> None:
    """Replace the named blocks, and leave the rest of the page as it is."""

    def filled(found: re.Match[str]) -> str:
        return f"{found[1]}\n{blocks[found[2]]}\n\n{found[3]}" if found[2] in blocks else found[0]

    page.write_text(BLOCK.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")
