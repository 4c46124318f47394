"""The vector-space features, against doing the same with scikit-learn and SciPy."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from tfidf_store import Store
from tfidf_store.integrations.sklearn import TfidfStoreVectorizer

from ..bench import Bench
from ..children import cost_of
from ..engines.ours import store_path
from ..engines.scikit_learn import ScikitLearn
from ..report import OURS, Row, compare, skipped
from ..timing import best_of, seconds, seconds_each
from ..workload import SEED, Record, shuffled

PEER = "scikit-learn"
MOST_DOCUMENTS = 200_000
SIMILAR_DOCUMENTS = 100
THRESHOLD = 0.9
BLOCK_ROWS = 200
SAMPLED_BLOCKS = 8

DUPLICATE_FINDER = """
import sys
from tfidf_store import Store
with Store(sys.argv[1]) as store:
    store.duplicates(float(sys.argv[2]))
"""


def vectors(bench: Bench) -> Iterator[Row]:
    if len(bench.records) > MOST_DOCUMENTS:
        yield skipped("all", f"scikit-learn would take minutes on over {MOST_DOCUMENTS:,} documents")
        return
    yield vectorizer(bench)
    path = store_path(bench.index(OURS))
    with ScikitLearn(bench.index(PEER)) as peer:
        yield similar(bench, path, peer)
        trials = {OURS: partial(seconds, matrix, path), PEER: partial(seconds, peer.fit, bench.records)}
        yield compare("matrix", "s", best_of(trials, bench.options.passes), "a new Store against a refit")
        yield from duplicates(path, peer)


def vectorizer(bench: Bench) -> Row:
    texts = [record.text for record in bench.records]
    trials = {
        OURS: lambda: seconds(TfidfStoreVectorizer().fit_transform, texts),
        PEER: lambda: seconds(TfidfVectorizer().fit_transform, texts),
    }
    return compare("fit_transform", "s", best_of(trials, bench.options.passes))


def similar(bench: Bench, path: Path, peer: ScikitLearn) -> Row:
    records = shuffled(bench.records, SIMILAR_DOCUMENTS)

    def ours(record: Record) -> list[tuple[str, float]]:
        return [(hit.id, hit.score) for hit in store.similar(record.id)]

    with Store(path) as store:
        trials = {
            OURS: lambda: fmean(seconds_each(ours, records)),
            PEER: lambda: fmean(seconds_each(peer.similar, records)),
        }
        return compare("similar", "ms", best_of(trials, bench.options.passes))


def matrix(path: Path) -> None:
    with Store(path) as store:
        store.matrix()


def duplicates(path: Path, peer: ScikitLearn) -> Iterator[Row]:
    cost = cost_of("-c", DUPLICATE_FINDER, path, str(THRESHOLD))
    starts = range(0, peer.by_document.shape[0], BLOCK_ROWS)
    sample = random.Random(SEED).sample(starts, min(SAMPLED_BLOCKS, len(starts)))
    blockwise = fmean(seconds_each(partial(block_pairs, peer), sample)) * len(starts) / 2
    note = (
        f"our whole process, against {len(sample)} of {len(starts)} blocks of a SciPy product, "
        "scaled to the half of the pairs that symmetry leaves"
    )
    yield compare("duplicates", "s", {OURS: cost.seconds, PEER: blockwise}, note)
    yield compare("peak memory of duplicates", "MB", {OURS: cost.peak_bytes})


def block_pairs(peer: ScikitLearn, start: int) -> int:
    cosines = peer.by_document[start : start + BLOCK_ROWS] @ peer.by_token
    return int(np.count_nonzero(cosines.data >= THRESHOLD))
