"""A search from its arguments to its hits. What only some searches need is imported when they do."""

from array import array
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.kernel import allowed_docs
from tfidf_store.models import Where, whole_number
from tfidf_store.query.tree import Query
from tfidf_store.scoring.rankings import ranking_from
from tfidf_store.search import top
from tfidf_store.search.hits import Hit, load_hits
from tfidf_store.search.options import Matching, Paging
from tfidf_store.search.plan import Plan
from tfidf_store.search.planning import planned
from tfidf_store.search.selection import Selection


def search(context: Context, text: str | None, matching: Matching, paging: Paging) -> list[Hit]:
    if text is None:
        return ordered_hits(context, Query(()), None, matches(context, None, matching), None, paging)
    query, plan = prepared(context, text, matching, paging)
    return hits(context, query, plan, matching.least_score, paging)


def prepared(
    context: Context, text: str, matching: Matching, paging: Paging | None = None
) -> tuple[Query, Plan | None]:
    """Return the parsed query, and its plan with the filter, the boosts and the expansion on it.

    Given `paging`, the plan may leave out matches that are not needed for that page.
    """
    query, plan = planned(context, text, matching)
    if matching.where is not None or matching.boost is not None:
        import tfidf_store.search.filters.narrowing as narrowing  # Quicker than `from`, on every call.

        plan = narrowing.narrowed(context, plan, matching, paging)
    if matching.expand and plan:
        from tfidf_store.search.feedback import expanded

        return expanded(context, query, plan, matching.boost)
    return query, plan


def hits(context: Context, query: Query, plan: Plan | None, least: float | None, paging: Paging) -> list[Hit]:
    """Return one page of a plan's matches."""
    limit, offset, order_by, per_source = paging
    if order_by is not None or per_source is not None:
        return ordered_hits(context, query, plan, None if plan else array("I"), least, paging)
    if not (type(limit) is type(offset) is int and limit >= 0 <= offset):
        limit, offset = whole_number("limit", limit), whole_number("offset", offset)
    if plan is None or not limit:
        return []
    ranked = top.best(context, plan, min(offset + limit, context.snapshot.doc_count), least)
    return load_hits(context, ranked[offset:] if offset else ranked, query)


def ordered_hits(
    context: Context, query: Query, plan: Plan | None, docs: Any, least: float | None, paging: Paging
) -> list[Hit]:
    """Return one page in any order. `docs` are all the matches, if known. Without a plan, they score 0."""
    from tfidf_store.search.filters.ordering import page_of

    return load_hits(context, page_of(context, plan, docs, least, paging), query)


def matches(context: Context, text: str | None, matching: Matching) -> Any:
    """Return the ascending doc ids of all that match. Without a query, those that pass the filter."""
    least = matching.least_score
    if text is None:
        if matching.boost is not None:
            raise InvalidInputError("without a query there is no score to boost; use order_by")
        if matching.ranking is not None:
            ranking_from(matching.ranking)
        return passing_docs(context, matching.where)
    _, plan = prepared(context, text, matching)
    return top.matches(context, plan, least) if plan else array("I")


def is_match(context: Context, text: str, matching: Matching, doc: int) -> bool:
    """Say whether a live document matches."""
    least, (_, plan) = matching.least_score, prepared(context, text, matching)
    if plan is None or (plan.selection and not plan.selection.mask[doc]):
        return False
    alone = Selection.of_docs(context.snapshot, array("I", [doc]))
    return bool(top.matches(context, plan.among(alone), least))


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


def passing(context: Context, where: Where, among: list[int] | None) -> list[int]:
    """Return the numbers of the documents that pass a filter, of some or of all."""
    from tfidf_store.query.filters import parse_filter
    from tfidf_store.search.filters.masks import passing_among

    snapshot = context.snapshot
    if among is None:
        return snapshot.doc_ids.numbers(passing_docs(context, where))
    docs = array("I", snapshot.docs_of(sorted(set(among))))
    return snapshot.doc_ids.numbers(passing_among(context, parse_filter(where), docs))
