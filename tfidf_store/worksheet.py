"""A score as a table and the sum that leads to it, with all that is needed to redo it by hand.

The command line and the page both show these.
"""

import math
from typing import Any, NamedTuple

from tfidf_store import BM25, Explanation, TermExplanation, TfIdf
from tfidf_store.wording import counted, figure

Steps = dict[str, str | list[str]]

_TFS = {"log": "1 + ln(count)", "relative": "count / length", "count": "count", "binary": "1"}
_IDFS = {"smooth": "ln((1 + N) / (1 + df)) + 1", "plain": "ln(N / df)", "none": "1"}
_PLACES = {"name": "the file's name", "title": "the title", "heading": "a heading"}


class Worksheet(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    """Each is a word, then its figures. The last is its share of the score."""
    steps: Steps
    """What each name stands for, from the counts down to the score."""


def of_score(explanation: Explanation, ranking: TfIdf | BM25) -> Worksheet:
    words = [term for term in explanation.terms if not term.is_bonus]
    rows = [
        (term.token, term.count, term.tf, term.df, term.idf, *_product(term), term.contribution)
        for term in words
    ]
    pivot = None if isinstance(ranking, BM25) else ranking.pivot
    mean = f", against a mean of {figure(explanation.mean_length)}" if pivot != 0 else ""
    steps: Steps = {
        "N": counted(explanation.documents, "document"),
        "length": counted(explanation.length, "token") + mean,
        "tf": tf_formula(ranking),
        "idf": idf_formula(ranking),
        "document": "tf × idf",
        "query": "the word's count in the query, or less for one that was not typed"
        if pivot is None
        else "tf × idf, counting in the query",
        "product": "document × query",
        "share": "the word's part of the score",
    }
    if any(term.token.endswith("(any form)") for term in words):
        steps["forms"] = (
            "a word's query tf goes 0.75 to any form and 0.25 to the typed one, if a document has that"
        )
    if explanation.meaning and not explanation.terms:
        steps = _final_steps(explanation, "")
    elif pivot is None:
        steps |= _final_steps(explanation, " + ".join(figure(_product(term)[2]) for term in words) or "0")
    else:
        steps |= _cosine_steps(explanation, words, pivot)
    return Worksheet(
        ("word", "count", "tf", "df", "idf", "document", "query", "product", "share"), rows, steps
    )


def of_similarity(explanation: Explanation, limit: int) -> Worksheet:
    rows = []
    for term in explanation.terms[:limit]:
        of_second, of_first, product = _product(term)
        rows.append((term.token, term.df, term.idf, of_first, of_second, product, term.contribution))
    dot, norms = figure(explanation.dot_product), (explanation.query_norm, explanation.document_norm)
    steps: Steps = {
        "first, second": f"tf × idf in each, under {explanation.ranking}",
        "dot product": f"sum of products = {dot}",
        "norms": f"√(sum of weight², over every word) = {figure(norms[0])} and {figure(norms[1])}",
        "cosine": _quotient(explanation.dot_product, *norms),
        "angle": f"{math.degrees(math.acos(explanation.score)):.1f}°",
    }
    return Worksheet(("word", "df", "idf", "first", "second", "product", "share"), rows, steps)


def tf_formula(ranking: TfIdf | BM25) -> str:
    if isinstance(ranking, BM25):
        return f"count / (count + {ranking.k1:g} × (1 - {ranking.b:g} + {ranking.b:g} × length / mean))"
    return _TFS[ranking.tf] + (", or 0 if absent" if ranking.tf in ("log", "binary") else "")


def idf_formula(ranking: TfIdf | BM25) -> str:
    return "ln(1 + (N - df + 0.5) / (df + 0.5))" if isinstance(ranking, BM25) else _IDFS[ranking.idf]


def _product(term: TermExplanation) -> tuple[float, float, float]:
    return term.document_weight, float(term.query_weight), term.document_weight * term.query_weight


def _cosine_steps(explanation: Explanation, words: list[TermExplanation], pivot: float) -> Steps:
    dot = math.fsum(_product(term)[2] for term in words)
    query_norm = explanation.query_norm / explanation.ceiling
    document_norm = explanation.document_norm * explanation.length_factor
    steps: Steps = {
        "dot product": f"sum of products = {figure(dot)}",
        "query norm": f"√(sum of query²) = {figure(query_norm)}",
        "document norm": f"√(sum of document², over every word of its vector) = {figure(document_norm)}",
    }
    quotient = _quotient(dot, query_norm, document_norm)
    if not (pivot or len(words) < len(explanation.terms) or explanation.boost != 1 or explanation.meaning):
        return steps | {"score": quotient}
    steps["cosine"], formula = quotient, figure(dot and dot / (query_norm * document_norm))
    if pivot:
        steps["length factor"] = f"(length / mean) ^ {pivot:g} = {figure(explanation.length_factor)}"
        formula += f" × {figure(explanation.length_factor)}"
    return steps | _final_steps(explanation, formula)


def _final_steps(explanation: Explanation, formula: str) -> Steps:
    """Go on from what the words give, through the bonuses, the model and the boost, to the score."""
    steps: Steps = {}
    if explanation.bonus:
        scale = explanation.ceiling / (explanation.query_norm * explanation.document_norm)
        earned = [term for term in explanation.terms if term.is_bonus and term.count]
        steps["bonus"] = [f"{figure(term.query_weight * scale)} for {_reason(term.token)}" for term in earned]
        formula += f" + {figure(explanation.bonus)}"
    if explanation.ceiling != 1:
        steps["ceiling"] = f"{figure(explanation.ceiling)}, which a document with every bonus could reach"
        formula = f"({formula}) / {figure(explanation.ceiling)}"
    if explanation.meaning:
        formula = _blended(explanation, formula, steps)
    if explanation.boost != 1:
        steps["boost"] = f"{figure(explanation.boost)}, from --boost or --expand"
        formula = f"({formula}) × {figure(explanation.boost)}"
    score = figure(explanation.score)
    return steps | {"score": score if formula == score else f"{formula} = {score}"}


def _blended(explanation: Explanation, formula: str, steps: Steps) -> str:
    """Add a step for each of the score's two parts, and return their sum."""
    words, cosine, weight = explanation.words_score, figure(explanation.passage_cosine), explanation.meaning
    if explanation.cosine is None and words:
        formula = f"({formula}) / {figure(explanation.dot_product / words)}, the sum of the query's idfs,"
    steps["words"] = f"{formula} = {figure(words)}" if words else "0, as it has none of the query's"
    steps["meaning"] = "0, as it has no vectors yet; run embed"
    if explanation.passage:
        start, stop = explanation.passage
        steps["meaning"] = f"{cosine}, the cosine of the nearest passage (characters {start:,} to {stop:,})"
    return f"{1 - weight:g} × {figure(words)} + {weight:g} × {cosine}"


def _reason(token: str) -> str:
    field, _, word = token.partition(":")
    return f"{word.strip('()')} in {_PLACES[field]}" if field in _PLACES else f"holding {token} intact"


def _quotient(dot: float, first_norm: float, second_norm: float) -> str:
    if not (first_norm and second_norm):
        return "0, as a norm is 0"
    cosine = dot / (first_norm * second_norm)
    return f"{figure(dot)} / ({figure(first_norm)} × {figure(second_norm)}) = {figure(cosine)}"
