"""What a store should hold after some writes, and how it should score."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, Self

from tfidf_store import Document, Hit, Store

Figures = dict[str, float]

_WORDS = [f"w{rank}" for rank in range(300)]
QUERY = "w0 w3 w17 w120"
_MOST_WORDS = 30
_PIVOT = 0.25
_ZIPF = [1 / rank for rank in range(1, len(_WORDS) + 1)]


class TrialError(AssertionError):
    """The store broke a promise."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise TrialError(failure)


def random_text(random: Random) -> str:
    """Return common words, and one that hardly any other text has."""
    words = random.choices(_WORDS, _ZIPF, k=random.randint(1, _MOST_WORDS))
    return " ".join([*words, f"rare{random.randrange(10**9)}"])


class Model:
    """A dictionary with the writing methods of a Store."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.by_id = {document.id: document for document in documents}

    def add(self, text: str, *, id: str, metadata: dict[str, Any] | None = None) -> None:
        self.by_id[id] = Document(text, id=id, metadata=metadata or {})

    def add_many(self, documents: Iterable[Document]) -> None:
        self.by_id |= Model(documents).by_id

    def set_metadata(self, id: str, metadata: dict[str, Any]) -> None:
        self.add(self.by_id[id].text, id=id, metadata=metadata)

    def remove(self, *ids: str) -> None:
        for id in ids:
            self.by_id.pop(id, None)

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        yield self

    def optimize(self) -> None:
        pass

    def reindex(self) -> None:
        pass

    def has_documents_of(self, store: Store) -> bool:
        return Model(store.documents()).by_id == self.by_id

    def require_scores(self, query: str, hits: list[Hit]) -> None:
        """The hits must be all the matches, with the default ranking's scores."""
        expected = self._scores(query)
        require({hit.id for hit in hits} == set(expected), f"wrong hits for {query!r}")
        require(all(abs(hit.score - expected[hit.id]) < 1e-9 for hit in hits), f"wrong scores for {query!r}")

    def require_same(self, store: Store) -> None:
        require(self.has_documents_of(store), "the store holds other documents than were written")
        self.require_scores(QUERY, store.search(QUERY, limit=len(self.by_id) + 1))

    def _scores(self, query: str) -> dict[str | None, float]:
        counts = {id: Counter(document.text.split()) for id, document in self.by_id.items()}
        dfs = Counter(word for tfs in counts.values() for word in tfs)
        idfs = {word: math.log((1 + len(counts)) / (1 + df)) + 1 for word, df in dfs.items()}

        def unit_vector(tfs: Counter[str]) -> dict[str, float]:
            weights = {word: (1 + math.log(n)) * idfs[word] for word, n in tfs.items() if word in idfs}
            norm = math.hypot(*weights.values())
            return {word: weight / norm for word, weight in weights.items()}

        query_vector = unit_vector(Counter(query.split()))
        vectors = {id: unit_vector(tfs) for id, tfs in counts.items() if query_vector.keys() & tfs.keys()}
        mean_length = sum(tfs.total() for tfs in counts.values()) / max(len(counts), 1)
        return {
            id: sum(query_vector[word] * vector.get(word, 0) for word in query_vector)
            * (counts[id].total() / mean_length) ** _PIVOT
            for id, vector in vectors.items()
        }


def require_sound(store: Store) -> None:
    problems = store.check()
    require(not problems, f"check found: {problems}")
