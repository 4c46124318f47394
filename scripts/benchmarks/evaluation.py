"""`scripts/evaluate`: whether a search finds the right document, and the right place in it."""

import csv
import random
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import ir_measures

from tfidf_store import Analyzer, Document, Hit, Store

from . import manuals
from .debian_packages import unpack
from .engines import DURABLE, ENGINES, engine_class
from .options import existing_file, positive, some_of
from .report import OURS, markdown, write_blocks
from .workload import Record, make_query, read_json_lines, read_records

DESCRIPTION = """\
Print how well tfidf-store's rankings do. A PART is a folder in BEIR's layout (corpus.jsonl[.gz],
queries.jsonl, and qrels.tsv or qrels/test.tsv), or one of these, which add Debian's files with add_files:

  python      nDCG@10 of the entries of the index of Python's manual (python3.11-doc)
  postgres    the same for PostgreSQL's (postgresql-doc-15)
  settings    the share of PostgreSQL's settings whose name's first snippet is the definition
  bookmarks   the share of PDF bookmarks whose title's first hit has the right file and page (r-doc-pdf)

The packages are unpacked once, in ~/.cache/tfidf-corpora.
"""
SEED = 1
TOP = 10
NAVIGATION_PAGES = ["genindex*", "bookindex.html", "contents.html", "py-modindex.html", "_*/"]

Judgments = Mapping[str, Mapping[str, int]]
"""For each query, the grade of each relevant document's id."""
Search = Callable[[str], Iterable[tuple[str, float]]]
Figure = tuple[str, str, float]
"""A table's row and column, and the figure there."""


def ndcg(search: Search, judgments: Judgments) -> float:
    """Average over all the judged queries, so that a query with no hits counts as 0."""
    # The measure would reorder equal scores by id, so it is given the ranks.
    run = {query: {id: -float(rank) for rank, (id, _) in enumerate(search(query))} for query in judgments}
    results = ir_measures.iter_calc([ir_measures.nDCG @ TOP], judgments, run)
    return sum(result.value for result in results) / len(judgments)


@dataclass
class Evaluation:
    options: Namespace
    scratch: Path

    def python(self) -> Iterator[Figure]:
        folder = unpack("python3.11-doc") / "share/doc/python3.11/html"
        return self.known_items("python", folder, manuals.sphinx_index(folder))

    def postgres(self) -> Iterator[Figure]:
        return self.known_items("postgres", postgres_manual(), manuals.docbook_index(postgres_manual()))

    def settings(self) -> Iterator[Figure]:
        return self.definitions(postgres_manual())

    def bookmarks(self) -> Iterator[Figure]:
        folder = unpack("r-doc-pdf") / "share/R/doc/manual"  # Its fullrefman.pdf is a copy of refman.pdf.
        guides, reference = sorted(folder.glob("R-*.pdf")), folder / "refman.pdf"
        return self.pages(
            {"bookmarks": [*guides, reference], "of guides": guides, "of reference": [reference]}
        )

    def known_items(self, name: str, folder: Path, answers: Mapping[str, set[Path]]) -> Iterator[Figure]:
        with self.manual(folder) as store:
            judgments = {
                query: dict.fromkeys(map(store.file_id, answers[query]), 1) for query in self.sample(answers)
            }
            yield from self.ndcg_of_all(name, store, judgments)

    def definitions(self, folder: Path) -> Iterator[Figure]:
        settings = manuals.postgres_settings(folder)

        def is_right(name: str, hit: Hit) -> bool:
            page, opening = settings[name]
            return hit.id == store.file_id(page) and opening in hit.snippet

        with self.manual(folder) as store:
            yield from self.share_right("settings", store, self.sample(settings), is_right)

    def pages(self, columns: Mapping[str, Sequence[Path]]) -> Iterator[Figure]:
        """Search all the files, in each column for the titles of some of them."""
        files = sorted({file for each in columns.values() for file in each})
        places = manuals.bookmarks(files)

        def is_right(title: str, hit: Hit) -> bool:
            return any((hit.id, hit.page) == (store.file_id(file), page) for file, page in places[title])

        with self.store("pdfs") as store:
            store.add_files(*files)
            for column, chosen in columns.items():
                yield from self.share_right(column, store, self.sample(manuals.bookmarks(chosen)), is_right)

    def collection(self, folder: Path) -> Iterator[Figure]:
        queries = {query.id: query.text for query in read_records(first_existing(folder, "queries.jsonl"))}
        judgments: dict[str, dict[str, int]] = {}
        with first_existing(folder, "qrels.tsv", "qrels/test.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                judgments.setdefault(queries[row["query-id"]], {})[row["corpus-id"]] = int(row["score"])
        corpus = read_json_lines(first_existing(folder, "corpus.jsonl", "corpus.jsonl.gz"))
        with self.store(folder.resolve().name) as store:
            store.add_many(
                Document(each["text"], id=str(each["_id"]), title=each.get("title") or None)
                for each in corpus
            )
            yield from self.ndcg_of_all(folder.resolve().name, store, judgments)

    def ndcg_of_all(self, column: str, store: Store, judgments: Judgments) -> Iterator[Figure]:
        for row, search in self.searches(store):
            yield (
                row,
                column,
                ndcg(lambda query, search=search: [(h.id, h.score) for h in search(query)], judgments),
            )
        for name in self.options.peers:
            with english_peer(name, store.documents()) as search:
                yield f"{name}, English", column, ndcg(search, judgments)

    def share_right(
        self, column: str, store: Store, queries: Sequence[str], is_right: Callable[[str, Hit], bool]
    ) -> Iterator[Figure]:
        for row, search in self.searches(store):
            yield (
                row,
                column,
                fmean(any(is_right(query, hit) for hit in search(query)[:1]) for query in queries),
            )

    def searches(self, store: Store) -> Iterator[tuple[str, Callable[[str], Sequence[Hit]]]]:
        """A row is a ranking's name, perhaps with "+meaning" and "+expand". Queries have no operators."""
        for row in self.options.rankings:
            name, *extras = row.split("+")
            options = {"ranking": None if name == "default" else name, "expand": "expand" in extras}
            if "meaning" in extras:
                store.embed()
            else:
                options["meaning"] = 0
            yield f"{OURS}, {row}", partial(store.search, limit=TOP, literal=True, **options)

    def sample(self, queries: Iterable[str]) -> list[str]:
        listed = sorted(queries)
        return random.Random(SEED).sample(listed, min(self.options.sample, len(listed)))

    def store(self, name: str) -> Store:
        return Store((self.options.work or self.scratch) / f"{name}.db", analyzer=self.options.analyzer)

    @contextmanager
    def manual(self, folder: Path) -> Iterator[Store]:
        with self.store(folder.parent.name) as store:
            store.add_files(folder, include=["*.html"], exclude=NAVIGATION_PAGES)
            yield store


PARTS = {"python": "manuals", "postgres": "manuals", "settings": "places", "bookmarks": "places"}
"""The table that each is in. Folders are in "collections"."""
CORNERS = {"manuals": "nDCG@10", "collections": "nDCG@10", "places": "share right"}


def postgres_manual() -> Path:
    return unpack("postgresql-doc-15") / "share/doc/postgresql-doc-15/html"


def first_existing(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise SystemExit(f"{folder} has no {' or '.join(names)}")


@contextmanager
def english_peer(name: str, documents: Iterable[Document]) -> Iterator[Search]:
    """Give a peer's search, with its own stemming and stop words. A title goes at the start of its text."""

    def search(text: str) -> Iterable[tuple[str, float]]:
        query = make_query(text)
        # The others have no query syntax, and must cut a query into words as they cut the documents.
        return (
            engine.search(query if name in DURABLE else query._replace(text=text), TOP) if query.words else []
        )

    with tempfile.TemporaryDirectory() as folder:
        engine = engine_class(name)(Path(folder), english=True)
        engine.load(
            [Record(n, each.id, f"{each.title or ''} {each.text}") for n, each in enumerate(documents)]
        )
        with engine:
            yield search


def format_table(name: str, figures: Iterable[Figure]) -> str:
    rows: dict[str, dict[str, float]] = {}
    for row, column, figure in figures:
        rows.setdefault(row, {})[column] = figure
    if name == "collections":
        rows = {row: cells | {"mean": fmean(cells.values())} for row, cells in rows.items()}
    body = [[row, *(f"{figure:.3f}" for figure in cells.values())] for row, cells in rows.items()]
    return markdown([CORNERS[name], *next(iter(rows.values()))], body)


def parse_options(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(description=DESCRIPTION, formatter_class=RawDescriptionHelpFormatter)
    peers = [name for name in ENGINES if name != OURS]
    add = parser.add_argument
    add("parts", nargs="+", metavar="PART")
    add(
        "--rankings",
        type=lambda text: text.split(","),
        default=["default"],
        help="such as default,bm25+expand,default+meaning",
    )
    add(
        "--language",
        dest="analyzer",
        type=lambda name: Analyzer(language=name),
        metavar="NAME",
        help="of our stores",
    )
    add("--peers", type=some_of(peers), default=[], help=f"of {','.join(peers)}")
    add("--sample", type=positive, default=600, metavar="N", help="the most queries for a manual (600)")
    add("--work", type=Path, metavar="DIR", help="keep the stores here, and reuse them")
    add("--docs", type=existing_file, metavar="FILE.md", help="rewrite its tables")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_options(arguments)
    if options.work:
        options.work.mkdir(parents=True, exist_ok=True)
    figures: dict[str, list[Figure]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        evaluation = Evaluation(options, Path(scratch))
        for part in options.parts:
            found = getattr(evaluation, part)() if part in PARTS else evaluation.collection(Path(part))
            figures.setdefault(PARTS.get(part, "collections"), []).extend(found)
    tables = {name: format_table(name, each) for name, each in figures.items()}
    print("\n\n".join(tables.values()))
    if options.docs:
        write_blocks(options.docs, tables)
