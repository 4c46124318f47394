"""One document: its text, its keywords and its nearest documents."""

from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

from tfidf_store import Hit, InvalidInputError, Store
from tfidf_store.web.endpoints.titles import named

PART_CHARACTERS = 20_000


def document(
    store: Store, *, id: str, q: str = "", start: int | None = None, **matching: Any
) -> dict[str, Any]:
    """A long text comes in parts. Without `start`, it is the part that has the first match."""
    hit = _as_hit(store, id, q, matching)
    found, highlights = (hit, hit.highlights) if hit else (store.get(id), [])
    if start is None:
        start = highlights[0][0] // PART_CHARACTERS * PART_CHARACTERS if highlights else 0
    if start > len(found.text):
        raise InvalidInputError(
            f"start is past the end of the text, which has {len(found.text):,} characters"
        )
    end = min(start + PART_CHARACTERS, len(found.text))
    return named(found) | {
        "source": found.source,
        "metadata": found.metadata,
        "score": hit.score if hit else None,
        "characters": len(found.text),
        "start": start,
        "end": end,
        "previous_start": max(start - PART_CHARACTERS, 0) if start else None,
        "text_parts": _parts(found.text, start, end, highlights),
    }


def keywords(store: Store, *, id: str, ranking: str | None = None, limit: int = 10) -> dict[str, Any]:
    """Under a ranking that is asked for, they are the heaviest entries of the document's vector."""
    heaviest = store.keywords(id, limit) if ranking is None else store.vector(id, ranking=ranking).items()
    return {"keywords": [{"word": word, "weight": weight} for word, weight in islice(heaviest, limit)]}


def similar(store: Store, *, id: str, ranking: str | None = None, limit: int = 6) -> dict[str, Any]:
    hits = store.similar(id, limit=limit, ranking=ranking)
    return {"hits": [named(hit) | {"score": hit.score} for hit in hits]}


def _as_hit(store: Store, id: str, query: str, matching: dict[str, Any]) -> Hit | None:
    where: Any = {"$and": [{"$id": id}, matching["where"]]} if matching.get("where") else {"$id": id}
    return next(iter(store.search(query, limit=1, **matching | {"where": where})), None)


def _parts(text: str, start: int, end: int, highlights: Iterable[tuple[int, int]]) -> list[tuple[str, bool]]:
    inside = [(max(low, start), min(high, end)) for low, high in highlights if low < end and high > start]
    edges = [start, *(edge for pair in inside for edge in pair), end]
    return [(text[low:high], at % 2 == 1) for at, (low, high) in enumerate(pairwise(edges)) if low < high]
