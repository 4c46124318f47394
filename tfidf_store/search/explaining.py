"""A score taken apart. The shares come from the very weights that a search adds up."""

import math
from array import array
from collections import Counter
from dataclasses import dataclass

from tfidf_store.index.context import Context
from tfidf_store.index.vectors import vectors_of
from tfidf_store.kernel import counts_at
from tfidf_store.query.tree import Prefix
from tfidf_store.scoring.rankings import name_of
from tfidf_store.search import nodes, searching
from tfidf_store.search.options import Matching
from tfidf_store.search.plan import plan_for, typed_tfs
from tfidf_store.search.planning import planned
from tfidf_store.search.scoring import CosineScoring, scoring_for


@dataclass(frozen=True)
class TermExplanation:
    """One of the query's tokens. `count` and `tf` are the document's."""

    token: str
    count: int
    tf: float
    df: int
    idf: float
    query_count: int
    query_weight: float
    document_weight: float
    contribution: float


@dataclass(frozen=True)
class Explanation:
    """`score` is `dot_product` / (`query_norm` × `document_norm`). Under BM25 both norms are 1.

    Under a pivot, `document_norm` is the length of the document's vector divided by `length_factor`.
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


def explain(context: Context, text: str, id: str, matching: Matching) -> Explanation:
    snapshot, doc = context.snapshot, context.doc_of(id)
    scoring, (query, _) = scoring_for(context, matching.ranking), planned(context, text, matching)
    plan = plan_for(context, scoring, query._replace(required=(), excluded=()))
    part, length = int(doc >= snapshot.flushed_count), snapshot.length(context.sql, doc)
    tfs, typed = typed_tfs(scoring, query.scored), Counter(query.scored)
    query_length = document_length = 1
    query_norm = document_norm = length_factor = 1.0
    if isinstance(scoring, CosineScoring):
        # A relative tf divides a whole vector by its text's length. The cosine does not show it; weights do.
        if scoring.ranking.tf == "relative":
            query_length, document_length = max(len(query.scored), 1), max(length, 1)
        length_factor = (length / snapshot.mean_length) ** scoring.ranking.pivot or 1.0
        query_norm = plan.norm / query_length if plan else 0.0
        document_norm = _vector_length(context, scoring, doc) / document_length / length_factor

    terms = []
    for (node, query_tf), term in zip(tfs.items(), nodes.terms_of(context, tfs), strict=True):
        if term.df:
            idf, postings = scoring.idf(term.df), term.lists[part]
            count = counts_at(postings, array("I", [doc]))[0] if postings else 0
            if isinstance(scoring, CosineScoring):
                tf, weight = scoring.formula.tf(count) / document_length, query_tf * idf / query_length
            else:
                tf, weight = scoring.weights(snapshot, part).weigh(count, doc), query_tf
            share = weight * tf * idf and weight * tf * idf / (query_norm * document_norm)
            name = node.start + "*" if isinstance(node, Prefix) else str(node)
            terms.append(TermExplanation(name, count, tf, term.df, idf, typed[node], weight, tf * idf, share))

    score = min(math.fsum(term.contribution for term in terms), scoring.most)
    return Explanation(
        id=id,
        ranking=name_of(scoring.ranking),
        score=score,
        dot_product=math.fsum(term.query_weight * term.document_weight for term in terms),
        query_norm=query_norm,
        document_norm=document_norm,
        terms=terms,
        is_match=doc in searching.matches(context, text, matching),
        documents=snapshot.live_count,
        length=length,
        mean_length=snapshot.mean_length,
        cosine=score / length_factor if scoring.is_cosine else None,
        length_factor=length_factor,
    )


def _vector_length(context: Context, scoring: CosineScoring, doc: int) -> float:
    [(tokens, counts)], recent = vectors_of(context, [doc]), context.snapshot.recent
    scored = (pair for pair in zip(tokens, counts, strict=True) if recent.is_scored(pair[0]))
    return math.hypot(*(scoring.formula.tf(count) * scoring.idf(recent.df(token)) for token, count in scored))
