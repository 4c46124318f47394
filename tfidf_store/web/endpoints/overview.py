"""The whole store. However large it is, the work here is bounded."""

import time
from typing import Any

from tfidf_store import InvalidInputError, Stats, Store
from tfidf_store.web.endpoints.titles import named

MAX_COMPARED_DOCUMENTS = 20_000
MAX_COMPARED_TOKENS = 5_000_000
MAX_COMPARING_SECONDS = 20
MAX_MAPPED_DOCUMENTS = 400
MAX_MAPPED_TOKENS = 1_000_000
_FEWEST_DOCUMENTS = 10


def collections(store: Store) -> dict[str, Any]:
    """A named collection is served alone, since the file's others may be other tenants'."""
    return {"collections": [] if store.collection_name else store.collections()}


def stats(store: Store) -> dict[str, Any]:
    figures = dict(vars(store.stats()))
    return figures | {"language": figures.pop("analyzer").language}


def duplicates(
    store: Store, *, threshold: float = 0.9, ranking: str | None = None, limit: int = 10
) -> dict[str, Any]:
    deadline = time.monotonic() + MAX_COMPARING_SECONDS

    def stop_if_late(done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise InvalidInputError(
                f"comparing took over {MAX_COMPARING_SECONDS} seconds; the duplicates command has no limit"
            )

    compared, where = _newest(store)
    pairs = store.duplicates(threshold, where=where, ranking=ranking, progress=stop_if_late)
    return {
        "threshold": threshold,
        "compared": compared,
        "total": len(pairs),
        "pairs": [{"id": id, "other": other, "score": score} for id, other, score in pairs[:limit]],
    }


def map(store: Store) -> dict[str, Any]:
    points = store.map(_affordable(store.stats(), MAX_MAPPED_DOCUMENTS, MAX_MAPPED_TOKENS))
    return {"points": [vars(point) | named(store.get(point.id)) for point in points]}


def _affordable(figures: Stats, documents: int, tokens: int) -> int:
    """Return how many documents of the mean length stay within both limits."""
    return min(documents, max(_FEWEST_DOCUMENTS, int(tokens / (figures.mean_length or 1))))


def _newest(store: Store) -> tuple[int, dict[str, Any] | None]:
    """Return how many documents can be compared in a moment, and the filter that chooses them."""
    figures = store.stats()
    most = _affordable(figures, MAX_COMPARED_DOCUMENTS, MAX_COMPARED_TOKENS)
    if figures.documents <= most:
        return figures.documents, None
    ids = [hit.id for hit in store.search(None, offset=figures.documents - most, limit=most)]
    return len(ids), {"$id": {"$in": ids}}
