"""Matching a list against a store, beside sparse_dot_topn on the same vectors and as many threads."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sparse_dot_topn import sp_matmul_topn

from tfidf_store import Analyzer, Store

from ..bench import Bench
from ..engines.ours import store_path
from ..report import OURS, Row, compare
from ..timing import best_of, seconds
from ..workload import shuffled

PEER = "sparse_dot_topn"
TOP = 5
QUERIES_TIMES_DOCUMENTS = 1_000_000_000
"""The sample of queries shrinks as the store grows, so that the peer takes about as long on each."""
FEWEST_DOCUMENTS = 10_000
NOTE = (
    "ours from a new Store to loaded hits; the peer's product alone, in single precision, "
    "with both matrices made beforehand"
)


def lists(bench: Bench) -> Iterator[Row]:
    if bench.corpus == bench.options.corpora[0]:
        yield package_names(bench)
    if len(bench.records) >= FEWEST_DOCUMENTS:
        yield race(bench, "documents", store_path(bench.index(OURS)), [each.text for each in bench.records])


def package_names(bench: Bench) -> Row:
    names = sorted(subprocess.check_output(["apt-cache", "pkgnames"], text=True).split())
    with bench.scratch() as folder:
        with Store(folder / "names.db", analyzer=Analyzer(chars=3)) as store:
            store.add_many(names)
        return replace(race(bench, "names", folder / "names.db", names), corpus="Debian's packages")


def race(bench: Bench, noun: str, path: Path, texts: list[str]) -> Row:
    queries = shuffled(texts, bench.options.sample or QUERIES_TIMES_DOCUMENTS // len(texts))
    with Store(path) as store:
        matrix = store.matrix()
    asked, by_token = matrix.transform(queries).astype(np.float32), matrix.values.T.tocsr().astype(np.float32)
    answers = {}

    def ours() -> None:
        with Store(path) as store:
            answers[OURS] = store.similar_many(queries, limit=TOP)

    def peer() -> None:
        threads = len(os.sched_getaffinity(0))
        answers[PEER] = sp_matmul_topn(asked, by_token, top_n=TOP, sort=True, n_threads=threads)

    times = best_of({OURS: lambda: seconds(ours), PEER: lambda: seconds(peer)}, bench.options.passes)
    scores = [hit.score for hits in answers[OURS] for hit in hits]
    np.testing.assert_allclose(scores, answers[PEER].data, atol=1e-4)
    return compare(f"{len(queries):,} of {len(texts):,} {noun}", "s", times, NOTE)
