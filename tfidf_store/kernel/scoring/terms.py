"""A query's terms, and what each of them adds to a score.

The index has two parts, the flushed documents and the recent ones. A term has a posting list in each.
"""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.types import Array, bint, f64, i64
from tfidf_store.kernel.indexer.log_index import Recent
from tfidf_store.kernel.postings.posting_list import PostingList
from tfidf_store.kernel.postings.rows import find_list
from tfidf_store.kernel.scoring.collector import WEIGHTLESS
from tfidf_store.kernel.scoring.formulas import Formula
from tfidf_store.kernel.scoring.weights import Weights

TYPED_SHARE = 0.25
"""How much of a word's weight goes to its typed form. The rest goes to all its forms together."""

FLAT_WEIGHTS = Weights(), Weights()
"""A term with these adds its factor to a score as it is. No norm applies to it, and so no correction."""


@cython.final
@cython.no_gc
@cython.cclass
class Term:
    """A token, or another node of a query, in one snapshot. Its lists may hold removed documents."""

    df = cython.declare(i64, visibility="readonly")
    lists = cython.declare(tuple[PostingList | None, ...], visibility="readonly")
    """Its postings in each part, or None where it has none."""
    tokens = cython.declare(Array, visibility="readonly")
    """The numbers of the tokens that it stands for in documents' vectors."""

    def __init__(self, df: i64, lists: tuple[PostingList | None, ...], tokens: Array = ()) -> None:
        self.df = df
        self.lists = lists
        self.tokens = tokens

    @property
    def memory(self) -> int:
        """About how many bytes its lists take."""
        return sum([postings.memory for postings in self.lists if postings is not None])


@cython.final
@cython.no_gc
@cython.cclass
class WeightedTerm:
    """It adds factor × weight to the score of each document in its lists."""

    lists = cython.declare(tuple[PostingList | None, ...], visibility="readonly")
    factor = cython.declare(f64, visibility="readonly")
    is_required = cython.declare(bint, visibility="readonly")
    weights = cython.declare(tuple[Weights, ...], visibility="readonly")
    """Its own for each part. If there are none, it has the ranking's."""
    is_covered = cython.declare(bint, visibility="readonly")
    """Whether another term has all its documents, so that it makes no match."""

    def __init__(
        self,
        lists: tuple[PostingList | None, ...],
        factor: f64,
        is_required: bint = False,
        weights: tuple[Weights, ...] = (),
    ) -> None:
        self.lists = lists
        self.factor = factor
        self.is_required = is_required
        self.weights = weights
        self.is_covered = False


def flushed_terms(rows: list[tuple[Any, ...]], recent: Recent) -> dict[str, Term]:
    """Return the terms of tokens as the last flush left them.

    Each row is one for `find_list`, followed by the token's name and number. What is not there is None.
    """
    grouped: dict[tuple[str, int], list[Any]] = {}
    for row in rows:
        if row[5] is not None:
            grouped.setdefault(row[4:], []).extend(() if row[2] is None else (row,))
    terms = {}
    for (name, number), own in grouped.items():
        own.sort()
        postings: PostingList = find_list(number, own)
        terms[name] = Term(recent.flushed_df(number), (postings if postings.size else None, None), (number,))
    return terms


def updated_terms(
    names: Iterable[str],
    flushed_terms: list[Term],
    recent: Recent,
    new_tokens: dict[str, int],
    recent_lists: dict[int, PostingList | None],
) -> list[Term]:
    """Return tokens' terms with the log's changes in them. `recent_lists` remembers the lists made here."""
    terms = []
    term: Term
    for name, term in zip(names, flushed_terms):  # noqa: B905
        [number] = term.tokens or (new_tokens.get(name, 0),)
        if number and recent.row_of(number) >= 0:
            if number not in recent_lists:
                recent_lists[number] = recent.postings(number)
            term = Term(recent.df(number), (term.lists[0], recent_lists[number]), (number,))
        terms.append(term)
    return terms


def query_tfs(typed: Iterable[Any], formula: Formula) -> dict[Any, float]:
    """Return how much each node counts in a query, given each once for every time that it was typed."""
    counts: dict[Any, int] = {}
    for node in typed:
        counts[node] = counts.get(node, 0) + 1
    return {node: formula.tf_of(count) for node, count in counts.items()}


def weigh_terms(
    terms: dict[Any, Term],
    typed_terms: dict[Any, Term],
    tfs: Mapping[Any, float],
    required: Container[Any],
    formula: Formula,
) -> tuple[list[WeightedTerm] | None, dict[Any, float]]:
    """Return the nodes' terms with their factors, and each node's weight in the query.

    A node for all of a word's forms has the word itself among the typed terms. There are no terms at all if a
    required node is in no document.
    """
    weighted = []
    weights = {}
    term: Term
    typed: Term
    for node, term in terms.items():
        is_required: bint = node in required
        if not term.df:
            if is_required:
                return None, {}
            continue
        tf: f64 = tfs.get(node, 0.0)
        weight: f64 = 0
        typed = typed_terms.get(node)  # type: ignore[assignment]
        if tf and typed is not None and typed.df:
            covered: WeightedTerm = _weighted(typed, TYPED_SHARE * tf, False, formula)
            covered.is_covered = True
            weighted.append(covered)
            weight = TYPED_SHARE * tf * formula.idf_of(typed.df)
            tf *= 1 - TYPED_SHARE
        weighted.append(_weighted(term, tf, is_required, formula))
        if tf:
            weights[node] = weight + tf * formula.idf_of(term.df)
    return weighted, weights


@cython.cfunc
def _weighted(term: Term, tf: f64, is_required: bint, formula: Formula) -> WeightedTerm:
    idf: f64 = formula.idf_of(term.df)
    if not tf:
        return WeightedTerm(term.lists, 0.0, True, FLAT_WEIGHTS)
    if not idf:  # As under a plain idf, for a token that every document holds.
        return WeightedTerm(term.lists, WEIGHTLESS, is_required, FLAT_WEIGHTS)
    # A cosine has the idf twice, since the document's vector has it too.
    return WeightedTerm(term.lists, tf * idf if formula.is_bm25 else tf * idf * idf, is_required)


@cython.ccall
def can_match(weighted_terms: list[WeightedTerm], part: i64) -> bool:
    """Say whether a part has postings of some weighted, and of all that are required."""
    has_any: bint = False
    weighted: WeightedTerm
    for weighted in weighted_terms:
        if weighted.lists[part] is not None:
            has_any = True
        elif weighted.is_required:
            return False
    return has_any


def flat_terms(weighted_terms: list[WeightedTerm]) -> list[WeightedTerm]:
    """Return those that add to a score without a norm."""
    weighted: WeightedTerm  # noqa: F842
    return [
        weighted
        for weighted in weighted_terms
        if weighted.weights is FLAT_WEIGHTS and weighted.factor > WEIGHTLESS
    ]
