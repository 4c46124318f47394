"""scikit-learn's TfidfVectorizer and a sparse product: static and in memory, saved without the text."""

import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from ..workload import WORD, Query, Record, words_of
from .base import TOP, Engine, Hits

STEMMER = Stemmer.Stemmer("english")


def english_stems(text: str) -> list[str]:
    stems: list[str] = STEMMER.stemWords([word for word in words_of(text) if word not in ENGLISH_STOP_WORDS])
    return stems


class ScikitLearn(Engine):
    slow = True

    def fit(self, records: Sequence[Record]) -> tuple[TfidfVectorizer, Any]:
        """Return a vectorizer with the formula of our cosine, and the records' unit vectors."""
        tokens = {"analyzer": english_stems} if self.english else {"token_pattern": WORD.pattern}
        vectorizer = TfidfVectorizer(sublinear_tf=True, **tokens)
        return vectorizer, vectorizer.fit_transform(record.text for record in records)

    def load(self, records: Sequence[Record]) -> None:
        with (self.folder / "model.pickle").open("wb") as file:
            pickle.dump((*self.fit(records), [record.id for record in records]), file)

    def open(self) -> None:
        with (self.folder / "model.pickle").open("rb") as file:
            self._vectorizer, self.by_document, self._ids = pickle.load(file)
        # With a row for each token, a product reads only the query's postings.
        self.by_token = self.by_document.T.tocsr()

    def search(self, query: Query, limit: int = TOP) -> Hits:
        return self._nearest(self._vectorizer.transform([query.text]), limit)

    def similar(self, record: Record) -> Hits:
        hits = self._nearest(self.by_document[record.number], TOP + 1)
        return [hit for hit in hits if hit[0] != record.id][:TOP]

    def _nearest(self, vector: Any, limit: int) -> Hits:
        product = vector @ self.by_token
        scores = product.data
        best = np.argpartition(scores, -limit)[-limit:] if len(scores) > limit else np.arange(len(scores))
        return [(self._ids[product.indices[i]], float(scores[i])) for i in best[np.argsort(-scores[best])]]

    def close(self) -> None:
        del self._vectorizer, self.by_document, self.by_token, self._ids
