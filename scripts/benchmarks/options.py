"""The command line of `scripts/benchmark`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from .corpora import CORPORA, corpus_file
from .debian_packages import CACHE
from .engines import ENGINES
from .sections import SECTIONS

DESCRIPTION = f"""\
Time tfidf-store beside tantivy, FTS5, PISA, bm25s and scikit-learn.

A CORPUS is a JSON Lines file of id and text, or one of {", ".join(CORPORA)}.
Without any, the first three run. Indexes are built once, and kept for later runs.
"""
USUAL_CORPORA = ["manuals", "dictionary", "million"]


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise ArgumentTypeError(f"no such file: {text}")
    return Path(text)


def corpus(text: str) -> Path:
    return corpus_file(text) if text in CORPORA else existing_file(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError(f"{text} is not positive")
    return int(text)


def sizes(text: str) -> list[int]:
    return sorted(set(map(positive, text.split(","))))


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        chosen = text.split(",")
        if unknown := [name for name in chosen if name not in known]:
            raise ArgumentTypeError(f"unknown: {', '.join(unknown)}; choose from {', '.join(known)}")
        return [name for name in known if name in chosen]

    return names


def parse_options(arguments: Sequence[str] | None) -> Namespace:
    sections = "\n".join(f"  {name:11} {section.summary}" for name, section in SECTIONS.items())
    usual = [name for name in SECTIONS if name != "wide"]
    parser = ArgumentParser(
        description=DESCRIPTION, epilog=f"sections:\n{sections}", formatter_class=RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpora", nargs="*", type=corpus, metavar="CORPUS")
    add("--queries", type=existing_file, required=True, metavar="FILE", help="one query a line")
    add("--only", type=some_of(SECTIONS), default=usual, metavar="SECTION,...", help="run these alone")
    add("--engines", type=some_of(ENGINES), default=list(ENGINES), help=f"of {','.join(ENGINES)}")
    add("--work", type=Path, default=CACHE / "indexes", metavar="DIR", help="for the indexes (%(default)s)")
    add("--rebuild", action="store_true", help="build our stores afresh, as a change to writing them needs")
    add("--json", type=Path, metavar="FILE", help="save every figure")
    add("--docs", type=existing_file, metavar="FILE.md", help="rewrite its tables, and speed.svg beside it")

    add = parser.add_argument_group("effort").add_argument
    add("--sample", type=positive, metavar="N", help="use this many queries of each set (all)")
    add("--passes", type=positive, default=3, metavar="N", help="take the best of this many (3)")
    add("--writes", type=positive, default=3000, metavar="N", help="writes of each kind (3000)")
    add("--single-adds", type=positive, default=20_000, metavar="N", help="most to grow a store by (20000)")
    add("--files", type=positive, default=50_000, metavar="N", help="files to sync (50000)")

    add = parser.add_argument_group("the wide section").add_argument
    add("--sizes", type=sizes, metavar="N,N", help="documents (default: a tenth of the corpus, and all)")
    add("--analyzer", type=json.loads, default={}, metavar="JSON", help='such as {"ngrams": 2}')
    add("--shape", choices=["plain", "identical", "huge"], default="plain", help="how to arrange the text")
    add("--calls", default="", metavar="REGEX", help="time only the calls whose names match")
    add("--patience", type=positive, default=60, metavar="SECONDS", help="give up on a call after (60)")
    options = parser.parse_args(arguments)
    options.corpora = options.corpora or [corpus_file(name) for name in USUAL_CORPORA]
    return options
