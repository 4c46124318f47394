"""A query with the statistics of one snapshot: what each term weighs, and what a match must meet."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tfidf_store.index import term_dictionary as dictionary
from tfidf_store.index.context import Context
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.kernel import (
    FLAT_WEIGHTS,
    PostingList,
    Tally,
    Term,
    WeightedTerm,
    query_tfs,
    weigh_terms,
)
from tfidf_store.query.tree import InField, Near, Node, Phrase, Query
from tfidf_store.search import derived_terms
from tfidf_store.search.derived_terms import as_indexed
from tfidf_store.search.scoring import Scoring
from tfidf_store.search.selection import Selection
from tfidf_store.thresholds import THRESHOLDS

_NEAR_SPELLING_SHARE = 0.25
_TOKENS_ONLY = frozenset([str])


class Plan(NamedTuple):
    """A document's score is the sum of factor × weight over the terms, corrected, boosted, and scaled."""

    scoring: Scoring
    weighted_terms: list[WeightedTerm]
    norm: float
    """The length of the query's vector, or 1 under BM25. A plain cosine's also makes room for bonuses."""
    phrases: list[tuple[Phrase, list[Term]]]
    """Each is required. Its words are required terms too."""
    excluded: list[Term]
    selection: Selection | None = None
    """None allows every live document."""
    boosts: tuple[Any, float] | None = None
    """An array with a factor for each doc id, and the highest of them."""

    @property
    def scale(self) -> float:
        return self.scoring.scale / self.norm

    def among(self, selection: Selection) -> "Plan":
        """Return the plan for these documents alone."""
        return Plan(
            self.scoring, self.weighted_terms, self.norm, self.phrases, self.excluded, selection, self.boosts
        )

    def mask(self, snapshot: Snapshot) -> bytes | None:
        """Return a byte for each doc id, 0 if it may not match. None allows all."""
        return self.selection.mask if self.selection else snapshot.live


def with_typos_discounted(context: Context, tfs: Mapping[Node, float]) -> dict[Node, float]:
    """Near spellings count in full only where no document holds the word as it was typed."""
    discounted = dict(tfs)
    for node in tfs:
        inner = node.node if type(node) is InField else node
        if type(inner) is Near and derived_terms.terms_of(context, [inner.exact])[0].df:
            discounted[node] *= _NEAR_SPELLING_SHARE
    return discounted


def make_plan(
    context: Context, scoring: Scoring, query: Query, tfs: Mapping[Node, float] | None = None
) -> Plan | None:
    """Return None if nothing can match. `tfs` may stand in for the query's scored nodes."""
    scored, conditions, excluded, _, compounds, searches_names = query
    if tfs is None:
        tfs = query_tfs(scored, scoring.formula)
    required, phrases = _required(conditions) if conditions else ({}, {})
    wanted = {**tfs, **required} if required else tfs
    if has_only_tokens := _TOKENS_ONLY.issuperset(map(type, wanted)):
        terms = dictionary.terms_of(context, wanted)  # type: ignore[arg-type]
    else:
        terms, tfs = derived_terms.terms_of(context, wanted), with_typos_discounted(context, tfs)
    weighted_terms, squares = weigh_terms(wanted, terms, tfs, required, scoring.formula)
    if weighted_terms is None:
        return None
    is_cosine = scoring.is_cosine
    by_node = dict(zip(wanted, terms)) if phrases or not has_only_tokens else {}  # noqa: B905
    if is_cosine and not has_only_tokens and len(tfs) > 1:
        squares = _overlapping_square([(by_node[node], tf) for node, tf in tfs.items()], scoring)
    norm = math.sqrt(squares) if is_cosine and squares else 1.0
    if compounds or searches_names:
        from tfidf_store.search.bonuses import bonuses_for, ceiling

        bonuses = bonuses_for(context, scoring, query, tfs)
        scale = scoring.scale / norm
        weighted_terms += [
            WeightedTerm(term.lists, amount / scale, False, FLAT_WEIGHTS) for _, term, amount in bonuses
        ]
        norm *= ceiling(scoring, bonuses)
    if not weighted_terms:
        return None
    if 2 * len(weighted_terms) > THRESHOLDS.separate_terms and _is_worth_summing(context, weighted_terms):
        weighted_terms = with_plain_summed(context, scoring, weighted_terms)
    exclusions = derived_terms.terms_of(context, dict.fromkeys(excluded)) if excluded else []
    in_a_row = []
    for phrase, words in phrases.items():
        in_a_row.append((phrase, [*map(by_node.__getitem__, words)]))
    return Plan(scoring, weighted_terms, norm, in_a_row, exclusions)


def _required(conditions: Iterable[Node]) -> tuple[dict[Node, None], dict[Phrase, Sequence[Node]]]:
    """Return the required nodes, with each phrase's words in its place, and the phrases with their words."""
    required: dict[Node, None] = {}
    phrases: dict[Phrase, Sequence[Node]] = {}
    words: Sequence[Node]
    for node in conditions:
        if type(node) is Phrase:
            words = phrases[node] = node.tokens
        elif type(node) is InField and type(indexed := as_indexed(node)) is Phrase:
            words = phrases[indexed] = [InField(token, node.field) for token in node.node.tokens]  # type: ignore[union-attr]
        else:
            words = (node,)
        for word in words:
            required[word] = None
    return required, phrases


def summed(
    context: Context, scoring: Scoring, lists: Iterable[tuple[int, PostingList, float]]
) -> WeightedTerm:
    """Return one term for any number of lists, each with its part and factor, taken one by one."""
    tallies = [Tally(scoring.weights(context.snapshot, part)) for part in derived_terms.PARTS]
    for part, postings, factor in lists:
        tallies[part].add(postings, factor)
    both, weights = zip(*map(Tally.finish, tallies), strict=True)
    return WeightedTerm(tuple(each if each.size else None for each in both), 1.0, False, weights)


def with_plain_summed(
    context: Context, scoring: Scoring, weighted_terms: list[WeightedTerm]
) -> list[WeightedTerm]:
    """Return the terms with those that are optional, and have the ranking's weights, as one."""
    special = [weighted for weighted in weighted_terms if weighted.is_required or weighted.weights]
    plain = [weighted for weighted in weighted_terms if not (weighted.is_required or weighted.weights)]
    return [*special, summed(context, scoring, lists_of(plain))] if plain else special


def _is_worth_summing(context: Context, weighted_terms: list[WeightedTerm]) -> bool:
    """A search visits every term in every window, and a sum takes a few passes over all the documents."""
    if len(weighted_terms) > THRESHOLDS.separate_terms:
        return True
    is_dense = sum(map(posting_count, weighted_terms)) > context.snapshot.doc_count
    return is_dense and not any(weighted.is_required for weighted in weighted_terms)


def lists_of(weighted_terms: Iterable[WeightedTerm]) -> Iterator[tuple[int, PostingList, float]]:
    """Yield the terms' lists, each with its part and factor."""
    for weighted in weighted_terms:
        yield from (
            (part, postings, weighted.factor) for part, postings in enumerate(weighted.lists) if postings
        )


def posting_count(weighted: WeightedTerm) -> int:
    return sum(postings.size for postings in weighted.lists if postings)


def _overlapping_square(terms: list[tuple[Term, float]], scoring: Scoring) -> float:
    """Return the query's squared norm, counting terms that share a token as pointing the same way.

    Otherwise `run run*` would use one of a document's words twice, and could score above 1.
    """
    live = [(term.tokens, tf * scoring.idf(term.df)) for term, tf in terms if term.df]
    wide = [(frozenset(tokens), weight) for tokens, weight in live if len(tokens) > 1]
    narrow: dict[int, float] = {}
    for tokens, weight in live:
        for token in tokens if len(tokens) == 1 else ():
            narrow[token] = narrow.get(token, 0.0) + weight
    square = sum(weight * weight for weight in [*narrow.values(), *(w for tokens, w in live if not tokens)])
    for covered, weight in wide:
        square += 2 * weight * sum(map(narrow.__getitem__, covered.intersection(narrow)))
        square += weight * sum(other for tokens, other in wide if not covered.isdisjoint(tokens))
    return square
