"""Scores, cosines and weights, taken apart."""

import heapq
from typing import Any

from tfidf_store import Explanation, Store, Term, ranking_from, worksheet
from tfidf_store.web.endpoints.titles import named
from tfidf_store.wording import figure

_CURVE_STEPS = 64


def explain(store: Store, *, id: str, q: str, limit: int = 25, **matching: Any) -> dict[str, Any]:
    explanation = store.explain(q, id, **matching)
    sheet = worksheet.of_score(explanation, ranking_from(matching.get("ranking") or store.ranking))
    return _described(store, explanation, sheet, limit)


def similarity(
    store: Store, *, id: str, other: str, ranking: str | None = None, limit: int = 25
) -> dict[str, Any]:
    explanation = store.explain_similarity(id, other, ranking=ranking)
    sheet = worksheet.of_similarity(explanation, limit)
    return _described(store, explanation, sheet, limit) | {"first": named(store.get(id))}


def term(store: Store, *, word: str, ranking: str | None = None, limit: int = 12) -> dict[str, Any]:
    found = store.term(word, ranking=ranking, limit=limit)
    idf_of = (store.ranking if ranking is None else ranking_from(ranking)).idf_of
    dfs = {round(found.documents ** (step / _CURVE_STEPS)) for step in range(_CURVE_STEPS + 1)}
    return _term(store, found) | {
        "parts": [_term(store, part) for part in found.parts],
        "together": store.count('"' + word.replace('"', " ") + '"', meaning=0) if found.parts else found.df,
        "curve": [
            (df, idf_of(found.documents, df)) for df in sorted(dfs | {found.df}) if 0 < df <= found.documents
        ],
    }


def _term(store: Store, term: Term) -> dict[str, Any]:
    return vars(term) | {"weights": [vars(each) | named(store.get(each.id)) for each in term.weights]}


def _described(
    store: Store, explanation: Explanation, sheet: worksheet.Worksheet, limit: int
) -> dict[str, Any]:
    weightiest = heapq.nlargest(limit, explanation.terms, key=lambda term: term.contribution)
    terms = {"terms": list(map(vars, weightiest)), "term_count": len(explanation.terms)}
    printed = sheet._replace(rows=[(word, *map(figure, numbers)) for word, *numbers in sheet.rows])
    return vars(explanation) | named(store.get(explanation.id)) | terms | {"worksheet": printed._asdict()}
