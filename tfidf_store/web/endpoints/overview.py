"""The whole store. However large it is, the work here is bounded."""

import math
import os
import shlex
import subprocess
import time
from statistics import fmean
from typing import Any

from tfidf_store import InvalidInputError, Point, Stats, Store
from tfidf_store.web.endpoints.titles import named, opening

MAX_TOKENS_COMPARED_WHOLE = 10_000_000
MAX_COMPARED_DOCUMENTS = 20_000
MAX_COMPARED_TOKENS = 5_000_000
MAX_COMPARING_SECONDS = 20
MAX_MAPPED_DOCUMENTS = 400
MAX_MAPPED_TOKENS = 1_000_000
_FEWEST_DOCUMENTS = 10
_GROUP_MEMBERS = 10
_REGIONS = 24
_REGION_RADIUS = 0.05
_SMALLEST_REGION = 3


def collections(store: Store) -> dict[str, Any]:
    """A named collection is served alone, since the file's others may be other tenants'."""
    names = [] if store.collection_name else store.collections()
    filled = (name for name in names if len(store.collection(name)))
    return {"collections": names, "first": None if len(store) else next(filled, None)}


def stats(store: Store) -> dict[str, Any]:
    figures = dict(vars(store.stats()))
    return figures | {"language": figures.pop("analyzer").language, "add_command": _add_command(store)}


def duplicates(
    store: Store, *, threshold: float = 0.9, ranking: str | None = None, limit: int = 10, offset: int = 0
) -> dict[str, Any]:
    deadline = time.monotonic() + MAX_COMPARING_SECONDS

    def stop_if_late(done: int, total: int | None) -> None:
        if time.monotonic() > deadline:
            raise InvalidInputError(
                f"comparing took over {MAX_COMPARING_SECONDS} seconds; the duplicates command has no limit"
            )

    compared, where = _newest(store)
    pairs = store.duplicates(threshold, where=where, ranking=ranking, progress=stop_if_late)
    groups = pairs.groups()
    return {
        "threshold": threshold,
        "compared": compared,
        "total": len(pairs),
        "pairs": [{"id": id, "other": other, "score": score} for id, other, score in pairs[:limit]],
        "group_count": len(groups),
        "groups": [_group(store, ids, ranking) for ids in groups[offset : offset + limit]],
    }


def map(store: Store) -> dict[str, Any]:
    points = store.map(_affordable(store.stats(), MAX_MAPPED_DOCUMENTS, MAX_MAPPED_TOKENS))
    return {
        "points": [vars(point) | named(store.get(point.id)) for point in points],
        "regions": _regions(store, points),
    }


def _add_command(store: Store) -> str | None:
    if store.path is None:
        return None
    collection = [f"--collection={store.collection_name}"] if store.collection_name else []
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["tfidf-store", "add", "FOLDER", "--db", store.path, *collection])


def _group(store: Store, ids: list[str], ranking: str | None) -> dict[str, Any]:
    members = [
        named(each) | {"opening": opening(each), "score": store.similarity(ids[0], id, ranking=ranking)}
        for id in ids[:_GROUP_MEMBERS]
        for each in [store.get(id)]
    ]
    return {"size": len(ids), "documents": members}


def _regions(store: Store, points: list[Point]) -> list[dict[str, Any]]:
    """Name the densest spots of the map, the largest first, each by a keyword that half of it holds."""
    near = {
        centre.id: {
            each.id for each in points if math.dist((each.x, each.y), (centre.x, centre.y)) < _REGION_RADIUS
        }
        for centre in points
    }
    regions: dict[str, dict[str, Any]] = {}
    sample, left = {"$id": {"$in": list(near)}}, set(near)
    for _ in range(_REGIONS):
        ids = max((each & left for each in near.values()), key=len, default=set())
        if len(ids) < _SMALLEST_REGION:
            break
        left -= ids
        where = {"$id": {"$in": list(ids)}}
        words = (
            word for word, _ in store.keywords(where=where, against=sample, limit=3) if not word.isdigit()
        )
        shared = (
            word for word in words if 2 * store.count(word, where=where, literal=True, meaning=0) >= len(ids)
        )
        if word := next(shared, None):
            xs, ys = zip(*((each.x, each.y) for each in points if each.id in ids), strict=True)
            regions.setdefault(word, {"word": word, "x": fmean(xs), "y": fmean(ys)})
    return list(regions.values())


def _affordable(figures: Stats, documents: int, tokens: int) -> int:
    """Return how many documents of the mean length stay within both limits."""
    return min(documents, max(_FEWEST_DOCUMENTS, int(tokens / (figures.mean_length or 1))))


def _newest(store: Store) -> tuple[int, dict[str, Any] | None]:
    """Return how many documents can be compared in a moment, and the filter that chooses them."""
    figures = store.stats()
    most = _affordable(figures, MAX_COMPARED_DOCUMENTS, MAX_COMPARED_TOKENS)
    if figures.documents <= most or figures.total_length <= MAX_TOKENS_COMPARED_WHOLE:
        return figures.documents, None
    ids = [hit.id for hit in store.search(None, offset=figures.documents - most, limit=most)]
    return len(ids), {"$id": {"$in": ids}}
