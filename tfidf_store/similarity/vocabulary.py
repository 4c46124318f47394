"""The scored tokens of a store, within scikit-learn's limits."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.unscored_tokens import UNSCORED_MARK, is_unscored
from tfidf_store.errors import InvalidInputError, MissingExtraError
from tfidf_store.index.context import Context
from tfidf_store.kernel import dfs_of, places_between
from tfidf_store.models import real_number, whole_number
from tfidf_store.rankings import RankingChoice, TfIdf
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.similarity.rows import totals
from tfidf_store.tables import tokens


class Limits(NamedTuple):
    """An integer is a number of documents, and a float a share of them."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None


class Vocabulary(NamedTuple):
    """Tokens, with the number and the df of each."""

    tokens: list[str]
    numbers: list[int]
    dfs: list[int]

    def spellings(self) -> dict[str, int]:
        """Return the df of each unscored token."""
        return {
            token: df for token, df in zip(self.tokens, self.dfs, strict=True) if df and is_unscored(token)
        }


def vocabulary(context: Context, limits: Limits) -> dict[str, int]:
    found = within(context, all_tokens(context), limits)
    return dict(zip(found.tokens, found.dfs, strict=True))


def idfs(context: Context, choice: RankingChoice, limits: Limits) -> dict[str, float]:
    ranking, found = context.snapshot.settings.chosen(choice), within(context, all_tokens(context), limits)
    idf_of = cache(lambda df: ranking.idf_of(context.snapshot.live_count, df))
    return dict(zip(found.tokens, map(idf_of, found.dfs), strict=True))


def all_tokens(context: Context) -> Vocabulary:
    """Return the store's tokens in no order, unscored ones and those that are no longer live among them."""
    snapshot = context.snapshot
    names, numbers = tokens.in_order(context.sql)
    names += snapshot.new_tokens
    numbers += snapshot.new_tokens.values()
    return Vocabulary(names, numbers, dfs_of(snapshot.recent.all_dfs(), numbers))


def within(context: Context, everything: Vocabulary, limits: Limits) -> Vocabulary:
    def counts() -> Sequence[float]:
        return totals(context, TfIdf(), passing_docs(context, None))[1]

    return limited(everything, limits, context.snapshot.live_count, counts)


def limited(
    everything: Vocabulary, limits: Limits, documents: int, counts: Callable[[], Sequence[float]]
) -> Vocabulary:
    """Return the scored tokens within the limits, sorted. `counts` gives occurrences by token number."""
    least, most = _df_range(limits, documents)
    wanted = None if limits.max_features is None else whole_number("max_features", limits.max_features, 1)
    names, numbers, dfs = everything
    kept = places_between(dfs, least, most)
    kept.sort(key=names.__getitem__)
    unscored = bisect_left(kept, UNSCORED_MARK, key=names.__getitem__)
    del kept[unscored : bisect_left(kept, True, unscored, key=lambda at: not is_unscored(names[at]))]
    if wanted is not None and len(kept) > wanted:
        counted = counts()
        kept = [kept[at] for at in sorted(_commonest([counted[numbers[at]] for at in kept], wanted))]
    return Vocabulary([names[at] for at in kept], [numbers[at] for at in kept], [dfs[at] for at in kept])


def _commonest(counts: list[float], wanted: int) -> list[int]:
    """This is the very sort that scikit-learn makes, so that ties fall the same way."""
    try:
        import numpy as np
    except ImportError as error:
        raise MissingExtraError("max_features", "matrix") from error
    places: list[int] = (-np.array(counts)).argsort()[:wanted].tolist()
    return places


def _df_range(limits: Limits, documents: int) -> tuple[int, int]:
    least, most = (
        _documents("min_df", limits.min_df, documents),
        _documents("max_df", limits.max_df, documents),
    )
    are_alike = isinstance(limits.min_df, Integral) == isinstance(limits.max_df, Integral)
    is_open = not isinstance(limits.max_df, Integral) and limits.max_df == 1
    if limits.max_df < limits.min_df if are_alike else most < least and documents and not is_open:
        raise InvalidInputError("max_df allows fewer documents than min_df asks for; widen them")
    return min(max(math.ceil(least), 1), documents + 1), min(math.floor(most), documents)


def _documents(name: str, limit: float, documents: int) -> float:
    if isinstance(limit, Integral):
        return whole_number(name, limit)
    return real_number(f"{name}, as a share of the documents,", limit, 0, 1) * documents


def labeller(analyzer: Analyzer, counts: Mapping[str, float]) -> Callable[[str], str]:
    """Return what spells each stem of a token in its commonest way, given counts of the spellings' tokens."""
    if not analyzer.language or analyzer.chars:
        return str
    marked = (
        (-count, name.removeprefix(UNSCORED_MARK)) for name, count in counts.items() if is_unscored(name)
    )
    words = [word for _, word in sorted(marked, reverse=True) if not is_unscored(word)]
    spelt = dict(zip(analyzer.stems(words), words, strict=True))
    return lambda token: " ".join(spelt.get(stem, stem) for stem in token.split(" "))
