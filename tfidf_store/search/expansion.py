"""`expand=True`, in three steps that each learn from the ranking so far.

1. Proximity: neighbouring words of the query also score where they stand close together.
2. Feedback: the words that weigh most in the best hits join the query. Its vector moves toward theirs.
3. Smoothing: each leading hit takes a share of its score from the hits that are most like it.

The result is an ordinary plan, so pages, counts and `min_score` all see the same scores.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, pairwise

from tfidf_store.analysis import languages
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.index.term_dictionary import names_of
from tfidf_store.kernel import TIE, Neighbourhood, query_tfs
from tfidf_store.query.tree import Node, Phrase, Query
from tfidf_store.rankings import TfIdf
from tfidf_store.search import top
from tfidf_store.search.filters.apply_filter import refuse_unfit
from tfidf_store.search.filters.boosts import all_boosts
from tfidf_store.search.plan import Plan, make_plan

_IN_A_ROW_WEIGHT = 0.1
_NEARBY_WEIGHT = 0.2
_NEARBY_SLOP = 6
_MOST_PAIRS = 32

_FEEDBACK_DOCUMENTS = 10
_FEEDBACK_PASSAGES = 5
_FEEDBACK_WORDS = 20
_FEEDBACK_SHARE = 0.3
_SCORE_POWER = 4

_SMOOTHED_DOCUMENTS = 100
_NEIGHBOURS = 10
_NEIGHBOURS_SHARE = 0.6
_ROUNDS = 15


def expand(context: Context, query: Query, plan: Plan, boost: str | None) -> tuple[dict[Node, float], Plan]:
    """Return the added nodes, with how much each counts, and the new plan. Filter the plan first."""
    pairs = _pairs(context, query)
    plan = _with_nodes(context, plan, pairs)
    typed = sum(query_tfs(query.scored, plan.scoring.formula).values())
    words = _feedback(context, query, plan, typed * _FEEDBACK_SHARE / (1 - _FEEDBACK_SHARE))
    leading = [doc for doc, _ in _leading(context, plan, _FEEDBACK_PASSAGES)] if plan.blend else []
    plan = _with_nodes(context, plan, words)
    if plan.blend:
        plan = plan.blend.toward(leading).put_in(context, plan)
    if boost is not None:
        refuse_unfit(context, plan, boost, all_boosts(context, boost))
    return pairs | words, _smoothed(context, plan)


def _pairs(context: Context, query: Query) -> dict[Node, float]:
    if context.snapshot.settings.analyzer.chars:
        return {}
    words = [node for node in query.scored if isinstance(node, str) and " " not in node]
    pairs = [pair for pair in dict.fromkeys(pairwise(words)) if pair[0] != pair[1]]
    return {
        Phrase(pair, slop): weight
        for pair in pairs[:_MOST_PAIRS]
        for slop, weight in ((None, _IN_A_ROW_WEIGHT), (_NEARBY_SLOP, _NEARBY_WEIGHT))
    }


def _feedback(context: Context, query: Query, plan: Plan, total: float) -> dict[Node, float]:
    """Return the heaviest words of the best hits, with weights that come to a total."""
    leading = _leading(context, plan, _FEEDBACK_DOCUMENTS)
    if not leading:
        return {}
    factors = [(score / leading[0][1]) ** _SCORE_POWER for _, score in leading]
    weighted = neighbourhood(context, [doc for doc, _ in leading]).weighted_sum(factors)
    analyzer = context.snapshot.settings.analyzer
    function_words = analyzer.function_words if analyzer.language else languages.function_words("english")
    function_tokens, excluded = set(chain(*analyzer.tokens_of(list(function_words)))), set(query.excluded)
    wanted = (
        (name, weight)
        for name, weight in heaviest_first(context, weighted)
        if name not in excluded and not function_tokens.issuperset(name.split(" "))
    )
    best = list(islice(wanted, _FEEDBACK_WORDS))
    weights = sum(weight for _, weight in best)
    return {name: total * weight / weights for name, weight in best}


def heaviest_first(context: Context, weighted: Iterable[tuple[float, int]]) -> Iterator[tuple[str, float]]:
    """Name tokens as they are needed. Equal weights go by name, as numbers depend on the store's history."""
    for _, group in groupby(sorted(weighted, reverse=True), lambda pair: round(pair[0], 10)):
        weights, numbers = zip(*group, strict=True)
        yield from sorted(zip(names_of(context, numbers), weights, strict=True))


def _smoothed(context: Context, plan: Plan) -> Plan:
    """Return the plan with a boost for each leading hit, which turns its score into the smoothed one."""
    doc_count = context.snapshot.doc_count
    boosts, most = plan.boosts or (array("d", [1.0]) * doc_count, 1.0)
    leading = _leading(context, plan._replace(boosts=(boosts, most)), _SMOOTHED_DOCUMENTS)
    if not leading:
        return plan
    scores = array("d", [score for _, score in leading])
    if plan.boosts:
        boosts = boosts[:]
    elif scores[0] > plan.scoring.max_score:  # The added terms must not lift a plain cosine past 1.
        boosts = array("d", [(1 - TIE) / scores[0]]) * doc_count
    if plan.blend:  # The query's vector has already moved toward the leading hits, and more only hurts.
        return plan._replace(boosts=(boosts, most))
    near = neighbourhood(context, [doc for doc, _ in leading])
    smoothed = near.smoothed(scores, _NEIGHBOURS, _NEIGHBOURS_SHARE, _ROUNDS)
    for (doc, before), after in zip(leading, smoothed, strict=True):
        boosts[doc] *= after / before
        most = max(most, boosts[doc])
    return plan._replace(boosts=(boosts, most))


def _with_nodes(context: Context, plan: Plan, tfs: Mapping[Node, float]) -> Plan:
    more = make_plan(context, plan.scoring, Query(list(tfs)), tfs) if tfs else None
    if not more:
        return plan
    terms = [*plan.weighted_terms, *more.weighted_terms]
    return plan._replace(weighted_terms=terms, weights={**more.weights, **plan.weights})


def _leading(context: Context, plan: Plan, count: int) -> top.Ranked:
    return [(doc, score) for doc, score in top.best(context, plan, count) if score > 0]


def neighbourhood(context: Context, docs: Sequence[int]) -> Neighbourhood:
    """Return some documents as the unit vectors of the "tfidf" ranking."""
    snapshot = context.snapshot
    return Neighbourhood(
        list(vectors_of(context, docs)), TfIdf().formula(snapshot.live_count), snapshot.recent
    )
