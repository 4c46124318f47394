"""A score taken apart. The shares come from the very weights that a search adds up."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.kernel import TYPED_SHARE, Term, counts_at, query_tfs
from tfidf_store.options import SearchOptions
from tfidf_store.query.parser import check_text
from tfidf_store.query.tree import Node, Prefix, Query, written
from tfidf_store.rankings import name_of
from tfidf_store.search.bonuses import bonuses_for, ceiling
from tfidf_store.search.derived_terms import terms_of
from tfidf_store.search.filters.boosts import boost_of
from tfidf_store.search.plan import make_plan, typed_terms, with_typos_discounted
from tfidf_store.search.scoring import CosineScoring, Scoring, scoring_for
from tfidf_store.search.searcher import Searcher


@dataclass(frozen=True)
class TermExplanation:
    """One of the query's terms, or a bonus. `count` and `tf` are the document's."""

    token: str
    count: int
    tf: float
    df: int
    idf: float
    query_count: int
    query_weight: float
    document_weight: float
    contribution: float
    is_bonus: bool = False
    """For a bonus, `count` and `tf` are 1 if the document earns it, and `idf` is 1."""


@dataclass(frozen=True)
class Explanation:
    """`score` is `dot_product` / (`query_norm` × `document_norm`) × `boost`. Under BM25 both norms are 1.

    Under a `TfIdf` it is also (`cosine` × `length_factor` + `bonus`) / `ceiling` × `boost`. So
    `document_norm` is the vector's length / `length_factor`, and `query_norm` the query's × `ceiling`.

    With a model it is ((1 − `meaning`) × `words_score` + `meaning` × `passage_cosine`) × `boost`.
    """

    id: str
    ranking: str
    score: float
    dot_product: float
    query_norm: float
    document_norm: float
    terms: list[TermExplanation]
    is_match: bool
    """False if a search would leave the document out, whatever its words score."""
    documents: int
    length: int
    mean_length: float
    cosine: float | None = None
    """The plain cosine of the query and the document. BM25 has none."""
    length_factor: float = 1.0
    """(length / mean length) ^ pivot."""
    bonus: float = 0.0
    """What the document earns by its intact compounds, its file's name, its title and its headings."""
    ceiling: float = 1.0
    """Keeps a plain cosine with bonuses from passing 1."""
    boost: float = 1.0
    meaning: float = 0.0
    """The model's weight, or 0 if none took part."""
    words_score: float = 0.0
    """What the words give, before `meaning` and `boost`."""
    passage_cosine: float = 0.0
    passage: tuple[int, int] | None = None
    """The span of the passage that is nearest to the query, or None if the document has no vectors."""

    def _repr_html_(self) -> str:
        from tfidf_store.html_tables import SHOWN_ROWS, counted, table

        fields = "token", "count", "tf", "df", "idf", "query_weight", "document_weight", "contribution"
        return table(
            [field.replace("_", " ") for field in fields],
            ([getattr(term, field) for field in fields] for term in self.terms[:SHOWN_ROWS]),
            f"{self.id} scores {self.score:.3f} under {self.ranking}, by {counted(len(self.terms), 'term')}",
        )


def explain(context: Context, text: str, id: str, options: SearchOptions) -> Explanation:
    snapshot, doc = context.snapshot, context.doc_of(id)
    check_text(text)
    searcher = Searcher(context, text, options)
    scoring, query, added = scoring_for(context, options["ranking"]), searcher.query, searcher.added
    plan = make_plan(context, scoring, query._replace(required=(), excluded=()))
    tfs = with_typos_discounted(context, query_tfs(query.scored, scoring.formula))
    bonuses, length = bonuses_for(context, scoring, query, tfs), snapshot.length(context.sql, doc)
    boost = _boost(searcher, doc)
    terms = [term for each in (tfs, added) for term in _weighed(context, scoring, query, each, doc)]
    dot_product = math.fsum(term.query_weight * term.document_weight for term in terms)

    cosine, most = None, ceiling(scoring, bonuses)
    query_norm = document_norm = length_factor = 1.0
    if isinstance(scoring, CosineScoring):
        query_length, document_length = _relative_to(scoring, query, length)
        length_factor = (length / snapshot.mean_length) ** scoring.ranking.pivot or 1.0
        query_norm = plan.norm / query_length if plan else 0.0
        document_norm = _vector_length(context, scoring, doc) / document_length / length_factor
        cosine = dot_product and dot_product * most / (query_norm * document_norm * length_factor)
        document_norm = document_norm or float(bool(bonuses))
    norms, bonus = query_norm * document_norm, 0.0
    for label, term, amount in bonuses:
        earned, weight = min(_count(context, term, doc), 1), amount / most * norms
        terms.append(TermExplanation(label, earned, earned, term.df, 1.0, 1, weight, earned, 0.0, True))
        dot_product, bonus = dot_product + earned * weight, bonus + earned * amount

    blend = (searcher.plan.blend if searcher.plan else None) or searcher.blend
    meaning, nearness = (blend.weight, float(blend.cosines[doc])) if blend else (0.0, 0.0)
    unit = 1 / norms / (blend.most_of(plan) if blend and plan else 1) if norms else 0.0
    scale = unit * (1 - meaning) * boost
    score = dot_product * scale + meaning * nearness * boost
    return Explanation(
        id=id,
        ranking=name_of(scoring.ranking),
        score=min(score, scoring.max_score if boost == 1 and not added else math.inf),
        dot_product=dot_product,
        query_norm=query_norm,
        document_norm=document_norm,
        terms=[
            replace(each, contribution=each.query_weight * each.document_weight * scale) for each in terms
        ],
        is_match=searcher.is_match(doc),
        documents=snapshot.live_count,
        length=length,
        mean_length=snapshot.mean_length,
        cosine=cosine,
        length_factor=length_factor,
        bonus=bonus,
        ceiling=most,
        boost=boost,
        meaning=meaning,
        words_score=dot_product * unit,
        passage_cosine=nearness,
        passage=blend.passage(doc) if blend else None,
    )


def _boost(searcher: Searcher, doc: int) -> float:
    """Return a document's factor, of which the smoothing by `expand` is a part."""
    key, plan = searcher.options["boost"], searcher.plan
    if searcher.options["expand"] and plan:
        return float(plan.boosts[0][doc]) if plan.boosts else 1.0
    return 1.0 if key is None else boost_of(searcher.context, key, doc)


def _weighed(
    context: Context, scoring: Scoring, query: Query, tfs: Mapping[Node, float], doc: int
) -> Iterator[TermExplanation]:
    """Yield the figures of each node that any document holds, but for its contribution."""
    snapshot, typed = context.snapshot, Counter(query.scored)
    for node, label, query_tf, term in _labelled(context, query, tfs):
        idf, count = scoring.idf(term.df), _count(context, term, doc)
        if isinstance(scoring, CosineScoring):
            query_length, document_length = _relative_to(scoring, query, snapshot.length(context.sql, doc))
            tf, weight = scoring.formula.tf(count) / document_length, query_tf * idf / query_length
        else:
            tf, weight = scoring.weights(snapshot, doc >= snapshot.flushed_count).weigh(count, doc), query_tf
        yield TermExplanation(label, count, tf, term.df, idf, typed[node], weight, tf * idf, 0.0)


def _labelled(
    context: Context, query: Query, tfs: Mapping[Node, float]
) -> Iterator[tuple[Node, str, float, Term]]:
    """A word that matches other forms too has two rows: one for them all, and one for the typed form."""
    typed = typed_terms(context, query)
    for (node, tf), term in zip(tfs.items(), terms_of(context, tfs), strict=True):
        if not term.df:
            continue
        if node not in typed:
            yield node, written(node), tf, term
        else:
            share = TYPED_SHARE if typed[node].df else 0
            is_prefix = type(node) is Prefix
            yield node, written(node) + ("" if is_prefix else " (any form)"), (1 - share) * tf, term
            if share:
                yield node, written(query.as_typed[node]), share * tf, typed[node]


def _count(context: Context, term: Term, doc: int) -> int:
    postings = term.lists[doc >= context.snapshot.flushed_count]
    return int(counts_at(postings, array("I", [doc]))[0]) if postings else 0


def _relative_to(scoring: CosineScoring, query: Query, length: int) -> tuple[int, int]:
    """A relative tf divides a whole vector by its text's length. The cosine does not show it; weights do."""
    return (max(len(query.scored), 1), max(length, 1)) if scoring.ranking.tf == "relative" else (1, 1)


def _vector_length(context: Context, scoring: CosineScoring, doc: int) -> float:
    [(tokens, counts)], recent = vectors_of(context, [doc]), context.snapshot.recent
    scored = (pair for pair in zip(tokens, counts, strict=True) if recent.is_scored(pair[0]))
    return math.hypot(*(scoring.formula.tf(count) * scoring.idf(recent.df(token)) for token, count in scored))
