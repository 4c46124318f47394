"""A score taken apart. The shares come from the very weights that a search adds up."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tfidf_store.arrays import Ints
from tfidf_store.query.parser import parse
from tfidf_store.scoring.rankings import BM25, Ranking, name_of
from tfidf_store.search.scorers import CosineScorer
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.selection import Selection, select
from tfidf_store.search.weighted import weighted_term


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
    """`score` is `dot_product` / (`query_norm` × `document_norm`). Under BM25 both norms are 1."""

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


def explain(searcher: Searcher, text: str, id: str, ranking: Ranking, literal: bool) -> Explanation:
    index, query = searcher.index, parse(text, searcher.analyzer, literal=literal)
    slots: Ints = np.array([searcher.slot_of(id)])
    scorer, length = searcher.scorer(ranking), int(index.lengths[slots[0]])
    mean_length = index.total_length / index.document_count
    vector, typed = searcher.query_vector(scorer, query.scored), Counter(query.scored)
    # A relative tf divides a whole vector by its text's length. The cosine does not show it; the weights do.
    is_relative = not isinstance(ranking, BM25) and ranking.tf == "relative"
    query_length, document_length = (len(query.scored), max(length, 1)) if is_relative else (1, 1)

    terms = []
    for term, query_tf in zip(searcher.terms.get(typed), scorer.query_tfs(typed).values(), strict=True):
        if not len(term.slots):
            continue
        idf, counts = scorer.idf(term.df), term.counts_at(slots)
        own_sum = vector.sums_at(slots, [(weighted_term(term, scorer), query_tf)])
        share = float(scorer.corrected(slots, own_sum)[0]) / vector.norm
        if isinstance(ranking, BM25):
            tf, query_weight = float(scorer.weights(counts, slots)[0]), query_tf
        else:
            tf, query_weight = float(ranking.tf_of(counts, length)[0]), query_tf * idf / query_length
        figures = int(counts[0]), tf, term.df, idf, typed[term.name], query_weight
        terms.append(TermExplanation(term.name, *figures, tf * idf, share))

    query_norm = document_norm = 1.0
    if isinstance(scorer, CosineScorer):
        query_norm = vector.norm / query_length if vector.factors else 0.0
        document_norm = round(float(np.sqrt(scorer.norms.exact_squares(slots)[0])) / document_length, 25)
    is_allowed = len(select(searcher.terms, query, Selection(None, slots)).slots(index)) == 1
    return Explanation(
        id=id,
        ranking=name_of(ranking),
        score=float(vector.scores_at(slots)[0]),
        dot_product=sum(term.query_weight * term.document_weight for term in terms),
        query_norm=query_norm,
        document_norm=document_norm,
        terms=terms,
        is_match=is_allowed and any(term.count for term in terms),
        documents=index.document_count,
        length=length,
        mean_length=mean_length,
    )
