"""PISA, through pyterrier-pisa: a static BM25 index, queried in batches, that returns no text."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
from pyterrier_pisa import PisaIndex

from ..workload import Query, Record
from .base import TOP, Engine, Hits

ALGORITHMS = ("block_max_wand", "block_max_maxscore", "maxscore")


@contextmanager
def silenced() -> Iterator[None]:
    """PISA logs from C++, straight to the process's output."""
    sys.stdout.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with open(os.devnull, "wb") as nowhere:
        for descriptor in saved:
            os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def query_frame(queries: Sequence[Query]) -> pd.DataFrame:
    return pd.DataFrame({"qid": map(str, range(len(queries))), "query": [query.text for query in queries]})


class Pisa(Engine):
    def _index(self) -> PisaIndex:
        stemmer, stops = ("porter2", "terrier") if self.english else ("none", "none")
        return PisaIndex(str(self.folder), text_field="text", stemmer=stemmer, stops=stops, overwrite=True)

    def load(self, records: Sequence[Record]) -> None:
        # Its indexer reads a document a line.
        documents = ({"docno": record.id, "text": " ".join(record.text.split())} for record in records)
        with silenced():
            self._index().index(documents)
        # The first opening compresses the postings and measures their block maxima.
        with self:
            pass

    def open(self) -> None:
        with silenced():
            self.retrievers = {
                algorithm: self._index().bm25(k1=1.2, b=0.75, num_results=TOP, query_algorithm=algorithm)
                for algorithm in ALGORITHMS
            }

    def search(self, query: Query, limit: int = TOP) -> Hits:
        retriever = self.retrievers["maxscore"]
        retriever.num_results = limit
        found = retriever(query_frame([query]))
        return list(zip(found["docno"], found["score"], strict=True))

    def close(self) -> None:
        del self.retrievers
