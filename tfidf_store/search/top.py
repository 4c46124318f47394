"""Runs a plan: the exact best k documents by score, or all that match.

Browsing, `order_by` and `per_source` are in filters/order.py.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress
from operator import neg
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.kernel import (
    FLAT_WEIGHTS,
    TIE,
    Collector,
    WeightedTerm,
    allowed_docs,
    can_match,
    collect,
    corrected_sums,
    counts_at,
    flat_terms,
    in_order,
    mask_of_any,
    sort_by_score,
)
from tfidf_store.search.derived_terms import PARTS, phrase_matcher
from tfidf_store.search.plan import Plan, lists_of
from tfidf_store.search.scoring import CosineScoring
from tfidf_store.thresholds import THRESHOLDS

Ranked = list[tuple[int, float]]
"""Doc ids in order, each with its score."""

_LIKELY_CORRECTION = 0.985
"""The k-th best is seldom corrected by less. If it is, the search runs again."""
_MARGIN = 1 - 1e-9


def best(context: Context, plan: Plan, k: int, min_score: float | None = None) -> Ranked:
    """Return the k best documents and their scores, best first, and oldest first among equals."""
    scoring, scale = plan.scoring, plan.scale
    least = _least_sum(min_score, scale) if min_score else 0.0
    if scoring.floor is None:
        docs, sums = _candidates(context, plan, Collector(k, 1.0, least))
    else:
        floor = scoring.floor * _MARGIN
        collector = Collector(k, floor * _LIKELY_CORRECTION, least * floor)
        docs, sums, reached = _finalists(context, plan, _candidates(context, plan, collector), k, floor)
        if collector.threshold > max(reached, least) * floor:
            everything = Collector(0, 1.0, max(reached, least) * floor)
            docs, sums, _ = _finalists(context, plan, _candidates(context, plan, everything), k, floor)
    ranked = in_order(docs, sums, k, scale, scoring.max_score if plan.boosts is None else 1e300)
    return [pair for pair in ranked if pair[1] >= min_score * (1 - TIE)] if least and min_score else ranked


def matches(context: Context, plan: Plan, min_score: float | None = None) -> Any:
    """Return the doc ids of all the documents that match, as an ascending array."""
    least = _least_sum(min_score, plan.scale) if min_score else 0.0
    if not least:
        if marked := mask_of_matches(context, plan):
            return allowed_docs(marked)
        flat = [
            WeightedTerm(each.lists, each.factor and 1.0, each.is_required, FLAT_WEIGHTS)
            for each in plan.weighted_terms
            if not each.is_covered
        ]
        unscored = plan._replace(weighted_terms=flat, boosts=None)
        return _candidates(context, unscored, Collector(0, 1.0, 0.0))[0]
    floor = plan.scoring.floor
    docs, sums = _candidates(
        context, plan, Collector(0, 1.0, least * (1 if floor is None else floor * _MARGIN))
    )
    if floor is None:
        return docs
    return array("I", compress(docs, map(least.__lt__, _corrected(context, plan, docs, sums))))


def mask_of_matches(context: Context, plan: Plan) -> bytearray | None:
    """Mark the matches, if any one of the terms makes a match, and a pass over all documents would pay."""
    snapshot, terms = context.snapshot, [each for each in plan.weighted_terms if not each.is_covered]
    if plan.excluded or (plan.selection and plan.selection.lists) or any(each.is_required for each in terms):
        return None
    lists = [postings for _, postings, factor in lists_of(terms) if factor]
    if sum(postings.size for postings in lists) <= THRESHOLDS.dense_share * snapshot.doc_count:
        return None
    marked: bytearray = mask_of_any(lists, plan.mask(snapshot), snapshot.doc_count)
    return marked


def _least_sum(min_score: float, scale: float) -> float:
    return max(min_score, 0) * (1 - TIE) / scale


def _candidates(context: Context, plan: Plan, collector: Collector) -> tuple[Any, Any]:
    """Return the documents that reach the collector's threshold, and their sums under the kept norms."""
    snapshot = context.snapshot
    scoring, weighted_terms, _, phrases, excluded, selection, boosts, _, _ = plan
    mask, window = plan.mask(snapshot), THRESHOLDS.window_documents
    if selection and selection.lists:
        weighted_terms = [*weighted_terms, WeightedTerm(selection.lists, 0.0, True, FLAT_WEIGHTS)]
    for part in PARTS:
        if can_match(weighted_terms, part):
            matchers = [phrase_matcher(context, *phrase, part) for phrase in phrases] if phrases else []
            exclusions = [each for term in excluded if (each := term.lists[part])] if excluded else []
            weights = scoring.weights(snapshot, part)
            collect(collector, weighted_terms, part, weights, matchers, exclusions, mask, boosts, window)  # type: ignore[arg-type]
    return collector.candidates()


def _finalists(
    context: Context, plan: Plan, candidates: tuple[Any, Any], k: int, floor: float
) -> tuple[Any, Any, float]:
    """Correct the sums that can matter. Return them, with a sum that k documents truly reach, or 0."""
    docs, kept = candidates
    sort_by_score(docs, kept)
    sums = _corrected(context, plan, docs[:k], kept[:k])
    if len(docs) < k or not k:
        return docs, sums, 0.0
    reached = min(sums)
    if (stop := bisect_right(kept, -reached * floor, k, key=neg)) > k:
        sums += _corrected(context, plan, docs[k:stop], kept[k:stop])
        reached = sorted(sums)[-k]
    return docs[:stop], sums, reached


def _corrected(context: Context, plan: Plan, docs: Any, sums: Any) -> Any:
    """Put the true norms in the place of the kept ones. No norm applies to flat terms, or to the model's."""
    assert isinstance(plan.scoring, CosineScoring)
    weighted_terms = flat_terms(plan.weighted_terms)
    flat = _flat_sums(plan, weighted_terms, docs) if weighted_terms else {}
    if (blend := plan.blend) and blend.term:
        for doc in docs:
            boost = plan.boosts[0][doc] if plan.boosts else 1.0
            flat[doc] = flat.get(doc, 0.0) + blend.term.factor * float(blend.cosines[doc]) * boost
    return corrected_sums(docs, sums, plan.scoring.corrections(context, docs), flat)


def _flat_sums(plan: Plan, weighted_terms: list[WeightedTerm], docs: Sequence[int]) -> dict[int, float]:
    """Return what flat terms give each document."""
    sums: dict[int, float] = {}
    ascending = array("I", sorted(docs))
    for weighted in weighted_terms:
        if not (flushed := weighted.lists[0]):
            continue
        for doc in compress(ascending, counts_at(flushed, ascending)):
            sums[doc] = sums.get(doc, 0.0) + weighted.factor * (plan.boosts[0][doc] if plan.boosts else 1.0)
    return sums
