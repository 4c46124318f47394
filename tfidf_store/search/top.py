"""Runs a plan: the exact best k documents, or all that match."""

from array import array
from collections.abc import Sequence
from itertools import compress
from operator import mul
from typing import Any

from tfidf_store.index.context import Context
from tfidf_store.kernel import (
    TIE,
    WEIGHTLESS,
    Collector,
    PostingList,
    collect,
    counts_at,
    docs_in_any,
    in_order,
)
from tfidf_store.search.nodes import PARTS
from tfidf_store.search.phrases import phrase_matcher
from tfidf_store.search.plan import FLAT_WEIGHTS, Addend, Plan
from tfidf_store.search.scoring import CosineScoring
from tfidf_store.thresholds import THRESHOLDS

Ranked = list[tuple[int, float]]
"""Doc ids in order, each with its score."""

_LIKELY_CORRECTION = 0.985
"""The k-th best is seldom corrected by less. If it is, the search runs again."""
_MARGIN = 1 - 1e-9
_SURELY_WEIGHED = 1e9 * WEIGHTLESS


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
        if lists := _large_alternatives(context, plan):
            mask = plan.selection.mask if plan.selection else context.snapshot.live
            return docs_in_any(lists, mask, context.snapshot.doc_count)
        flat: list[Addend] = [
            (lists, factor and 1.0, required, FLAT_WEIGHTS) for lists, factor, required, _ in plan.addends
        ]
        return _candidates(context, plan._replace(addends=flat, boosts=None), Collector(0, 1.0, 0.0))[0]
    floor = plan.scoring.floor
    docs, sums = _candidates(
        context, plan, Collector(0, 1.0, least * (1 if floor is None else floor * _MARGIN))
    )
    if floor is None:
        return docs
    return array("I", compress(docs, map(least.__lt__, _corrected(context, plan, docs, sums))))


def _large_alternatives(context: Context, plan: Plan) -> list[PostingList]:
    """Return the plan's lists if any one of them makes a match, and a pass over all documents would pay."""
    if plan.excluded or (plan.selection and plan.selection.lists):
        return []
    if any(is_required for _, _, is_required, _ in plan.addends):
        return []
    lists = [postings for both, factor, _, _ in plan.addends if factor for postings in both if postings]
    is_large = sum(postings.size for postings in lists) > THRESHOLDS.dense_share * context.snapshot.doc_count
    return lists if is_large else []


def _least_sum(min_score: float, scale: float) -> float:
    return max(min_score, 0) * (1 - TIE) / scale


def _candidates(context: Context, plan: Plan, collector: Collector) -> tuple[Any, Any]:
    """Return the documents that reach the collector's threshold, and their sums under the kept norms."""
    snapshot, (scoring, addends, _, phrases, excluded, selection, boosts) = context.snapshot, plan
    mask = snapshot.live
    if selection:
        mask = selection.mask
        if selection.lists:
            addends = [*addends, (selection.lists, 0.0, True, FLAT_WEIGHTS)]
    for part in PARTS if snapshot.recent_lengths else PARTS[:1]:
        terms, usual = [], None
        for lists, factor, is_required, own in addends:
            if postings := lists[part]:
                weights = own[part] if own else usual or (usual := scoring.weights(snapshot, part))
                terms.append((postings, weights, factor, is_required))
            elif is_required:
                break
        else:
            if terms:
                matchers = [phrase_matcher(context, *phrase, part) for phrase in phrases] if phrases else []
                exclusions = [each for term in excluded if (each := term.lists[part])] if excluded else []
                collect(collector, terms, matchers, exclusions, mask, boosts, THRESHOLDS.window_documents)  # type: ignore[arg-type]
    return collector.candidates()


def _finalists(
    context: Context, plan: Plan, candidates: tuple[Any, Any], k: int, floor: float
) -> tuple[Sequence[int], list[float], float]:
    """Correct the sums that can matter. Return them, with a sum that k documents truly reach, or 0."""
    if not candidates[0]:
        return [], [], 0.0
    kept, docs = zip(*sorted(zip(candidates[1], candidates[0], strict=True), reverse=True), strict=True)
    sums = _corrected(context, plan, docs[:k], kept[:k])
    if len(docs) < k:
        return docs, sums, 0.0
    threshold, stop = min(sums) * floor, k
    while stop < len(kept) and kept[stop] >= threshold:
        stop += 1
    if stop > k:
        sums += _corrected(context, plan, docs[k:stop], kept[k:stop])
    return docs[:stop], sums, sorted(sums)[-k]


def _corrected(context: Context, plan: Plan, docs: Sequence[int], sums: Sequence[float]) -> list[float]:
    """Put the true norms in the place of the kept ones."""
    assert isinstance(plan.scoring, CosineScoring)
    corrections = plan.scoring.corrections(context, docs)
    flat = _flat_sums(plan, docs)
    if not flat and min(products := list(map(mul, sums, corrections)), default=0) > _SURELY_WEIGHED:
        return products
    return [
        max((total - (own := flat.get(doc, 0.0))) * correction + own, WEIGHTLESS)
        if total > WEIGHTLESS
        else total
        for doc, total, correction in zip(docs, sums, corrections, strict=True)
    ]


def _flat_sums(plan: Plan, docs: Sequence[int]) -> dict[int, float]:
    """Return what flat addends give each document."""
    sums: dict[int, float] = {}
    for lists, factor, _, own in plan.addends:
        if own is FLAT_WEIGHTS and factor > WEIGHTLESS and lists[0]:
            ascending = array("I", sorted(docs))
            for doc in compress(ascending, counts_at(lists[0], ascending)):
                sums[doc] = sums.get(doc, 0.0) + factor * (plan.boosts[0][doc] if plan.boosts else 1.0)
    return sums
