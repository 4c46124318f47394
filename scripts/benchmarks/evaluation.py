"""`scripts/evaluate`: how good the rankings are, on collections with relevance judgments."""

import csv
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import ir_measures

from tfidf_store import Analyzer, Document, Store

from .docs import write_blocks
from .engines import DURABLE, ENGINES, engine_class
from .options import existing_file, some_of
from .report import markdown, number
from .results import OURS
from .timing import seconds_each
from .workload import Record, make_query, query_sets, read_json_lines, read_queries, read_records

DESCRIPTION = """\
Print nDCG@10 and MAP for tfidf-store's rankings, and for its peers with English stemming and stop words
(FTS5 has no stop words).

A FOLDER is a collection in BEIR's layout: corpus.jsonl[.gz], queries.jsonl, and qrels.tsv or
qrels/test.tsv. Collections in one parent folder share a table and a mean. scripts/known-items builds two.
"""
EXPANDED = Analyzer(language="english", title_weight=2)
SETTINGS = {
    "no stemming": (Analyzer(), ["default", "tfidf", "bm25"], False),
    "English": (Analyzer(language="english"), ["default", "tfidf", "bm25"], False),
    "English, title_weight=2": (EXPANDED, ["bm25"], False),
    "English, title_weight=2, expand": (EXPANDED, ["default", "bm25"], True),
}
"""An analyzer, the rankings to try with it, and whether to expand the queries."""
TIMED_QUERIES = 300
DEPTH = 1000
MEASURES = {"nDCG@10": ir_measures.nDCG @ 10, "MAP": ir_measures.AP}

Run = dict[str, dict[str, float]]
"""For each query's id, the score of each document's id."""


@dataclass(frozen=True)
class Collection:
    name: str
    documents: list[Document]
    records: list[Record]
    """The documents for the peers, with each title at the start of its text."""
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]


def first_existing(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"{folder} has no {' or '.join(names)}")


def read_collection(folder: Path) -> Collection:
    judgments: dict[str, dict[str, int]] = {}
    with first_existing(folder, "qrels.tsv", "qrels/test.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            judgments.setdefault(row["query-id"], {})[row["corpus-id"]] = int(row["score"])
    queries = read_records(first_existing(folder, "queries.jsonl"))
    corpus = first_existing(folder, "corpus.jsonl", "corpus.jsonl.gz")
    documents = [
        Document(fields["text"], id=str(fields["_id"]), title=fields.get("title") or None)
        for fields in read_json_lines(corpus)
    ]
    judged = {query.id: query.text for query in queries if query.id in judgments}
    return Collection(folder.resolve().name, documents, read_records(corpus), judged, judgments)


def our_runs(collection: Collection) -> Iterator[tuple[str, Run]]:
    for setting, (analyzer, rankings, expand) in SETTINGS.items():
        with Store(":memory:", analyzer=analyzer) as store:
            store.add_many(collection.documents)
            search = partial(store.search, limit=DEPTH, literal=True, expand=expand)
            for name in rankings:
                ranking = None if name == "default" else name
                run = {
                    query_id: {hit.id: hit.score for hit in search(text, ranking=ranking)}
                    for query_id, text in collection.queries.items()
                }
                yield f"{OURS}, {name}, {setting}", run


def peer_run(name: str, collection: Collection, folder: Path) -> Run:
    engine = engine_class(name)(folder, english=True)
    engine.load(collection.records)
    queries = {query_id: make_query(text) for query_id, text in collection.queries.items()}
    if name not in DURABLE:
        # These have no query syntax, and must cut a query into words as they cut the documents.
        queries = {key: query._replace(text=collection.queries[key]) for key, query in queries.items()}
    with engine:
        return {
            query_id: dict(engine.search(query, DEPTH)) for query_id, query in queries.items() if query.words
        }


def runs(collection: Collection, engines: Sequence[str]) -> Iterator[tuple[str, Run]]:
    for name in engines:
        if name == OURS:
            yield from our_runs(collection)
        else:
            with tempfile.TemporaryDirectory() as folder:
                yield f"{name}, English", peer_run(name, collection, Path(folder))


def score(run: Run, judgments: Mapping[str, Mapping[str, int]]) -> dict[str, float]:
    """Average each measure over all the judged queries, so that a query with no hits counts as 0."""
    totals = dict.fromkeys(MEASURES.values(), 0.0)
    for result in ir_measures.iter_calc(list(totals), judgments, run):
        totals[result.measure] += result.value
    return {name: totals[measure] / len(judgments) for name, measure in MEASURES.items()}


def score_table(collections: Sequence[Collection], engines: Sequence[str]) -> str:
    scores: dict[str, list[dict[str, float]]] = {}
    for collection in collections:
        for system, run in runs(collection, engines):
            scores.setdefault(system, []).append(score(run, collection.judgments))
    body = []
    for system, each in scores.items():
        means = [fmean(one[measure] for one in each) for measure in MEASURES]
        body.append([system, *(f"{figure:.3f}" for figure in (*(one["nDCG@10"] for one in each), *means))])
    header = ["nDCG@10", *(collection.name for collection in collections), "mean", "mean MAP"]
    return markdown(header, body)


def expand_times(corpus: Path, query_file: Path | None) -> str:
    """Return a table of the mean time of a warm top-10 search, with and without `expand`."""
    records = read_records(corpus)
    web = read_queries(query_file) if query_file else []
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "store.db"), analyzer=EXPANDED) as store:
        store.add_many(Document(record.text, id=record.id) for record in records)

        def milliseconds(texts: list[str], expand: bool) -> str:
            search = partial(store.search, ranking="bm25", literal=True, expand=expand)
            return number(1000 * min(fmean(seconds_each(search, texts)) for _ in range(2)))

        body = [
            [label, *(milliseconds([query.text for query in queries], expand) for expand in (False, True))]
            for label, queries in query_sets(records, web, TIMED_QUERIES).items()
        ]
    return markdown([f"{corpus.name.partition('.')[0]}: ms a query", "English BM25", "with expand"], body)


def parse_options(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(description=DESCRIPTION, formatter_class=RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    usual = [name for name in ENGINES if name != "pisa"]
    add("--engines", type=some_of(ENGINES), default=usual, help=f"of {','.join(ENGINES)}; pisa only if named")
    add("--time-on", type=existing_file, metavar="CORPUS", help="also time expand on this JSON Lines corpus")
    add("--queries", type=existing_file, metavar="FILE", help="more queries to time, one a line")
    add("--docs", type=existing_file, metavar="FILE.md", help="rewrite its tables of relevance")
    options = parser.parse_args(arguments)
    options.groups = {}
    try:
        for folder in options.folders:
            options.groups.setdefault(folder.resolve().parent, []).append(read_collection(folder))
    except FileNotFoundError as error:
        parser.error(str(error))
    return options


def tables(options: Namespace) -> Iterator[str]:
    for collections in options.groups.values():
        yield score_table(collections, options.engines)
    if options.time_on:
        yield expand_times(options.time_on, options.queries)


def main(arguments: Sequence[str] | None = None) -> None:
    options, printed = parse_options(arguments), []
    for table in tables(options):
        print(table, end="\n\n", flush=True)
        printed.append(table)
    if options.docs:
        write_blocks(options.docs, {"relevance": "\n\n".join(printed)})
