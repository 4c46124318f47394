"""`scripts/evaluate`: how good the rankings are, on collections with relevance judgments."""

import csv
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import ir_measures

from .engines import ENGINES, engine_class
from .options import some_of
from .report import markdown
from .results import OURS
from .workload import Record, make_query, read_records

DESCRIPTION = """\
Print nDCG@10 and MAP for tfidf-store and its peers, each with its English stemming and stop words.
A FOLDER is in BEIR's layout: corpus.jsonl[.gz], queries.jsonl, and qrels.tsv or qrels/test.tsv.
"""
DEPTH = 1000
MEASURES = {"nDCG@10": ir_measures.nDCG @ 10, "MAP": ir_measures.AP}

Run = dict[str, dict[str, float]]
"""For each query's id, the score of each document's id."""


@dataclass(frozen=True)
class Collection:
    name: str
    records: list[Record]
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
    records = read_records(first_existing(folder, "corpus.jsonl", "corpus.jsonl.gz"))
    judged = {query.id: query.text for query in queries if query.id in judgments}
    return Collection(folder.resolve().name, records, judged, judgments)


def our_runs(collection: Collection, folder: Path) -> Iterator[tuple[str, Run]]:
    from .engines.ours import Ours

    engine = Ours(folder, english=True)
    engine.load(collection.records)
    with engine:
        for ranking, expand in (("tfidf", False), ("bm25", False), ("tfidf", True), ("bm25", True)):
            run = {}
            for query_id, text in collection.queries.items():
                hits = engine.store.search(text, limit=DEPTH, ranking=ranking, literal=True, expand=expand)
                run[query_id] = {hit.id: hit.score for hit in hits}
            yield f"{OURS}, {ranking}{' with expand' if expand else ''}", run


def peer_run(name: str, collection: Collection, folder: Path) -> Run:
    engine = engine_class(name)(folder, english=True)
    engine.load(collection.records)
    queries = {query_id: make_query(text) for query_id, text in collection.queries.items()}
    with engine:
        return {
            query_id: dict(engine.search(query, DEPTH)) for query_id, query in queries.items() if query.words
        }


def runs(collection: Collection, engines: Sequence[str]) -> Iterator[tuple[str, Run]]:
    for name in engines:
        with tempfile.TemporaryDirectory() as folder:
            if name == OURS:
                yield from our_runs(collection, Path(folder))
            else:
                yield name, peer_run(name, collection, Path(folder))


def score(run: Run, judgments: Mapping[str, Mapping[str, int]]) -> dict[str, float]:
    """Average each measure over all the judged queries, so that a query with no hits counts as 0."""
    totals = dict.fromkeys(MEASURES.values(), 0.0)
    for result in ir_measures.iter_calc(list(totals), judgments, run):
        totals[result.measure] += result.value
    return {name: totals[measure] / len(judgments) for name, measure in MEASURES.items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description=DESCRIPTION)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--engines", type=some_of(ENGINES), default=list(ENGINES), help=f"of {','.join(ENGINES)}"
    )
    options = parser.parse_args(arguments)
    try:
        collections = [read_collection(folder) for folder in options.folders]
    except FileNotFoundError as error:
        parser.error(str(error))

    scores: dict[str, list[dict[str, float]]] = {}
    for collection in collections:
        for system, run in runs(collection, options.engines):
            scores.setdefault(system, []).append(score(run, collection.judgments))

    for measure in MEASURES:
        body = []
        for system, by_collection in scores.items():
            figures = [each[measure] for each in by_collection]
            body.append([system, *(f"{figure:.4f}" for figure in (*figures, fmean(figures)))])
        print(markdown([measure, *(collection.name for collection in collections), "mean"], body), end="\n\n")
