"""A search from its arguments to its hits."""

from typing import Any, NamedTuple

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, distinct
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Where, real_number, whole_number
from tfidf_store.query.filters import Filter, field_name, parse_filter
from tfidf_store.query.parser import Query, parse
from tfidf_store.search import top
from tfidf_store.search.feedback import expanded
from tfidf_store.search.hits import Hit, load_hits
from tfidf_store.search.ordering import first_by_field, first_of_sources
from tfidf_store.search.searcher import RankingChoice, Searcher
from tfidf_store.search.selection import EVERYTHING, Selection, select
from tfidf_store.search.top import Ranked
from tfidf_store.search.weighted import QueryVector


class Matching(NamedTuple):
    """The arguments that decide which documents match, and with what score."""

    where: Where | None = None
    ranking: RankingChoice = None
    match: str = "any"
    literal: bool = False
    min_score: float | None = None
    expand: bool = False

    @classmethod
    def of(cls, **options: Any) -> "Matching":
        if unknown := options.keys() - cls._fields:
            raise InvalidInputError(f"unknown option {min(unknown)!r}; choose among {', '.join(cls._fields)}")
        return cls(**options)


class Page(NamedTuple):
    """The arguments that decide which matches are returned, and in what order."""

    limit: int = 10
    offset: int = 0
    order_by: str | None = None
    per_source: int | None = None


def search(searcher: Searcher, text: str, matching: Matching, page: Page) -> list[Hit]:
    query, vector, selection = _prepare(searcher, text, matching)
    return hits(searcher, query, vector, selection, matching.min_score, page)


def hits(
    searcher: Searcher,
    query: Query,
    vector: QueryVector | None,
    selection: Selection,
    min_score: float | None,
    page: Page,
) -> list[Hit]:
    """Return one page of the selected documents, ranked by a vector."""
    limit, offset, order_by, per_source = page
    if not (type(limit) is type(offset) is int and limit >= 0 <= offset):
        limit, offset = whole_number("limit", limit), whole_number("offset", offset)
    least = None if min_score is None else _least(min_score)
    per_source = None if per_source is None else whole_number("per_source", per_source, 1)
    if order_by is not None:
        field_name(order_by.removeprefix("-") if isinstance(order_by, str) else order_by)
    if vector is None or not limit:
        return []

    if per_source is not None and selection.confirm:  # It may take several rounds.
        selection = Selection(None, selection.slots(searcher.index))

    def first(k: int) -> Ranked:
        if order_by is not None:
            return first_by_field(searcher, vector, _matches(vector, selection, least), order_by, k)
        ranked = top.best(vector, selection, k)
        return ranked if least is None else [pair for pair in ranked if pair[1] >= least]

    wanted = min(offset + limit, len(searcher.index.documents))
    ranked = first(wanted) if per_source is None else first_of_sources(searcher, first, wanted, per_source)
    return load_hits(searcher.index, ranked[offset:] if offset else ranked, query)


def matches(searcher: Searcher, text: str | None, matching: Matching) -> Ints:
    """Return the slots of all the documents that match. Without a query, those that pass the filter."""
    least = None if matching.min_score is None else _least(matching.min_score)
    if text is None:
        _prepare(searcher, "", matching._replace(where=None))  # So that bad options are still refused.
        return filtered(searcher, matching.where).slots(searcher.index)
    _, vector, selection = _prepare(searcher, text, matching)
    return NO_INTS if vector is None else _matches(vector, selection, least)


def filtered(searcher: Searcher, where: Where | None) -> Selection:
    return EVERYTHING if where is None else searcher.filters.selection(parse_filter(where))


def _prepare(
    searcher: Searcher, text: str, matching: Matching
) -> tuple[Query, QueryVector | None, Selection]:
    """Return the parsed query, its vector unless nothing can match, and the documents that it allows."""
    where, choice, match, literal, _, expand = matching
    scorer = searcher.scorer(choice)
    query = parse(text, searcher.analyzer, match=match, literal=literal)
    selection = EVERYTHING
    if where is not None:
        condition = parse_filter(where)
        if expand or searcher.filters.has_mask(condition):
            selection = searcher.filters.selection(condition)
        else:
            selection = _passing_matches(searcher, condition, searcher.query_vector(scorer, query.scored))
    if query.required or query.excluded:
        selection = select(searcher.terms, query, selection)
    if not query.scored or (selection.listed is not None and not len(selection.listed)):
        return query, None, selection
    vector = searcher.query_vector(scorer, query.scored)
    if expand:
        query, vector = expanded(searcher, query, vector, selection)
    return query, vector if vector.factors or vector.weightless else None, selection


def _passing_matches(searcher: Searcher, condition: Filter, vector: QueryVector) -> Selection:
    """Apply a filter that has no mask yet. One search should not have to read every document's metadata."""
    if vector.weightless or searcher.filters.earns_mask(condition, vector.postings):
        return searcher.filters.selection(condition)
    slots = _matches(vector, EVERYTHING, None) if vector.factors else NO_INTS
    return Selection(None, slots[searcher.filters.passes(condition, slots)])


def _least(min_score: float) -> float:
    least = real_number("min_score", min_score)
    return least - abs(least) * top.TIE


def _matches(vector: QueryVector, selection: Selection, least: float | None) -> Ints:
    index = vector.scorer.index
    if vector.weightless or selection.listed is not None:
        slots = selection.slots(index)
        slots = slots[vector.matches(slots)]
    else:
        lists = [term.term.slots for term, _ in vector.factors]
        if 16 * sum(map(len, lists)) < index.slot_count:
            slots = distinct(np.concatenate(lists))
        else:
            is_match = np.zeros(index.slot_count, bool)
            for listed in lists:
                is_match[listed] = True
            slots = is_match.nonzero()[0]
        slots = slots if selection.mask is None else slots[selection.mask.take(slots)]
    if least is None or least <= 0:
        return slots
    slots = slots[vector.sums_at(slots) >= least * vector.norm * vector.scorer.floor * (1 - 1e-9)]
    return slots[vector.scores_at(slots) >= least]
