"""The command line of `scripts/benchmark`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from .engines import ENGINES
from .sections import SECTIONS, USUAL

DESCRIPTION = """\
Time tfidf-store beside tantivy, FTS5, PISA, bm25s and scikit-learn, then judge it by its targets.
A target that names a corpus looks for a file of that name; scripts/corpora builds them.
"""


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise ArgumentTypeError(f"no such file: {text}")
    return Path(text)


def checkout(text: str) -> Path:
    if not Path(text, "tfidf_store", "__init__.py").is_file():
        raise ArgumentTypeError(f"no tfidf_store package in {text}")
    return Path(text).resolve()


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
    sections = "\n".join(
        f"  {name:11} {section.summary}{'' if section.usual else ' (only if named)'}"
        for name, section in SECTIONS.items()
    )
    parser = ArgumentParser(
        description=DESCRIPTION, epilog=f"sections:\n{sections}", formatter_class=RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpora", nargs="+", type=existing_file, metavar="CORPUS", help="JSON Lines of id and text")
    add("--queries", type=existing_file, required=True, metavar="FILE", help="one query a line")
    add("--phrases", type=existing_file, metavar="FILE", help="phrase queries (default: --queries)")
    add("--all-words", type=existing_file, metavar="FILE", help="all-words queries (default: --queries)")
    add("--only", type=some_of(SECTIONS), default=USUAL, metavar="SECTION,...", help="run these alone")
    add("--also", type=some_of(SECTIONS), default=[], metavar="SECTION,...", help="run these too")
    add("--engines", type=some_of(ENGINES), default=list(ENGINES), help=f"of {','.join(ENGINES)}")
    add("--all-peers", action="store_true", help="add the slow peers where no target names them")
    add("--release", type=checkout, metavar="DIR", help="a checkout of release 0.1.0, to compare with")
    add("--larger", type=existing_file, metavar="CORPUS", help="for scale: five times the last corpus")
    add("--json", type=Path, metavar="FILE", help="save every figure")
    add("--docs", type=existing_file, metavar="FILE.md", help="rewrite its tables, and speed.svg beside it")
    add("--work", type=Path, metavar="DIR", help="build here, and keep the peers' indexes for the next run")
    add("--keep-store", action="store_true", help="reuse our stores in --work too")

    add = parser.add_argument_group("effort").add_argument
    add("--passes", type=positive, default=3, metavar="N", help="take the best of this many (3)")
    add("--writes", type=positive, default=3000, metavar="N", help="writes of each kind (3000)")
    add("--single-adds", type=positive, default=20_000, metavar="N", help="most to grow a store by (20000)")
    add("--files", type=positive, default=50_000, metavar="N", help="files to sync (50000)")

    add = parser.add_argument_group("the wide and every-call sections").add_argument
    add("--sizes", type=sizes, metavar="N,N", help="documents (default: a tenth of the corpus, and all)")
    add("--analyzer", type=json.loads, default={}, metavar="JSON", help='such as {"ngrams": 2}')
    add("--shape", choices=["plain", "identical", "huge"], default="plain", help="how to arrange the text")
    add("--calls", default="", metavar="REGEX", help="time only the calls whose names match")
    add("--patience", type=positive, default=60, metavar="SECONDS", help="give up on a call after (60)")
    options = parser.parse_args(arguments)
    options.sections = [name for name in SECTIONS if name in options.only + options.also]
    return options
