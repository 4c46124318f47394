"""`scripts/benchmark`: run the sections on each corpus, then judge the targets."""

import json
import sys
import tempfile
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from time import perf_counter

from .bench import Bench
from .docs import section_blocks, write_blocks
from .options import parse_options
from .report import environment, format_table, markdown
from .results import Table
from .sections import SECTIONS, USUAL
from .targets import judge

LEGEND = """\
In brackets is a figure divided by ours, so above 1× we are ahead; in `wide` it is the growth from the
smallest size. With n=, a slow peer answered a sample of the queries, and the ratio is on that sample.
"""


def planned(options: Namespace, work: Path) -> Iterator[tuple[Bench, str]]:
    for position, corpus in enumerate(options.corpora):
        bench = Bench(corpus, work, options)
        for name in options.sections:
            section = SECTIONS[name]
            is_due = section.per_corpus or position == len(options.corpora) - 1
            if is_due and set(section.needs) <= set(options.engines):
                yield bench, name


def run_sections(options: Namespace, work: Path) -> tuple[list[Table], list[str]]:
    """Print and return the tables. A section that fails is named, and does not cost the rest of the run."""
    tables, failures = [], []
    for bench, name in planned(options, work):
        start = perf_counter()
        try:
            table = Table(name, bench.name, list(SECTIONS[name].run(bench)))
        except Exception:
            traceback.print_exc()
            failures.append(f"{bench.name}: {name}")
            continue
        if table.rows:
            tables.append(table)
            print(format_table(table), flush=True)
        print(f"({bench.name}: {name} took {perf_counter() - start:.0f} s)\n", file=sys.stderr)
    return tables, failures


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_options(arguments)
    print(LEGEND)
    with tempfile.TemporaryDirectory() as temporary:
        tables, failures = run_sections(options, options.work or Path(temporary))

    verdicts, setting = judge(tables), environment()
    measured = [verdict for verdict in verdicts if verdict.measured]
    print(f"## Targets: {len(measured)} of {len(verdicts)} measured, on the corpora above\n")
    print(markdown(["what", "target", "measured", "", "worst"], measured), end="\n\n")
    if options.sections == USUAL and (rest := [each.what for each in verdicts if not each.measured]):
        print(f"Not measured: {'; '.join(rest)}\n")
    versions = "; ".join(f"{name} {value}" for name, value in setting.items())
    print(versions)
    if options.json:
        everything = {
            "environment": setting,
            "tables": [asdict(table) for table in tables],
            "targets": [verdict._asdict() for verdict in verdicts],
        }
        options.json.write_text(json.dumps(everything, indent=1, ensure_ascii=False), encoding="utf-8")
    if failures:
        print(f"These sections failed: {'; '.join(failures)}", file=sys.stderr)
    elif options.docs:
        from .chart import draw

        write_blocks(options.docs, {"environment": f"Measured with: {versions}.", **section_blocks(tables)})
        draw(tables, options.docs.with_name("speed.svg"))
    return 1 if failures else 0
