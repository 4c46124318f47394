"""Documents as vectors: their weights, their keywords, and which others point the same way."""

import math
from collections import Counter

import numpy as np

from tfidf_store.analysis.analyzer import SPELLING_MARK
from tfidf_store.index.norms import idfs
from tfidf_store.index.reading import vectors_of
from tfidf_store.query.parser import Query
from tfidf_store.scoring.rankings import TfIdf
from tfidf_store.search.hits import Hit
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.searching import Page, hits
from tfidf_store.search.selection import Selection


def token_counts(searcher: Searcher, slot: int) -> dict[str, int]:
    """Return how often a document has each of its tokens, spellings included."""
    index = searcher.index
    tokens, counts, _ = vectors_of(index, np.array([slot]))
    return dict(zip(index.vocabulary.names(index.sql, tokens.tolist()), counts.tolist(), strict=True))


def vector(searcher: Searcher, id: str, ranking: TfIdf) -> dict[str, float]:
    """Return tf × idf for each of a document's tokens, heaviest first."""
    index, slot = searcher.index, searcher.slot_of(id)
    tokens, counts, _ = vectors_of(index, np.array([slot]))
    weights = ranking.tf_of(counts, int(index.lengths[slot])) * idfs(index, ranking, tokens)
    is_scored = ~index.is_spelling[tokens]
    pairs = zip(
        index.vocabulary.names(index.sql, tokens[is_scored].tolist()),
        weights[is_scored].tolist(),
        strict=True,
    )
    return dict(sorted(pairs, key=lambda pair: (-pair[1], pair[0])))


def keywords(searcher: Searcher, id: str, limit: int) -> list[tuple[str, float]]:
    """Return a document's heaviest tokens, each stem spelt as the document most often spells it."""
    heaviest = list(vector(searcher, id, searcher.cosine(None)).items())[:limit]
    if not searcher.analyzer.language:
        return heaviest
    counts = token_counts(searcher, searcher.slot_of(id))
    spellings = sorted((-count, name[1:]) for name, count in counts.items() if name.startswith(SPELLING_MARK))
    words = [word for _, word in reversed(spellings)]
    spelt = dict(zip(searcher.analyzer.stems(words), words, strict=True))
    return [
        (" ".join(spelt.get(stem, stem) for stem in token.split(" ")), weight) for token, weight in heaviest
    ]


def similarity(searcher: Searcher, id_a: str, id_b: str, ranking: TfIdf) -> float:
    a, b = vector(searcher, id_a, ranking), vector(searcher, id_b, ranking)
    dot = math.fsum(weight * b.get(token, 0.0) for token, weight in a.items())
    squares = [math.fsum(weight * weight for weight in each.values()) for each in (a, b)]
    return min(1.0, dot / math.sqrt(squares[0] * squares[1])) if dot else 0.0


def similar(
    searcher: Searcher,
    id: str | None,
    text: str,
    ranking: TfIdf,
    selection: Selection,
    min_score: float | None,
    limit: int,
) -> list[Hit]:
    """Return the documents nearest to one of them, or else to a text."""
    scorer = searcher.scorer(ranking)
    if id is None:
        counts: dict[str, int] = Counter(searcher.analyzer.tokens(text))
    else:
        slot = searcher.slot_of(id)
        counts = {
            name: count for name, count in token_counts(searcher, slot).items() if name[0] != SPELLING_MARK
        }
        selection = selection.without(np.array([slot]), searcher.index)
    tfs = scorer.query_tfs(counts)
    query = searcher.weighted_vector(scorer, tfs)
    if query.factors and id is None:
        unknown = [
            tf for term, tf in zip(searcher.terms.get(tfs), tfs.values(), strict=True) if not len(term.slots)
        ]
        query.norm = math.hypot(query.norm, scorer.idf(1) * math.hypot(*unknown))
    tokens = list(counts)
    found = query if query.factors or query.weightless else None
    return hits(searcher, Query(tokens, tokens), found, selection, min_score, Page(limit))
