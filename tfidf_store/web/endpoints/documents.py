"""One document: its text, its keywords and its nearest documents."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

from tfidf_store import Hit, InvalidInputError, Store
from tfidf_store.models import PAGE_BREAK
from tfidf_store.web.endpoints.titles import named, place_of

PART_CHARACTERS = 20_000
_LONGEST_OVERRUN = 1_000
_BREAKS = re.compile(r"[\n\f]"), re.compile(r"\s"), re.compile(r"\W")
"""Where a part may end, the best first."""


def document(
    store: Store, *, id: str, q: str = "", start: int | None = None, at: int | None = None, **matching: Any
) -> dict[str, Any]:
    """A long text comes in parts: the one from `start`, or else that with `at` or with the best passage."""
    hit = _as_hit(store, id, q, matching)
    found, highlights = store.get(id), hit.highlights if hit else []
    text = hit.text if hit else found.text
    if max(start or 0, at or 0) > len(text):
        raise InvalidInputError(f"that is past the end of the text, which has {len(text):,} characters")
    if start is None and at is None and hit:
        at = place_of(hit.passages(1)[0])
    starts = _part_starts(text)
    part = bisect_right(starts, (at or 0) if start is None else start)
    start, end = starts[part - 1] if start is None else start, [*starts, len(text)][part]
    before = bisect_right(highlights, start, key=lambda each: each[1])
    shown = highlights[before : bisect_left(highlights, (end,))]
    return named(found) | {
        "source": found.source,
        "metadata": found.metadata,
        "score": hit.score if hit else None,
        "characters": len(text),
        "part": part,
        "parts": len(starts),
        "page": found.page and found.page + text.count(PAGE_BREAK, 0, start),
        "at": at,
        "start": start,
        "end": end,
        "previous_start": starts[bisect_left(starts, start) - 1] if start else None,
        "text_parts": _marked(text, start, end, shown),
        "matches": {
            "total": len(highlights),
            "before": before,
            "starts": [low for low, _ in shown],
            "previous": highlights[before - 1][0] if highlights else None,
            "next": highlights[(before + len(shown)) % len(highlights)][0] if highlights else None,
        },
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


def _part_starts(text: str) -> list[int]:
    starts = [0]
    for least in range(PART_CHARACTERS, len(text) - _LONGEST_OVERRUN, PART_CHARACTERS):
        breaks = (each.search(text, least, least + _LONGEST_OVERRUN) for each in _BREAKS)
        starts.append(next((found.end() for found in breaks if found), least))
    return starts


def _marked(text: str, start: int, end: int, highlights: Iterable[tuple[int, int]]) -> list[tuple[str, bool]]:
    inside = [(max(low, start), min(high, end)) for low, high in highlights]
    edges = [start, *(edge for pair in inside for edge in pair), end]
    return [(text[low:high], at % 2 == 1) for at, (low, high) in enumerate(pairwise(edges)) if low < high]
