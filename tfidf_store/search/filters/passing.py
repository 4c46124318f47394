"""The documents that pass a filter, for calls that rank nothing. Its code is imported only if needed."""

from array import array
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.kernel import allowed_docs
from tfidf_store.models import Where
from tfidf_store.search.selection import Selection


def selected(context: Context, where: Where | None) -> Selection | None:
    """Return the live documents that pass a filter, or None if there is no filter."""
    if where is None:
        return None
    from tfidf_store.query.filters import parse_filter
    from tfidf_store.search.filters.masks import selection_of

    return selection_of(context, parse_filter(where))


def passing_docs(context: Context, where: Where | None) -> Any:
    """Return the ascending doc ids of the live documents that pass a filter."""
    selection = selected(context, where)
    return selection.docs() if selection else allowed_docs(context.snapshot.live_mask())


def passing_numbers(context: Context, where: Where, among: list[int] | None) -> list[int]:
    """Return the numbers of the documents that pass a filter, of some or of all."""
    from tfidf_store.query.filters import parse_filter
    from tfidf_store.search.filters.masks import passing_among

    snapshot = context.snapshot
    if among is None:
        return snapshot.doc_ids.numbers(passing_docs(context, where))
    docs = array("I", snapshot.docs_of(sorted(set(among))))
    return snapshot.doc_ids.numbers(passing_among(context, parse_filter(where), docs))
