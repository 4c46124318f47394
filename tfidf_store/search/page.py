"""All that a search page shows, from one snapshot and one pass over the matches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.options import SearchOptions
from tfidf_store.query.bounds import shown
from tfidf_store.search.filters.facets import Facet
from tfidf_store.search.filters.passing import selected
from tfidf_store.search.hits import Hits
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.spelling.suggestions import suggest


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


def search_page(context: Context, text: str | None, wanted: Any, options: SearchOptions) -> Page:
    asked, searcher = _facets_in(wanted), Searcher(context, text, options)
    suggestion = None
    if text is not None:
        selection = selected(context, options["where"])
        suggestion = suggest(
            context, text, selection, options["literal"], options["prefix"], options["ranking"]
        )
    counts = {facet.field: facet.counts(context, searcher.matches()) for facet in asked}
    return Page(searcher.hits(), searcher.count(), counts, suggestion)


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
