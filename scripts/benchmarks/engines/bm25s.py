"""bm25s: static and in memory, saved without the text."""

from collections.abc import Sequence
from typing import Any

import bm25s
import numpy as np
import Stemmer

from ..workload import WORD, Query, Record
from .base import TOP, Engine, Hits


class Bm25s(Engine):
    def _tokenize(self, texts: list[str], *, return_ids: bool) -> Any:
        options = (
            {"stopwords": "en", "stemmer": Stemmer.Stemmer("english")}
            if self.english
            else {"stopwords": None, "token_pattern": WORD.pattern}
        )
        return bm25s.tokenize(texts, return_ids=return_ids, show_progress=False, **options)

    def load(self, records: Sequence[Record]) -> None:
        # With SciPy building the matrix, the load does not pay for numba's compiler.
        index = bm25s.BM25(csc_backend="scipy", auto_compile=False)
        index.index(self._tokenize([record.text for record in records], return_ids=True), show_progress=False)
        index.save(self.folder, show_progress=False)
        np.save(self.folder / "ids.npy", np.array([record.id for record in records], dtype=object))

    def open(self) -> None:
        # Scores are the same on both backends, so judging them need not wait for the compiler.
        backend = "numpy" if self.english else "numba"
        self._index = bm25s.BM25.load(self.folder, override_params={"backend": backend})
        self._ids = np.load(self.folder / "ids.npy", allow_pickle=True)

    def search(self, query: Query, limit: int = TOP) -> Hits:
        tokens = self._tokenize([query.text], return_ids=False)[0] if self.english else query.words
        if not tokens:
            return []
        k = min(limit, len(self._ids))
        ids, scores = self._index.retrieve([tokens], corpus=self._ids, k=k, show_progress=False)
        return [hit for hit in zip(ids[0].tolist(), scores[0].tolist(), strict=True) if hit[1] > 0]

    def close(self) -> None:
        del self._index, self._ids
