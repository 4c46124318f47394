"""A query as a tree. A leaf that is a plain string is a token."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

TEXT_FIELD = "text"
MAX_COMPOUNDS = 32
"""Further compounds count as their words alone."""
MAX_SLOP = 50
"""It is below the gap between two fields, so no proximity spans them."""

# Tuples of one size can be equal whatever their class, so each kind of node has a size or types of its own.


class Prefix(NamedTuple):
    """Any word that begins with `start`."""

    start: str


class Forms(NamedTuple):
    """A word as it was typed, and all the tokens that are forms of it. Their counts add up."""

    word: str
    tokens: frozenset[str]


class Near(NamedTuple):
    """A word as it was typed, or any that is within so many edits of its spelling."""

    spelling: str
    edits: int
    exact: "Node"


class Phrase(NamedTuple):
    """Tokens in a row."""

    tokens: tuple[str, ...]
    slop: int | None = None
    """If given, they may stand in any order, with at most so many other words among them."""
    joined: frozenset[int] = frozenset()
    """The places of the tokens that must be in one compound with the token before."""


class InField(NamedTuple):
    """A node's occurrences in one field."""

    node: str | Forms | Prefix | Near | Phrase
    field: str


class Group(NamedTuple):
    """All of some nodes, any of them, or none of them."""

    operator: Literal["and", "or", "not"]
    parts: tuple["Node", ...]


Node: TypeAlias = str | Forms | Prefix | Near | Phrase | InField | Group


class Compound(NamedTuple):
    """Words that were typed as one, such as `make_archive`."""

    intact: Node
    scored: tuple[Node, ...]
    """The query's scored nodes that come from it."""
    text: str


class Query(NamedTuple):
    """A document matches if it has a scored node, all the required nodes, and none of the excluded."""

    scored: Sequence[Node]
    """Each once for every time that it was typed."""
    required: Sequence[Node] = ()
    excluded: Sequence[Node] = ()
    shown: Sequence[Node] | None = None
    """What to highlight, where that is not `scored`."""
    compounds: Sequence[Compound] = ()
    quoted: Container[str] = ()
    """The tokens that stood in quotes. One that is excluded has a `-` in front."""
    as_typed: Mapping[Node, Node] = {}
    """For each scored node that matches a word in any form, the node for the typed form alone."""
    bonus_fields: Sequence[str] = ()
    """Where a word earns a bonus: in a file's name, the title or a heading."""

    def showing(self, added: Iterable[Node]) -> "Query":
        """Return the query with some further words to highlight."""
        words = [node for node in added if isinstance(node, str)]
        return self._replace(shown=[*(self.scored if self.shown is None else self.shown), *words])


def grouped(operator: Literal["and", "or"], nodes: Iterable[Node | None]) -> Node | None:
    """Return the simplest node for all or any of some nodes, of which None stands for no condition."""
    parts: dict[Node, None] = {}
    for node in filter(None, nodes):
        is_same_kind = isinstance(node, Group) and node.operator == operator
        parts.update(dict.fromkeys(node.parts if is_same_kind else [node]))  # type: ignore[union-attr]
    return Group(operator, tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def in_field(node: Node, field: str | None) -> Node:
    """Return a node as it is sought in a field. What is already sought in one stays there."""
    if field is None or isinstance(node, InField):
        return node
    if isinstance(node, Group):
        return Group(node.operator, tuple(in_field(part, field) for part in node.parts))
    return InField(node, field)


def written(node: Node) -> str:
    """Return a node much as it would be typed."""
    match node:
        case Forms(word):
            return word
        case Prefix(start):
            return f"{start}*"
        case Near(spelling):
            return f"{spelling}~"
        case Phrase(tokens, slop):
            return f'"{" ".join(tokens)}"' + ("" if slop is None else f"~{slop}")
        case InField(inner, field):
            return f"{field}:{written(inner)}"
        case Group(operator, parts):
            return f" {operator.upper()} ".join(map(written, parts))
    return node
