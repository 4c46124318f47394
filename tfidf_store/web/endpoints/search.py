"""A page of results, a facet's values, and the keys that are worth a facet."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from tfidf_store import Hit, Passage, Store
from tfidf_store.web.endpoints.titles import named, place_of, shortened

FACET_VALUES = 8
_PASSAGES = 3
_KEYS_TRIED = 12
_KEYS_CHOSEN = 4
_LONGEST_FACET_VALUE = 100


def search(
    store: Store, *, q: str = "", limit: int = 10, offset: int = 0, facet: Sequence[str] = (), **matching: Any
) -> dict[str, Any]:
    query = q if q.strip() else None
    wanted = {key: {"limit": FACET_VALUES} for key in facet}
    page = store.search_page(query, facets=[wanted], limit=limit, offset=offset, **matching)
    # Whoever can ask may also leave the filter out, so it hides nothing. A word beyond it is no mistake.
    where = matching.pop("where", None)
    unfiltered = store.search_page(query, limit=0, **matching) if where else page
    return {
        "total": page.total,
        "unfiltered_total": unfiltered.total,
        "hits": [_described(hit, hit.score if query else None) for hit in page.hits],
        "facets": {key: _listed(counts.items()) for key, counts in page.facets.items()},
        "suggestion": unfiltered.suggestion,
    }


def values(
    store: Store,
    *,
    key: str,
    q: str = "",
    containing: str = "",
    limit: int = 100,
    offset: int = 0,
    **matching: Any,
) -> dict[str, Any]:
    counts, wanted = store.facets(key, q if q.strip() else None, **matching), containing.casefold()
    found = [(value, count) for value, count in counts.items() if wanted in str(value).casefold()]
    return {"total": len(found), "values": _listed(found[offset : offset + limit])}


def keys(store: Store) -> dict[str, Any]:
    holders = store.metadata_keys()
    tried = islice((key for key in holders if key and not key.startswith("$")), _KEYS_TRIED)
    commonest = {key: store.facets(key, limit=FACET_VALUES) for key in tried}
    useful = [key for key, counts in commonest.items() if _divides_well(counts, holders[key])]
    evenest_first = sorted(useful, key=lambda key: max(commonest[key].values()) / holders[key])
    return {"keys": holders, "facets": evenest_first[:_KEYS_CHOSEN]}


def _listed(counts: Iterable[tuple[Any, int]]) -> list[dict[str, Any]]:
    return [{"value": value, "count": count} for value, count in counts]


def _divides_well(commonest: Mapping[Any, int], holders: int) -> bool:
    """A good facet has several short values, and they are shared: a category, and not a serial number."""
    counts = commonest.values()
    is_shared = len(counts) > 1 and max(counts) > 1 and sum(counts) >= holders / 5
    return is_shared and all(len(str(value)) <= _LONGEST_FACET_VALUE for value in commonest)


def _described(hit: Hit, score: float | None) -> dict[str, Any]:
    name = named(hit)
    title_parts = hit.title_parts() if name["title"] == hit.title else [(name["title"], False)]
    best, *others = map(_passage, hit.passages(_PASSAGES))
    return (
        name | best | {"score": score, "title_parts": title_parts, "source": hit.source, "passages": others}
    )


def _passage(passage: Passage) -> dict[str, Any]:
    return {
        "snippet_parts": passage.snippet_parts(),
        "heading": shortened(passage.heading),
        "line": passage.line,
        "page": passage.page,
        "at": place_of(passage),
    }
