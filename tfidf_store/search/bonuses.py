"""What a document gains beyond its words' weights: by intact compounds, its name, title and headings.

A bonus is a share of the most that the query's words could score. No document's length waters it down.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tfidf_store.analysis.unscored_tokens import HEADING_FIELD, NAME_FIELD
from tfidf_store.index.context import Context
from tfidf_store.kernel import WEIGHTLESS, Term
from tfidf_store.query.tree import Group, InField, Node, Query, grouped, in_field, written
from tfidf_store.search.derived_terms import terms_of
from tfidf_store.search.scoring import Scoring

_COMPOUND_POWER = 3
"""A compound that is the whole query decides the order. One among many words hardly moves it."""
_COMPOUND_IN_HEADING = 0.5
"""The page that defines a name comes before those that only use it."""
_WORDS_IN_NAME = 0.25
_WHOLE_QUERY_IN_NAME = 0.75
_WORDS_IN = {"title": 0.05, HEADING_FIELD: 0.1}


class Bonus(NamedTuple):
    label: str
    term: Term
    amount: float
    """What it adds to the score of each document in the term's postings."""


def bonuses_for(context: Context, scoring: Scoring, query: Query, tfs: Mapping[Node, float]) -> list[Bonus]:
    words = [node for node in dict.fromkeys(query.scored) if node in tfs and not _has_field(node)]
    held = {field: _held_in(context, words, field) for field in query.bonus_fields}
    in_names = held.pop(NAME_FIELD, {})
    if not (in_names or query.compounds or any(held.values())):
        return []

    sizes = {}
    for (node, tf), term in zip(tfs.items(), terms_of(context, tfs), strict=True):
        if df := max(term.df, in_names.get(node, term).df):
            weight = tf * scoring.idf(df)
            sizes[node] = (weight * weight if scoring.is_cosine else weight) or WEIGHTLESS
    total = sum(sizes.values())
    most = 1.0 if scoring.is_cosine else total

    bonuses = []
    intact = terms_of(context, [compound.intact for compound in query.compounds])
    for compound, term in zip(query.compounds, intact, strict=True):
        if term.df and (size := sum(sizes.get(node, 0) for node in dict.fromkeys(compound.scored))):
            amount = most * (size / total) ** _COMPOUND_POWER
            bonuses.append(Bonus(compound.text, term, amount))
            if HEADING_FIELD in held and not _has_field(compound.intact):
                for defined in _held_in(context, [compound.intact], HEADING_FIELD).values():
                    bonuses.append(Bonus(f"heading:{compound.text}", defined, _COMPOUND_IN_HEADING * amount))
    for field, terms in held.items():
        for node in filter(sizes.__contains__, terms):
            label = f"{field.lstrip('$')}:{written(node)}"
            bonuses.append(Bonus(label, terms[node], _WORDS_IN[field] * most * sizes[node] / total))
    for node, term in in_names.items():
        amount = _WORDS_IN_NAME * most * sizes[node] / total
        bonuses.append(Bonus(f"name:{written(node)}", term, amount * _rarity(context, term)))
    typed = [node for node in dict.fromkeys(query.scored) if node in sizes]
    if in_names and len(in_names) == len(typed):
        [term] = terms_of(context, [in_field(grouped("and", typed) or "", NAME_FIELD)])
        amount = _WHOLE_QUERY_IN_NAME * most * _rarity(context, term)
        bonuses += [Bonus("name:(all words)", term, amount)] if term.df else []
    return [bonus for bonus in bonuses if bonus.amount > WEIGHTLESS]


def ceiling(scoring: Scoring, bonuses: list[Bonus]) -> float:
    """Return what a score is divided by, so that a plain cosine with all its bonuses is at most 1."""
    return 1 + sum(bonus.amount for bonus in bonuses) if scoring.max_score == 1 else 1.0


def with_names_matching(context: Context, query: Query) -> Query:
    """Return the query in which a file's name, too, can hold a required or excluded word."""

    def widened(node: Node) -> Node:
        if isinstance(node, Group):
            return Group(node.operator, tuple(map(widened, node.parts)))
        if isinstance(node, InField):
            return node
        in_name = InField(node, NAME_FIELD)
        return Group("or", (node, in_name)) if terms_of(context, [in_name])[0].df else node

    return query._replace(required=[*map(widened, query.required)], excluded=[*map(widened, query.excluded)])


def _held_in(context: Context, words: list[Node], field: str) -> dict[Node, Term]:
    terms = terms_of(context, [in_field(node, field) for node in words])
    return {node: term for node, term in zip(words, terms, strict=True) if term.df}


def _has_field(node: Node) -> bool:
    return isinstance(node.parts[0] if isinstance(node, Group) else node, InField)


def _rarity(context: Context, term: Term) -> float:
    """It is 1 for a word in one name, and nearly 0 for a folder that every file shares."""
    return 1 - (term.df - 1) / context.snapshot.live_count
