"""Scores, cosines and weights, taken apart."""

import heapq
from typing import Any

from tfidf_store import Explanation, Store, ranking_from
from tfidf_store.web.endpoints.titles import named

_CURVE_STEPS = 64


def explain(store: Store, *, id: str, q: str, limit: int = 25, **matching: Any) -> dict[str, Any]:
    return _described(store, store.explain(q, id, **matching), limit)


def similarity(
    store: Store, *, id: str, other: str, ranking: str | None = None, limit: int = 25
) -> dict[str, Any]:
    explanation = store.explain_similarity(id, other, ranking=ranking)
    return _described(store, explanation, limit) | {"first": named(store.get(id))}


def term(store: Store, *, word: str, ranking: str | None = None, limit: int = 12) -> dict[str, Any]:
    found = store.term(word, ranking=ranking, limit=limit)
    idf_of = (store.ranking if ranking is None else ranking_from(ranking)).idf_of
    dfs = {round(found.documents ** (step / _CURVE_STEPS)) for step in range(_CURVE_STEPS + 1)}
    return vars(found) | {
        "weights": [vars(each) | named(store.get(each.id)) for each in found.weights],
        "curve": [
            (df, idf_of(found.documents, df)) for df in sorted(dfs | {found.df}) if 0 < df <= found.documents
        ],
    }


def _described(store: Store, explanation: Explanation, limit: int) -> dict[str, Any]:
    weightiest = heapq.nlargest(limit, explanation.terms, key=lambda term: term.contribution)
    terms = {"terms": list(map(vars, weightiest)), "term_count": len(explanation.terms)}
    return vars(explanation) | named(store.get(explanation.id)) | terms
