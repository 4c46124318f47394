"""A query with the statistics of one snapshot: what each term weighs, and what a match must meet."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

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
from tfidf_store.search.bonuses import bonuses_for, ceiling
from tfidf_store.search.derived_terms import as_indexed
from tfidf_store.search.scoring import Scoring
from tfidf_store.search.selection import Selection
from tfidf_store.thresholds import THRESHOLDS

if TYPE_CHECKING:
    from tfidf_store.search.blend import Blend

_NEAR_SPELLING_SHARE = 0.25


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
    weights: Mapping[Node, float] = {}
    """Each scored node's weight in the query, by which snippets choose their passage."""
    blend: "Blend | None" = None
    """The model's part, if it has one. Its term is among the others."""

    @property
    def scale(self) -> float:
        return self.scoring.scale / self.norm

    def among(self, selection: Selection) -> "Plan":
        """Return the plan for these documents alone."""
        return Plan(*self[:5], selection, *self[6:])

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
    if tfs is None:
        tfs = query_tfs(query.scored, scoring.formula)
    required, phrases = _required(query.required) if query.required else ({}, {})
    terms = _terms_by_node(context, {**tfs, **required} if required else tfs)
    tfs, typed = with_typos_discounted(context, tfs), typed_terms(context, query)
    weighted_terms, weights = weigh_terms(terms, typed, tfs, required, scoring.formula)
    if weighted_terms is None:
        return None
    norm = _length([terms[node].tokens for node in weights], weights.values()) if scoring.is_cosine else 1.0
    if query.compounds or query.bonus_fields:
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
    exclusions = derived_terms.terms_of(context, dict.fromkeys(query.excluded)) if query.excluded else []
    in_a_row = (
        [(phrase, [terms[word] for word in words]) for phrase, words in phrases.items()] if phrases else []
    )
    return Plan(scoring, weighted_terms, norm, in_a_row, exclusions, None, None, weights)


def typed_terms(context: Context, query: Query) -> dict[Node, Term]:
    """Return the term of the typed form, for each node that matches a word in any form."""
    as_typed = query.as_typed
    if not as_typed:
        return {}
    return dict(zip(as_typed, derived_terms.terms_of(context, as_typed.values()), strict=True))


def _terms_by_node(context: Context, nodes: Collection[Node]) -> dict[Node, Term]:
    return dict(zip(nodes, derived_terms.terms_of(context, nodes), strict=True))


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


def _length(tokens_of_nodes: list[Collection[int]], weights: Collection[float]) -> float:
    """Return the length of the query's vector, counting nodes that share a token as pointing the same way.

    Otherwise `run run*` would use one of a document's words twice, and could score above 1.
    """
    if len(weights) < 2 or sum(map(len, tokens_of_nodes)) == len(set().union(*tokens_of_nodes)):
        return math.hypot(*weights) or 1.0
    live = list(zip(tokens_of_nodes, weights, strict=True))
    wide = [(frozenset(tokens), weight) for tokens, weight in live if len(tokens) > 1]
    narrow: dict[int, float] = {}
    for tokens, weight in live:
        for token in tokens if len(tokens) == 1 else ():
            narrow[token] = narrow.get(token, 0.0) + weight
    square = sum(weight * weight for weight in [*narrow.values(), *(w for tokens, w in live if not tokens)])
    for covered, weight in wide:
        square += 2 * weight * sum(map(narrow.__getitem__, covered.intersection(narrow)))
        square += weight * sum(other for tokens, other in wide if not covered.isdisjoint(tokens))
    return math.sqrt(square) or 1.0
