"""Puts a search's filter and boosts on its plan."""

from array import array
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.index.following import is_followed
from tfidf_store.query.filters import Filter
from tfidf_store.search import top
from tfidf_store.search.filters.boosts import all_boosts, boost_key, boosts_at, unfit_boost
from tfidf_store.search.filters.columns import is_worth_keeping
from tfidf_store.search.filters.masks import passing_among, selection_of
from tfidf_store.search.plan import Plan
from tfidf_store.search.selection import Selection
from tfidf_store.search.top import Ranked

_DEEPER = 16
_DEEPEST = 50_000


def filtered(context: Context, plan: Plan | None, where: Filter) -> Plan | None:
    """Return None if no match passes. A new filter is tried only on the matches, if they are few."""
    if plan is None:
        return None
    if is_followed(context, where) or is_worth_keeping(context, where, _most_matches(plan)):
        selection = selection_of(context, where)
    else:
        selection = Selection.of_docs(
            context.snapshot, passing_among(context, where, top.matches(context, plan))
        )
    return plan._replace(selection=selection) if selection.count else None


def best_passing(context: Context, plan: Plan, where: Filter, k: int) -> Ranked | None:
    """Return the k best that pass, if they are among the first few of many matches.

    A filter that is used once, as by a command, is thus tried on few documents however many match.
    """
    depth, deepest = _DEEPER * k, min(_most_matches(plan) // _DEEPER, _DEEPEST)
    while depth <= deepest:
        ranked = top.best(context, plan, depth)
        passing = set(passing_among(context, where, array("I", sorted(doc for doc, _ in ranked))))
        if len(passing) >= k or len(ranked) < depth:
            return [pair for pair in ranked if pair[0] in passing][:k]
        depth *= _DEEPER // 2 if passing else _DEEPER
    return None


def boosted(context: Context, plan: Plan | None, key: object) -> Plan | None:
    """Only a match is refused for its value, so an error never names a document that is filtered out."""
    field = boost_key(key)
    if plan is None:
        return None
    if is_worth_keeping(context, ("boosts", field), _most_matches(plan)):
        boosts = all_boosts(context, field)
    else:
        boosts = boosts_at(context, field, top.matches(context, plan))
    allowed = plan.selection.mask if plan.selection else context.snapshot.live
    unfit = array("I", filter(allowed.__getitem__, boosts.unfit) if allowed else boosts.unfit)
    if unfit and (matching := top.matches(context, among(context, plan, unfit))):
        raise unfit_boost(context, field, matching[0])
    return plan._replace(boosts=(boosts.factors, boosts.highest))


def among(context: Context, plan: Plan, docs: Any) -> Plan:
    """Return the plan for an ascending array of the doc ids that it allows."""
    return plan._replace(selection=Selection.of_docs(context.snapshot, docs))


def _most_matches(plan: Plan) -> int:
    sizes = [
        (sum(each.size for each in lists if each), is_required) for lists, _, is_required, _ in plan.addends
    ]
    limits = [size for size, is_required in sizes if is_required]
    return min([sum(size for size, _ in sizes), *limits, *([plan.selection.count] if plan.selection else [])])
