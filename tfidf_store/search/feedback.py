"""Pseudo-relevance feedback: the words that weigh most in the best hits join the query."""

import numpy as np

from tfidf_store.arrays import run_numbers
from tfidf_store.index.norms import idfs
from tfidf_store.index.reading import vectors_of
from tfidf_store.query.parser import Query
from tfidf_store.scoring.rankings import TfIdf
from tfidf_store.search import top
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.selection import Selection
from tfidf_store.search.weighted import QueryVector

_DOCUMENTS = 10
_WORDS = 20
_WEIGHTING = TfIdf()


def expanded(
    searcher: Searcher, query: Query, vector: QueryVector, selection: Selection
) -> tuple[Query, QueryVector]:
    """Return the query with more loose words, which together count as much as those typed."""
    index = searcher.index
    leading = sorted(top.best(vector, selection, _DOCUMENTS))
    scores = np.array([score for _, score in leading])
    if not scores.any():
        return query, vector
    tokens, counts, bounds = vectors_of(index, np.array([slot for slot, _ in leading]))
    owners = run_numbers(bounds)
    weights = _WEIGHTING.unscaled_tf_of(counts) * idfs(index, _WEIGHTING, tokens)
    weights *= (scores / np.sqrt(np.bincount(owners, weights**2)))[owners]
    numbers, places = np.unique(tokens, return_inverse=True)
    totals = np.bincount(places, weights)

    unwanted = {
        *searcher.analyzer.stems(list(searcher.analyzer.function_words)),
        *(token for clause in query.excluded for token in clause.tokens),
    }
    heaviest = (totals >= np.sort(totals)[-(_WORDS + len(unwanted)) :][0] * (1 - 1e-9)) & (totals > 0)
    named = zip(
        index.vocabulary.names(index.sql, numbers[heaviest].tolist()), totals[heaviest].tolist(), strict=True
    )
    ranked = sorted(
        (pair for pair in named if pair[0] not in unwanted), key=lambda pair: (-round(pair[1], 10), pair[0])
    )
    added = dict(ranked[:_WORDS])
    if not added:
        return query, vector

    tfs = {term.term.name: tf for term, tf in vector.factors}
    share = sum(tfs.values()) / sum(added.values())
    for token, weight in added.items():
        tfs[token] = tfs.get(token, 0.0) + weight * share
    wider = searcher.weighted_vector(vector.scorer, tfs)
    wider.weightless += vector.weightless
    return query._replace(loose=[*query.loose, *added]), wider
