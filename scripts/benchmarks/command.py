"""`scripts/benchmark`: run the sections on each corpus, and print a table for each section."""

import json
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from time import perf_counter

from .bench import Bench
from .options import parse_options
from .report import Row, environment, format_rows, mean_row, write_blocks
from .sections import SECTIONS, run_section

LEGEND = """\
In brackets is a figure divided by ours, so above 1× we are ahead; in `wide` it is the growth from the
smallest size. With n=, a slow peer answered a sample of the queries, and the ratio is on that sample.
"""


def planned(options: Namespace) -> Iterator[tuple[Bench, str]]:
    for corpus in options.corpora:
        bench = Bench(corpus, options)
        for name in options.only:
            section = SECTIONS[name]
            if (section.per_corpus or corpus == options.corpora[-1]) and set(section.needs) <= set(
                options.engines
            ):
                yield bench, name


def measure(options: Namespace) -> tuple[dict[str, list[Row]], list[str]]:
    """Return each section's rows, and the sections that failed, which do not stop the others."""
    tables: dict[str, list[Row]] = {}
    failures = []
    for bench, name in planned(options):
        start = perf_counter()
        try:
            rows = [
                replace(row, case=f"{row.corpus or bench.name}, {row.case}")
                for row in run_section(name, bench)
            ]
        except Exception:
            traceback.print_exc()
            failures.append(f"{bench.name}: {name}")
        else:
            tables.setdefault(name, []).extend(rows)
            print(f"({bench.name}: {name} took {perf_counter() - start:.0f} s)", file=sys.stderr)
    for name, rows in tables.items():
        if SECTIONS[name].has_mean:
            rows.append(mean_row(rows))
    return tables, failures


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    tables, failures = measure(options)
    print(LEGEND)
    for name, rows in tables.items():
        print(f"## {name}: {SECTIONS[name].summary}\n\n{format_rows(rows)}\n")
    print(environment())
    if options.json:
        figures = {name: [asdict(row) for row in rows] for name, rows in tables.items()}
        options.json.write_text(json.dumps(figures, indent=1, ensure_ascii=False), encoding="utf-8")
    if failures:
        print(f"These sections failed: {'; '.join(failures)}", file=sys.stderr)
        return 1
    if options.docs:
        blocks = {name: format_rows([row for row in rows if row.cells]) for name, rows in tables.items()}
        write_blocks(
            options.docs,
            {"environment": environment()} | {name: text for name, text in blocks.items() if text},
        )
        if "page" in tables and "tantivy" in options.engines:
            from .chart import draw

            draw(tables["page"], options.docs.with_name("speed.svg"))
    return 0
