"""Search by meaning. LanceDB and fastembed are optional: `pip install lancedb fastembed`."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

import numkong
import numpy as np

from tfidf_store import Document, Store
from tfidf_store.meaning.model import DEFAULT_MODEL

from ..bench import Bench
from ..report import OURS, Row, compare, skipped
from ..stand_in import DIMENSIONS, stand_in
from ..timing import best_of, seconds, seconds_each
from ..workload import shuffled

PASSAGES = 200_000
PASSAGE_WORDS = 100
"""So that each text is one passage, which no model cuts short."""
QUERIES = 20
EMBEDDED = 300


def meaning(bench: Bench) -> Iterator[Row]:
    """The model is a stand-in that takes microseconds, so this times all but the query's embedding."""
    texts = passages(record.text for record in islice(cycle(bench.records), PASSAGES))
    with bench.scratch() as folder, Store(folder / "meaning.db") as store:
        store.embed(stand_in)
        store.add_many(Document(text, id=number) for number, text in enumerate(texts))
        vectors = np.random.default_rng(1).integers(-127, 128, (len(texts), DIMENSIONS), np.int8)
        searches: dict[str, Callable[[str], object]] = {
            OURS: lambda query: [(hit.id, hit.score) for hit in store.search(query, literal=True)],
            "bare scan": lambda _: numkong.cdist(vectors[:1], vectors, metric="dot"),
        }
        if find_spec("lancedb"):
            searches["LanceDB, exact"] = lancedb_search(folder, texts)
        for label, queries in bench.query_sets.items():
            typed = [query.typed for query in queries[:QUERIES]]
            trials = {name: partial(mean_seconds, search, typed) for name, search in searches.items()}
            times = best_of(trials, 1 + bench.options.passes)
            yield compare(f"{len(texts):,} passages, {label}", "ms", times)


def embed(bench: Bench) -> Iterator[Row]:
    if not find_spec("fastembed"):
        yield skipped("embed", "fastembed is not installed")
        return
    texts = list(dict.fromkeys(passages(record.text for record in shuffled(bench.records, EMBEDDED))))
    with bench.scratch() as folder, Store(folder / "embed.db") as store:
        store.add_many(texts)
        store.embed()  # It downloads the model, if need be.
        peer = fastembed_model()

        def ours() -> float:
            store.drop_model()
            return seconds(store.embed)

        trials = {OURS: ours, "fastembed": partial(seconds, lambda: list(peer.embed(texts)))}
        note = "ours also loads the model, and saves the vectors"
        yield compare(f"{len(texts)} passages", "s", best_of(trials, bench.options.passes), note)


def passages(texts: Iterator[str]) -> list[str]:
    return [" ".join(text.split(None, PASSAGE_WORDS)[:PASSAGE_WORDS]) for text in texts]


def mean_seconds(search: Callable[[str], object], queries: list[str]) -> float:
    return fmean(seconds_each(search, queries))


def lancedb_search(folder: Path, texts: list[str]) -> Callable[[str], object]:
    """Without a vector index its hybrid search is exact."""
    import lancedb
    import pyarrow
    from lancedb.index import FTS

    vectors = pyarrow.FixedSizeListArray.from_arrays(stand_in(texts).ravel(), DIMENSIONS)
    rows = pyarrow.table({"id": range(len(texts)), "text": texts, "vector": vectors})
    table = lancedb.connect(folder / "lancedb").create_table("passages", rows)
    table.create_index("text", config=FTS())

    def search(query: str) -> object:
        hybrid = table.search(query_type="hybrid").vector(stand_in([query])[0]).text(query)
        return hybrid.distance_type("cosine").limit(10).to_arrow()

    return search


def fastembed_model():
    """Give it the very files that we use."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from huggingface_hub import snapshot_download

    if DEFAULT_MODEL not in [each["model"] for each in TextEmbedding.list_supported_models()]:
        source = ModelSource(hf=DEFAULT_MODEL)
        TextEmbedding.add_custom_model(
            DEFAULT_MODEL, PoolingType.MEAN, True, source, DIMENSIONS, "onnx/model_quantized.onnx"
        )
    folder = snapshot_download(DEFAULT_MODEL, allow_patterns=["*.json", "onnx/model_quantized.onnx"])
    return TextEmbedding(DEFAULT_MODEL, specific_model_path=folder)
