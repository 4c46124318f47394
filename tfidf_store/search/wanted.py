"""What a query asks to have marked in one field of a hit."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfidf_store.query.tree import Group, InField, Near, Node, Phrase, Prefix, Query


class Wanted(NamedTuple):
    """The tokens may include unscored ones, which stand for exact spellings."""

    tokens: frozenset[str]
    prefixes: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...]
    near: tuple[Near, ...]


def wanted_in(field: str, query: Query) -> Wanted:
    leaves = set(_leaves(query.scored if query.shown is None else query.shown, field))
    return Wanted(
        frozenset(leaf for leaf in leaves if isinstance(leaf, str)),
        tuple(leaf.start for leaf in leaves if isinstance(leaf, Prefix)),
        tuple(leaf.tokens for leaf in leaves if isinstance(leaf, Phrase)),
        tuple(leaf for leaf in leaves if isinstance(leaf, Near)),
    )


def _leaves(nodes: Iterable[Node], field: str) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, Group):
            yield from _leaves(node.parts, field)
        elif not isinstance(node, InField):
            yield node
        elif node.field == field:
            yield node.node
