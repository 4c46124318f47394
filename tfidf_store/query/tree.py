"""A query as a tree. A leaf that is a plain string is a token."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

# Tuples of one size can be equal whatever their class, so each kind of node has a size or types of its own.


class Prefix(NamedTuple):
    """Any word that begins so."""

    start: str


class Phrase(NamedTuple):
    """Tokens in a row."""

    tokens: tuple[str, ...]
    slop: int | None = None
    """If given, they may stand in any order, with at most so many other words among them."""
    joined: frozenset[int] = frozenset()
    """The places of the tokens that must be in one compound with the token before."""


class Group(NamedTuple):
    """All of some nodes, any of them, or none of them."""

    operator: Literal["and", "or", "not"]
    parts: tuple["Node", ...]


Node: TypeAlias = str | Prefix | Phrase | Group


class Query(NamedTuple):
    """A document matches if it has a scored node, all the required nodes, and none of the excluded."""

    scored: Sequence[Node]
    """Each once for every time that it was typed."""
    required: Sequence[Node] = ()
    excluded: Sequence[Node] = ()
    shown: Sequence[Node] | None = None
    """What to highlight, where that is not `scored`."""
