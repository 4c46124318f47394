"""Tf × idf, for the tokens of one document and for one token in its documents."""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tfidf_store.analysis.unscored_tokens import is_unscored
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.index.term_dictionary import names_of, terms_of
from tfidf_store.kernel import decode_list
from tfidf_store.models import whole_number
from tfidf_store.rankings import BM25, Ranking, RankingChoice, name_of
from tfidf_store.search.statistics import live_token


@dataclass(frozen=True)
class TermWeight:
    """A token in one document, whose `length` is in tokens. `weight` is tf × idf."""

    id: str
    count: int
    length: int
    tf: float
    weight: float


@dataclass(frozen=True)
class Term:
    """A token that `df` of the store's `documents` hold, and its weights in them, heaviest first."""

    token: str
    ranking: str
    documents: int
    df: int
    idf: float
    weights: list[TermWeight]
    parts: list["Term"] = field(default_factory=list)
    """For a word such as `pg_dump`, which is no token itself: the tokens that it is indexed as."""


class Counted(NamedTuple):
    """A document or a text, as the count and the df of each of its tokens, unscored ones among them."""

    counts: Mapping[str, int]
    dfs: Mapping[str, int]
    length: int


def counted(context: Context, doc: int) -> Counted:
    snapshot = context.snapshot
    [(numbers, counts)] = vectors_of(context, [doc])
    names = names_of(context, numbers)
    return Counted(
        dict(zip(names, counts, strict=True)),
        dict(zip(names, map(snapshot.recent.df, numbers), strict=True)),
        snapshot.length(context.sql, doc),
    )


def tf_function(context: Context, ranking: Ranking) -> Callable[[int, int], float]:
    """Return what gives a token's tf, from its count in a document and that document's length."""
    if isinstance(ranking, BM25):
        k1, b, mean = ranking.k1, ranking.b, context.snapshot.mean_length
        return lambda count, length: count and count / (count + k1 * (1 - b + b * length / mean))
    if ranking.tf == "relative":
        return lambda count, length: count / max(length, 1)
    tf = ranking.formula(0).tf
    return lambda count, _: tf(count)


def weights_of(context: Context, text: Counted, choice: RankingChoice) -> dict[str, float]:
    """Return tf × idf for each scored token, heaviest first. One that no document holds has the df 1."""
    ranking = context.snapshot.settings.chosen_cosine(choice)
    tf, idf = tf_function(context, ranking), ranking.formula(context.snapshot.live_count).idf
    negated = [
        (-tf(count, text.length) * idf(text.dfs[token] or 1), token)
        for token, count in text.counts.items()
        if not is_unscored(token)
    ]
    return {token: -weight for weight, token in sorted(negated)}


def vector(context: Context, id: str, choice: RankingChoice) -> dict[str, float]:
    return weights_of(context, counted(context, context.doc_of(id)), choice)


def term(context: Context, word: str, choice: RankingChoice, limit: int | None) -> Term:
    whole = _term(context, word, choice, limit)
    spellings = [] if whole.df else context.snapshot.settings.analyzer.spellings(word)
    parts = [_term(context, each, choice, limit) for each in dict.fromkeys(spellings)]
    return replace(whole, parts=parts) if any(part.df for part in parts) else whole


def _term(context: Context, word: str, choice: RankingChoice, limit: int | None) -> Term:
    snapshot = context.snapshot
    ranking, found = snapshot.settings.chosen(choice), live_token(context, word)
    most = snapshot.live_count if limit is None else whole_number("limit", limit)
    if found is None:
        return Term(word, name_of(ranking), snapshot.live_count, 0, 0.0, [])
    token, df = found
    tf, idf = tf_function(context, ranking), ranking.idf_of(snapshot.live_count, df)
    postings = (
        (doc, count, snapshot.length(context.sql, doc))
        for each in filter(None, terms_of(context, [token])[0].lists)
        for doc, count in zip(*decode_list(each, snapshot.live), strict=True)
    )
    heaviest = heapq.nlargest(min(most, df), postings, key=lambda posting: tf(posting[1], posting[2]))
    weights = [
        TermWeight(id, count, length, tf(count, length), tf(count, length) * idf)
        for id, (_, count, length) in zip(
            context.ids_of([each[0] for each in heaviest]), heaviest, strict=True
        )
    ]
    return Term(token, name_of(ranking), snapshot.live_count, df, idf, weights)
