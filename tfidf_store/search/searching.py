"""A search from its arguments to its hits."""

from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.kernel import allowed_docs
from tfidf_store.models import Where, real_number, whole_number
from tfidf_store.query.tree import Query
from tfidf_store.search import top
from tfidf_store.search.hits import Hit, load_hits
from tfidf_store.search.options import Matching, Paging
from tfidf_store.search.plan import Plan
from tfidf_store.search.planning import planned
from tfidf_store.search.selection import Selection


def search(context: Context, text: str, matching: Matching, paging: Paging) -> list[Hit]:
    query, plan = _prepare(context, text, matching)
    return hits(context, query, plan, matching.min_score, paging)


def hits(
    context: Context, query: Query, plan: Plan | None, min_score: float | None, paging: Paging
) -> list[Hit]:
    """Return one page of a plan's matches."""
    limit, offset, _, _ = paging
    if not (type(limit) is type(offset) is int and limit >= 0 <= offset):
        limit, offset = whole_number("limit", limit), whole_number("offset", offset)
    least = None if min_score is None else real_number("min_score", min_score)
    if plan is None or not limit:
        return []
    ranked = top.best(context, plan, min(offset + limit, context.snapshot.doc_count), least)
    return load_hits(context, ranked[offset:] if offset else ranked, query)


def matches(context: Context, text: str | None, matching: Matching) -> Any:
    """Return the ascending doc ids of all that match. Without a query, those that pass the filter."""
    least = None if matching.min_score is None else real_number("min_score", matching.min_score)
    if text is None:
        selection = selected(context, matching.where)
        return selection.docs() if selection else allowed_docs(context.snapshot.live_mask())
    _, plan = _prepare(context, text, matching)
    return top.matches(context, plan, least) if plan else allowed_docs(b"")


def selected(context: Context, where: Where | None) -> Selection | None:
    """Return the live documents that pass a filter, or None if there is no filter."""
    if where is not None:
        raise NotImplementedError
    return None


def passing(context: Context, where: Where, among: list[int] | None) -> list[int]:
    """Return the numbers of the documents that pass a filter, of some or of all."""
    numbers = context.snapshot.doc_ids.numbers(matches(context, None, Matching(where)))
    return numbers if among is None else sorted(set(among).intersection(numbers))


def _prepare(context: Context, text: str, matching: Matching) -> tuple[Query, Plan | None]:
    query, plan = planned(context, text, matching)
    if matching.where is not None and plan:
        plan = plan._replace(selection=selected(context, matching.where))
    return query, plan
