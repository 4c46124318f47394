"""A query with the statistics of one snapshot: what each term weighs, and what a match must meet."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tfidf_store.index import terms as dictionary
from tfidf_store.index.context import Context
from tfidf_store.index.terms import Term
from tfidf_store.kernel import WEIGHTLESS, Formula, PostingList, Tally, Weights
from tfidf_store.query.tree import InField, Near, Node, Phrase, Query
from tfidf_store.search import nodes
from tfidf_store.search.phrases import as_indexed
from tfidf_store.search.scoring import FLAT, Scoring
from tfidf_store.search.selection import Lists, Selection
from tfidf_store.thresholds import THRESHOLDS

Addend = tuple[Lists, float, bool, tuple[Weights, ...] | None]
"""A term's postings, its factor, whether it is required, and any weights of its own for each part."""

_NEAR_SPELLING_SHARE = 0.25
_TOKENS_ONLY = frozenset([str])

FLAT_WEIGHTS = FLAT, FLAT
"""An addend with these adds its factor to a score as it is. No norm applies to it, and so no correction."""


class Plan(NamedTuple):
    """A document's score is the sum of factor × weight over the addends, corrected, boosted, and scaled."""

    scoring: Scoring
    addends: list[Addend]
    norm: float
    """The length of the query's vector, or 1 under BM25. A plain cosine's also makes room for bonuses."""
    phrases: list[tuple[Phrase, list[Term]]]
    """Each is required. Its words are required addends too."""
    excluded: list[Term]
    selection: Selection | None = None
    """None allows every live document."""
    boosts: tuple[Any, float] | None = None
    """An array with a factor for each doc id, and the highest of them."""

    @property
    def scale(self) -> float:
        return self.scoring.scale / self.norm


def typed_tfs(scoring: Scoring, typed: Iterable[Node]) -> dict[Node, float]:
    """Return how much each node counts in a query, given each once for every time that it was typed."""
    return {node: scoring.query_tf(count) for node, count in Counter(typed).items()}


def with_typos_discounted(context: Context, tfs: Mapping[Node, float]) -> dict[Node, float]:
    """Near spellings count in full only where no document holds the word as it was typed."""
    discounted = dict(tfs)
    for node in tfs:
        inner = node.node if type(node) is InField else node
        if type(inner) is Near and nodes.terms_of(context, [inner.exact])[0].df:
            discounted[node] *= _NEAR_SPELLING_SHARE
    return discounted


def plan_for(
    context: Context, scoring: Scoring, query: Query, tfs: Mapping[Node, float] | None = None
) -> Plan | None:
    """Return None if nothing can match. `tfs` may stand in for the query's scored nodes."""
    scored, conditions, excluded, _, compounds, searches_names = query
    if tfs is None:
        tfs = dict.fromkeys(scored, 1.0)
        if len(tfs) < len(scored):
            tfs = typed_tfs(scoring, scored)
    required: dict[Node, None] = {}
    phrases: dict[Phrase, Sequence[Node]] = {}
    words: Sequence[Node]
    for node in conditions:
        if type(node) is Phrase:
            words = phrases[node] = node.tokens
        elif type(node) is InField and type(indexed := as_indexed(node)) is Phrase:
            words = phrases[indexed] = [InField(token, node.field) for token in node.node.tokens]  # type: ignore[union-attr]
        else:
            required[node] = None
            continue
        for word in words:
            required[word] = None

    wanted = {**tfs, **required} if required else tfs
    if has_only_tokens := _TOKENS_ONLY.issuperset(map(type, wanted)):
        terms = dictionary.terms_of(context, wanted)  # type: ignore[arg-type]
    else:
        terms, tfs = nodes.terms_of(context, wanted), with_typos_discounted(context, tfs)
    addends: list[Addend] = []
    squares, idf_of, is_cosine = 0.0, scoring.idf, scoring.is_cosine
    by_node = dict(zip(wanted, terms))  # noqa: B905
    for node, term in by_node.items():
        if not term.df:
            if node in required:
                return None
        elif tf := tfs.get(node):
            idf = idf_of(term.df)
            weight = tf * idf
            squares += weight * weight
            if weight:
                addends.append((term.lists, weight * idf if is_cosine else weight, node in required, None))
            else:  # As under a plain idf, for a token that every document holds.
                addends.append((term.lists, WEIGHTLESS, node in required, FLAT_WEIGHTS))
        else:
            addends.append((term.lists, 0.0, True, FLAT_WEIGHTS))

    if is_cosine and not has_only_tokens and len(tfs) > 1:
        squares = _overlapping_square([(by_node[node], tf) for node, tf in tfs.items()], scoring)
    norm = math.sqrt(squares) if is_cosine and squares else 1.0
    if compounds or searches_names:
        from tfidf_store.search.bonuses import bonuses_for, ceiling

        bonuses = bonuses_for(context, scoring, query, tfs)
        scale = scoring.scale / norm
        addends += [(term.lists, amount / scale, False, FLAT_WEIGHTS) for _, term, amount in bonuses]
        norm *= ceiling(scoring, bonuses)
    if not addends:
        return None
    if len(addends) > THRESHOLDS.separate_terms:
        addends = _with_rarest_summed(context, scoring, addends)
    exclusions = nodes.terms_of(context, dict.fromkeys(excluded)) if excluded else []
    in_a_row = (
        [(phrase, [by_node[word] for word in phrases[phrase]]) for phrase in phrases] if phrases else []
    )
    return Plan(scoring, addends, norm, in_a_row, exclusions)


def summed(context: Context, scoring: Scoring, lists: Iterable[tuple[int, PostingList, float]]) -> Addend:
    """Return one addend for any number of lists, each with its part and factor, taken one by one."""
    snapshot = context.snapshot
    firsts = 0, snapshot.flushed_count
    tallies = Tally(*firsts), Tally(snapshot.flushed_count, snapshot.doc_count)
    for part, postings, factor in lists:
        tallies[part].add_weights(postings, scoring.weights(snapshot, part), factor)
    binary = Formula("binary", "none", 0)
    weights = [
        Weights.cosine(binary, tally.values, first, None)
        for tally, first in zip(tallies, firsts, strict=True)
    ]
    return (
        tuple(each if each.size else None for each in map(Tally.as_list, tallies)),
        1.0,
        False,
        tuple(weights),
    )


def _with_rarest_summed(context: Context, scoring: Scoring, addends: list[Addend]) -> list[Addend]:
    """A search visits every term in every window, which thousands of short lists are not worth."""
    addends.sort(key=lambda addend: (not addend[2] and addend[3] is None, -_size(addend[0])))
    separate = max(THRESHOLDS.separate_terms, sum(bool(required or own) for _, _, required, own in addends))
    lists = (
        (part, postings, factor)
        for both, factor, _, _ in addends[separate:]
        for part, postings in enumerate(both)
        if postings
    )
    return [*addends[:separate], summed(context, scoring, lists)]


def _size(lists: Lists) -> int:
    return sum(postings.size for postings in lists if postings)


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
