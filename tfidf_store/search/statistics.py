"""Figures about one token, and about the whole store."""

from dataclasses import dataclass

from tfidf_store import kernel
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.unscored_tokens import is_unscored
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import number_of, terms_of
from tfidf_store.rankings import RankingChoice, name_of
from tfidf_store.tables import documents, followed, passages
from tfidf_store.tables.format import REVISION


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
    model: str | None = None
    passages: int = 0
    """How many have a vector."""
    pending_vectors: int = 0
    """How many documents wait for their vectors."""
    format: str = REVISION
    kernel: str = "compiled" if kernel.IS_COMPILED else "plain Python"
    follows: str | None = None
    """The table that the collection follows."""
    pending: int = 0
    """How many of its rows have changes that could not be applied yet, and are left out."""


def stats(context: Context) -> Stats:
    snapshot, model = context.snapshot, passages.model(context.sql)
    return Stats(
        documents=snapshot.live_count,
        tokens=_token_count(context),
        total_length=snapshot.total_length,
        mean_length=snapshot.total_length / max(snapshot.live_count, 1),
        segments=len(snapshot.generation.segments),
        bytes=documents.database_bytes(context.sql),
        ranking=name_of(snapshot.settings.ranking),
        analyzer=snapshot.settings.analyzer,
        model=model.name if model else None,
        passages=passages.live_count(context.sql) if model else 0,
        pending_vectors=len(passages.pending(context.sql)) if model else 0,
        follows=source.table if (source := followed.source_of(context.sql)) else None,
        pending=len(snapshot.left_out),
    )


def _token_count(context: Context) -> int:
    snapshot = context.snapshot
    key = snapshot.generation.stamp, "token count", None
    stamp, count = context.cache.get(key) or (None, 0)
    if stamp != snapshot.stamp:
        count = kernel.scored_token_count(snapshot.recent.all_dfs())
        context.cache.put(key, (snapshot.stamp, count), 0)
    return count


def live_token(context: Context, word: str) -> tuple[str, int] | None:
    """Return the token that a word stands for, and its df. A token stands for itself: "Running" for "run"."""
    if not isinstance(word, str):
        raise InvalidInputError(f"the token must be a string, not {type(word).__name__}")
    analyzer = context.snapshot.settings.analyzer
    return _live(context, word) or _live(context, " ".join(analyzer.stems(analyzer.spellings(word))))


def _live(context: Context, word: str) -> tuple[str, int] | None:
    for name in documents.storable_names([word]):
        if not is_unscored(name) and (found := context.snapshot.recent.df(number_of(context, name))):
            return name, found
    return None


def df(context: Context, word: str) -> int:
    found = live_token(context, word)
    return found[1] if found else 0


def idf(context: Context, word: str, choice: RankingChoice) -> float:
    ranking, found = context.snapshot.settings.chosen(choice), df(context, word)
    return ranking.idf_of(context.snapshot.live_count, found) if found else 0.0


def postings(context: Context, word: str) -> dict[str, int]:
    """Return the token's count in each document that has it, oldest first."""
    found = live_token(context, word)
    counts_by_id: dict[str, int] = {}
    for each in filter(None, terms_of(context, found[:1])[0].lists if found else ()):
        docs, counts = kernel.decode_list(each, context.snapshot.live)
        counts_by_id.update(zip(context.ids_of(docs), counts, strict=True))
    return counts_by_id
