"""All that a search page shows, from one snapshot and one pass over the matches."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.query.bounds import shown
from tfidf_store.query.tree import Query
from tfidf_store.search import searching, top
from tfidf_store.search.filters.facets import Facet
from tfidf_store.search.hit_list import Hits
from tfidf_store.search.options import Matching, Paging
from tfidf_store.search.spelling import suggest


@dataclass(frozen=True)
class Page:
    """One page of hits, and what is known of all the matches."""

    hits: Hits
    total: int
    """How many documents match, whatever `limit`, `offset` and `per_source` leave of them."""
    facets: dict[str, dict[Any, int]]
    """For each key that was asked for, how many of the matches have each value."""
    suggestion: str | None
    """The query with its unknown words respelled, or None if none can be."""

    def to_dict(self) -> dict[str, Any]:
        """Return every field, ready for JSON."""
        return vars(self) | {"hits": [hit.to_dict() for hit in self.hits]}


def search_page(context: Context, text: str | None, wanted: Any, matching: Matching, paging: Paging) -> Page:
    asked = _facets_in(wanted)
    least = matching.least_score
    if text is None:
        query, plan, suggestion = Query(()), None, None
        docs = searching.matches(context, None, matching)
    else:
        query, plan = searching.prepared(context, text, matching)
        docs = top.matches(context, plan, least) if plan else array("I")
        selection = searching.selected(context, matching.where)
        suggestion = suggest(context, text, selection, matching.literal, matching.prefix)
    hits = Hits(searching.ordered_hits(context, query, plan, docs, least, paging))
    return Page(hits, len(docs), {facet.field: facet.counts(context, docs) for facet in asked}, suggestion)


def facets(
    context: Context, key: str, text: str | None, matching: Matching, limit: int | None, ranges: Any
) -> dict[Any, int]:
    return Facet.checked(key, limit, ranges).counts(context, searching.matches(context, text, matching))


def _facets_in(wanted: Any) -> list[Facet]:
    """Each item is a key, or a mapping from keys to their options."""
    items = [wanted] if isinstance(wanted, str | Mapping) else () if wanted is None else wanted
    if not isinstance(items, Iterable):
        raise InvalidInputError(f"facets takes a list of keys, such as ['tags'], not {shown(wanted)}")
    asked = []
    for item in items:
        pairs: Iterable[tuple[Any, Any]] = item.items() if isinstance(item, Mapping) else [(item, {})]
        for key, options in pairs:
            if not isinstance(options, Mapping) or options.keys() - {"limit", "ranges"}:
                raise InvalidInputError(
                    f"the facet {shown(key)} takes a mapping with limit or ranges, not {shown(options)}"
                )
            asked.append(Facet.checked(key, **options))
    return asked
