"""Puts a search's filter and boosts on its plan."""

from array import array
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.index.incremental_cache import is_kept
from tfidf_store.models import whole_number
from tfidf_store.options import SearchOptions
from tfidf_store.query.filters import Filter, parse_filter
from tfidf_store.search import top
from tfidf_store.search.filters.boosts import Boosts, all_boosts, boost_key, boosts_at, unfit_boost
from tfidf_store.search.filters.column_cache import is_first_use, is_worth_keeping
from tfidf_store.search.filters.masks import kept_selection, passing_among, selection_of
from tfidf_store.search.plan import Plan, posting_count
from tfidf_store.search.selection import Selection

_DEPTH_FACTOR = 16
"""A new filter is first tried on this many of the best matches for each hit that is wanted."""
_MOST_TRIED_MATCHES = 50_000


def apply_filter(
    context: Context, plan: Plan | None, options: SearchOptions, for_one_page: bool
) -> Plan | None:
    """Return None if nothing can match. For one page, the matches beyond it may be left out.

    A new filter or boost is worked out only for the plan's matches, unless `expand` will bring in others.
    """
    where = None if options["where"] is None else parse_filter(options["where"])
    field = None if options["boost"] is None else boost_key(options["boost"])
    if plan and where:
        selection = kept_selection(context, where) or _newly_selected(
            context, plan, where, options, for_one_page
        )
        plan = plan.among(selection) if selection.count else None
    if plan is None or field is None:
        return plan
    if options["expand"] or is_worth_keeping(context, ("boosts", field), _most_matches(plan)):
        boosts = all_boosts(context, field)
    else:
        boosts = boosts_at(context, field, top.matches(context, plan))
    refuse_unfit(context, plan, field, boosts)
    return plan._replace(boosts=(boosts.factors, boosts.highest))


def _needed_hits(options: SearchOptions) -> int:
    """Return how many of the best matches make a page, or 0 if it can depend on others."""
    if (options["boost"], options["order_by"], options["per_source"]) != (None,) * 3:
        return 0
    return whole_number("limit", options["limit"]) + whole_number("offset", options["offset"])


def _newly_selected(
    context: Context, plan: Plan, where: Filter, options: SearchOptions, for_one_page: bool
) -> Selection:
    """Test a filter on as few documents as will do, until it is used enough to keep a mask for all."""
    if options["expand"] or is_kept(context, where):
        return selection_of(context, where)
    k = _needed_hits(options) if for_one_page else 0
    docs = _best_passing(context, plan, where, k) if k and is_first_use(context, where) else None
    if docs is None:
        if is_worth_keeping(context, where, _most_matches(plan)):
            return selection_of(context, where)
        docs = passing_among(context, where, top.matches(context, plan))
    return Selection.of_docs(context.snapshot, docs)


def _best_passing(context: Context, plan: Plan, where: Filter, k: int) -> Any:
    """Return those of the best few matches that pass, or None if they are fewer than k."""
    depth, deepest = _DEPTH_FACTOR * k, min(_most_matches(plan) // _DEPTH_FACTOR, _MOST_TRIED_MATCHES)
    while depth <= deepest:
        best = array("I", sorted(doc for doc, _ in top.best(context, plan, depth)))
        passing = passing_among(context, where, best)
        if len(passing) >= k or len(best) < depth:
            return passing
        depth *= _DEPTH_FACTOR // 2 if passing else _DEPTH_FACTOR
    return None


def refuse_unfit(context: Context, plan: Plan, field: str, boosts: Boosts) -> None:
    """Only a match is refused for its value, so an error never names a document that is filtered out."""
    allowed = plan.mask(context.snapshot)
    unfit = array("I", filter(allowed.__getitem__, boosts.unfit) if allowed else boosts.unfit)
    if unfit and (matching := top.matches(context, among(context, plan, unfit))):
        raise unfit_boost(context, field, matching[0])


def among(context: Context, plan: Plan, docs: Any) -> Plan:
    """Return the plan for an ascending array of the doc ids that it allows."""
    return plan.among(Selection.of_docs(context.snapshot, docs))


def _most_matches(plan: Plan) -> int:
    limits = [posting_count(weighted) for weighted in plan.weighted_terms if weighted.is_required]
    limits += [plan.selection.count] if plan.selection else []
    return min([sum(map(posting_count, plan.weighted_terms)), *limits])
