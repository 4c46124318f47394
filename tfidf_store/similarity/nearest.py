"""Which documents point the same way as another, or as a text, and why."""

import math
from collections import Counter
from collections.abc import Iterator

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.index.term_dictionary import flushed_lists, names_of, numbers_of, terms_of
from tfidf_store.kernel import PostingList
from tfidf_store.models import Where, real_number, whole_number
from tfidf_store.query.tree import Node, Query
from tfidf_store.rankings import RankingChoice, name_of
from tfidf_store.search import top
from tfidf_store.search.explanation import Explanation, TermExplanation
from tfidf_store.search.filters.passing import selected
from tfidf_store.search.hits import Hits, load_hits
from tfidf_store.search.plan import Plan, make_plan, summed, with_plain_summed
from tfidf_store.search.scoring import Scoring, scoring_for
from tfidf_store.similarity.weights import counted, tf_function, weights_of
from tfidf_store.thresholds import THRESHOLDS

_SUMMED_DOCUMENTS_PER_TERM = 100
"""In a smaller store, adding up whole lists is quicker than skipping through them side by side."""


def similar(
    context: Context,
    id: str | None,
    text: str | None,
    limit: int,
    where: Where | None,
    min_score: float | None,
    ranking: RankingChoice,
    meaning: float,
) -> Hits:
    """Return the documents nearest to one of them, or else to a text."""
    if (id is None) == (text is None):
        raise InvalidInputError("similar takes either an id or text=")
    snapshot, limit = context.snapshot, whole_number("limit", limit)
    least = None if min_score is None else real_number("min_score", min_score)
    weight = real_number("meaning", meaning, 0, 1)
    scoring = scoring_for(context, snapshot.settings.chosen_cosine(ranking))
    selection = selected(context, where)
    own = None if id is None else context.doc_of(id)
    counts, named, unknown = _of_text(context, text) if own is None else (_of_document(context, own), {}, [])

    numbers = sorted(counts, key=snapshot.recent.df, reverse=True)
    common, rare = numbers[: THRESHOLDS.separate_terms], numbers[THRESHOLDS.separate_terms :]
    names = [named[number] for number in common] if named else names_of(context, common)
    tfs: dict[Node, float] = {
        name: scoring.query_tf(counts[number]) for name, number in zip(names, common, strict=True)
    }
    plan = make_plan(context, scoring, Query(names), tfs) if tfs else None
    if plan:
        unknown_norm = scoring.idf(1) * math.hypot(*map(scoring.query_tf, unknown)) if unknown else 0.0
        if snapshot.doc_count < _SUMMED_DOCUMENTS_PER_TERM * len(common):
            plan = plan._replace(weighted_terms=with_plain_summed(context, scoring, plan.weighted_terms))
        if rare:
            plan = _with_summed(context, plan, counts, rare, own)
        plan = plan._replace(norm=math.hypot(plan.norm, unknown_norm))
    if weight and scoring.has_model:
        from tfidf_store.search.blend import Blend

        blend = (
            Blend.of_text(context, text or "", weight) if own is None else Blend.of_doc(context, own, weight)
        )
        plan = blend.joining(context, scoring, Query(names), plan)
    if plan is None or not limit:
        return Hits()
    plan = plan._replace(selection=selection)

    ranked = top.best(context, plan, min(limit + 1, snapshot.doc_count), least)
    ranked = [pair for pair in ranked if pair[0] != own][:limit]
    if rare:  # Only the tokens that a hit holds need names, to be highlighted.
        held = {number for each, _ in vectors_of(context, [doc for doc, _ in ranked]) for number in each}
        names += names_of(context, list(held.intersection(rare)))
    return load_hits(context, ranked, Query(names), plan.weights, plan.blend)


def explain_similarity(context: Context, id_a: str, id_b: str, choice: RankingChoice) -> Explanation:
    """Return the cosine of two documents, with a term for each token that they share, weightiest first."""
    snapshot = context.snapshot
    ranking = snapshot.settings.chosen_cosine(choice)
    a, b = counted(context, context.doc_of(id_a)), counted(context, context.doc_of(id_b))
    weights_a, weights_b = weights_of(context, a, ranking), weights_of(context, b, ranking)
    norm_a, norm_b = math.hypot(*weights_a.values()), math.hypot(*weights_b.values())
    tf, idf = tf_function(context, ranking), ranking.formula(snapshot.live_count).idf
    products = {token: weight * weights_b[token] for token, weight in weights_a.items() if token in weights_b}
    terms = [
        TermExplanation(
            token=token,
            count=b.counts[token],
            tf=tf(b.counts[token], b.length),
            df=b.dfs[token],
            idf=idf(b.dfs[token]),
            query_count=a.counts[token],
            query_weight=weights_a[token],
            document_weight=weights_b[token],
            contribution=products[token] and products[token] / (norm_a * norm_b),
        )
        for token in sorted(products, key=lambda token: (-products[token], token))
    ]
    dot_product = math.fsum(products.values())
    cosine = (
        1.0 if dot_product and weights_a == weights_b else dot_product and dot_product / (norm_a * norm_b)
    )
    return Explanation(
        id=id_b,
        ranking=name_of(ranking),
        score=min(cosine, 1.0),
        cosine=min(cosine, 1.0),
        dot_product=dot_product,
        query_norm=norm_a,
        document_norm=norm_b,
        terms=terms,
        is_match=bool(terms),
        documents=snapshot.live_count,
        length=b.length,
        mean_length=snapshot.total_length / snapshot.live_count,
    )


def _of_document(context: Context, doc: int) -> dict[int, int]:
    """Return the count of each scored token, by its number."""
    [(numbers, counts)], is_scored = vectors_of(context, [doc]), context.snapshot.recent.is_scored
    return {number: count for number, count in zip(numbers, counts, strict=True) if is_scored(number)}


def _of_text(context: Context, text: str | None) -> tuple[dict[int, int], dict[int, str], list[int]]:
    """Return what `_of_document` would, those tokens' names, and the counts of those that no document has."""
    counts, df = Counter(context.snapshot.settings.analyzer.tokens(text)), context.snapshot.recent.df  # type: ignore[arg-type]
    if len(counts) > THRESHOLDS.separate_terms:
        numbers = numbers_of(context, list(counts))
    else:  # The plan will need all their terms.
        numbers = [max(term.tokens, default=0) for term in terms_of(context, counts)]
    named = {number: name for number, name in zip(numbers, counts, strict=True) if df(number)}
    return {number: counts.pop(name) for number, name in named.items()}, named, list(counts.values())


def _with_summed(
    context: Context, plan: Plan, counts: dict[int, int], rare: list[int], own: int | None
) -> Plan:
    """Add the rare tokens to a plan as one term, without naming or caching them."""
    scoring, df = plan.scoring, context.snapshot.recent.df
    shared = {number: counts[number] for number in rare if own is None or df(number) > 1}
    norm = math.hypot(
        *(scoring.query_tf(count) * scoring.idf(df(number)) for number, count in counts.items())
    )
    weighted = summed(context, scoring, _lists(context, scoring, shared))
    return plan._replace(weighted_terms=[*plan.weighted_terms, weighted], norm=norm or 1.0)


def _lists(
    context: Context, scoring: Scoring, counts: dict[int, int]
) -> Iterator[tuple[int, PostingList, float]]:
    recent = context.snapshot.recent
    factors = {
        number: factor
        for number, count in counts.items()
        if (factor := scoring.query_tf(count) * scoring.idf(recent.df(number)) ** 2)
    }
    for number, postings in flushed_lists(context, factors):
        yield 0, postings, factors[number]
    for number in filter(recent.touches, factors):
        if logged := recent.postings(number):
            yield 1, logged, factors[number]
