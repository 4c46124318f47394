"""Figures about one token, and about the whole store."""

from dataclasses import dataclass

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.state import Index
from tfidf_store.scoring.rankings import name_of
from tfidf_store.search.searcher import Searcher
from tfidf_store.tables import documents, schema
from tfidf_store.tables.documents import is_storable_name


@dataclass(frozen=True)
class Stats:
    documents: int
    tokens: int
    """How many distinct tokens the live documents hold."""
    total_length: int
    mean_length: float
    segments: int
    bytes: int
    """The size of the whole database."""
    ranking: str
    analyzer: Analyzer
    format: str = schema.REVISION


def stats(index: Index) -> Stats:
    return Stats(
        documents=index.document_count,
        tokens=int(np.count_nonzero((index.df > 0) & ~index.is_spelling)),
        total_length=index.total_length,
        mean_length=index.total_length / max(index.document_count, 1),
        segments=len(index.segments),
        bytes=documents.database_bytes(index.sql),
        ranking=name_of(index.settings.ranking),
        analyzer=index.settings.analyzer,
    )


def _live_token(searcher: Searcher, word: str) -> tuple[str, int] | None:
    """Return the token that a word stands for, and its df. A token stands for itself: "Running" for "run"."""
    if not isinstance(word, str):
        raise InvalidInputError(f"the token must be a string, not {type(word).__name__}")
    index, analyzer = searcher.index, searcher.analyzer
    names = [
        name for name in (word, " ".join(analyzer.stems(analyzer.words(word)))) if is_storable_name(name)
    ]
    for name, number in zip(names, index.vocabulary.numbers(index.sql, names), strict=True):
        if number is not None and index.df[number] and not index.is_spelling[number]:
            return name, int(index.df[number])
    return None


def df(searcher: Searcher, word: str) -> int:
    found = _live_token(searcher, word)
    return found[1] if found else 0


def postings(searcher: Searcher, word: str) -> dict[str, int]:
    """Return the token's count in each document that has it, oldest first."""
    if (found := _live_token(searcher, word)) is None:
        return {}
    index, [term] = searcher.index, searcher.terms.get([found[0]])
    ids = documents.field_values(index.sql, "id", index.documents[term.slots].tolist())
    return dict(zip(ids, term.counts.tolist(), strict=True))
