"""The forms that a word matches under "relevance": words with its stem, and other spellings of a number."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import compress, islice

from tfidf_store.analysis import languages
from tfidf_store.analysis.unscored_tokens import NAME_FIELD, field_token
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import has_any_starting_with, new_starting_with
from tfidf_store.query.tree import (
    MAX_COMPOUNDS,
    Compound,
    Forms,
    Group,
    InField,
    Near,
    Node,
    Phrase,
    Prefix,
    Query,
    grouped,
    in_field,
)
from tfidf_store.search.derived_terms import terms_of
from tfidf_store.tables import tokens

_LAST_LATIN_LETTER = "\u024f"
_FORM_BYTES = 200
_DIGITS = frozenset("0123456789")
_VOWELS = frozenset("aeiouy")
_NAME_MARK = field_token(NAME_FIELD, "")
_RESPELT_ENDS = {"ie": "y", "e": "ing", "i": "y", "ky": "kies", "bl": "bil"}
"""How a word may spell the end of its stem: "dying" has the stem "die", "hoping" "hope", "happy" "happi"."""

_DIGITS_AND_LETTERS = re.compile(r"([0-9]+)([^\W\d]+)|([^\W\d]+)([0-9]+)")
_THOUSANDS = re.compile(r"[1-9][0-9]{3,17}")
_SPLIT_NUMBERS = (
    re.compile(r"(?<!\S)(?=([1-9][0-9]{0,2}(?: [0-9]{3}){1,5}|(?P<decimal>[0-9]+ [0-9]+))(?!\S))"),
    re.compile(r"(?<!\S)(?=([0-9]+ [^\W\d]+|[^\W\d]+ [0-9]+)(?!\S))"),
)
"""They find `12,500` and `7,45`, and `16 gb` and `python 3`, in a query's tokens with spaces between."""


def with_forms(context: Context, query: Query) -> Query:
    """Return the query with a node for all the forms in the place of each word that is not quoted."""
    if context.snapshot.settings.analyzer.chars:
        return query
    typed = {node: node if type(node) is str else _without_star(node) for node in query.scored}
    joined, numbers = _split_numbers(query, typed)
    widened = _Widener(context, query.quoted, joined).widened
    # A lone digit's list is too long to merge for a score, which the rest of its number gives anyway.
    wide = {node: node if node in _DIGITS else widened(node) for node in typed}
    as_typed = {each: typed[node] for node, each in wide.items() if each != typed[node]}
    if not (as_typed or numbers or query.required or query.excluded):
        return query

    def all_widened(nodes: Sequence[Node]) -> list[Node]:
        return [wide.get(node) or widened(node) for node in nodes]

    compounds = [*query.compounds, *numbers][:MAX_COMPOUNDS] if numbers else query.compounds
    return Query(
        [*map(wide.__getitem__, query.scored)],
        query.required and [*map(widened, query.required)],
        query.excluded and [widened(node, "-") for node in query.excluded],
        query.shown and all_widened(query.shown),
        compounds and [Compound(intact, tuple(all_widened(its)), text) for intact, its, text in compounds],
        (),
        as_typed,
    )


class _Widener:
    def __init__(self, context: Context, quoted: Container[str], joined: dict[str, list[str]]) -> None:
        self._context, self._quoted, self._joined = context, quoted, joined
        self._has_stems = context.snapshot.settings.analyzer.language is not None

    def widened(self, node: Node, sign: str = "") -> Node:
        """The sign is "-" for a node that is excluded."""
        if type(node) is str:
            if self._quoted and sign + node in self._quoted:
                return node
            forms = node if self._has_stems else forms_of(self._context, node)
            if node.isalpha() and not self._joined:
                return forms
            others = [*_split_spellings(node), *self._joined.get(node, ())]
            return _any_of(forms, *(each for each in others if terms_of(self._context, [each])[0].df))
        match node:
            case Phrase(parts, None) if sign + parts[0] not in self._quoted and _is_in_thousands(parts):
                return _any_of(node, "".join(parts))
            case Prefix(start) if type(word := self.widened(start, sign)) is not str:
                return _any_of(node, word)
            case Near(spelling, edits, exact):
                return Near(spelling, edits, self.widened(exact, sign))
            case InField(inner, field):
                return in_field(self.widened(inner, sign), field)
            case Group("or", parts):
                return _any_of(*(self.widened(part, sign) for part in parts))
            case Group(operator, parts):
                inner_sign = ("" if sign else "-") if operator == "not" else sign
                return Group(operator, tuple(self.widened(part, inner_sign) for part in parts))
        return node


def _split_numbers(query: Query, typed: dict[Node, Node]) -> tuple[dict[str, list[str]], list[Compound]]:
    """Find numbers that were typed in parts. Return each part's whole number, and the compounds."""
    joined: dict[str, list[str]] = {}
    compounds: list[Compound] = []
    nodes = {word: node for node, word in typed.items() if type(word) is str}
    if "".join(nodes).isalpha():
        return joined, compounds
    words = " ".join(word if type(word := typed[node]) is str else "*" for node in query.scored)
    for pattern in _SPLIT_NUMBERS:
        end = 0
        for found in islice(pattern.finditer(words), MAX_COMPOUNDS):
            parts, is_number = tuple(found[1].split()), pattern is _SPLIT_NUMBERS[0]
            if is_number and found.end(1) <= end:  # It is the end of a longer number.
                continue
            whole, end = [] if is_number and found["decimal"] else ["".join(parts)], found.end(1)
            for part in parts:
                joined.setdefault(part, []).extend(whole)
            scored = tuple(nodes[part] for part in parts if part in nodes)
            if is_number and not any(
                set(scored) <= set(each.scored) for each in (*query.compounds, *compounds)
            ):
                compounds.append(Compound(_any_of(Phrase(parts), *whole), scored, ",".join(parts)))
    return joined, compounds


def _is_in_thousands(parts: tuple[str, ...]) -> bool:
    return Phrase(parts) in _split_spellings("".join(parts)) and parts[0].isdigit() and parts[-1].isdigit()


def forms_of(context: Context, word: str) -> str | Forms:
    """Return the live tokens that have a word's English stem, or the word itself if it is the only one."""
    snapshot = context.snapshot
    key = snapshot.generation.stamp, "forms", word
    flushed, stamp, forms = context.cache.get(key) or (None, None, word)
    if stamp != snapshot.stamp and word[0] <= _LAST_LATIN_LETTER and not word.isdigit() and " " not in word:
        [stem] = languages.stems("english", [word])
        if flushed is None:
            flushed = _with_stem(
                context, stem, lambda start: zip(*tokens.starting_with(context.sql, start), strict=True)
            )
        new = _with_stem(context, stem, lambda start: new_starting_with(context, start).items())
        words = frozenset([word, *(name for name, number in flushed + new if snapshot.recent.df(number))])
        forms = Forms(word, words) if len(words) > 1 else word
        context.cache.put(key, (flushed, snapshot.stamp, forms), _FORM_BYTES * (len(flushed) + 1))
    return forms


def _with_stem(
    context: Context, stem: str, scan: Callable[[str], Iterable[tuple[str, int]]]
) -> list[tuple[str, int]]:
    """Return the words of texts and of files' names that have a stem, each with its token's number."""
    found = [pair for start in _beginnings(stem) for pair in scan(start)]
    if has_any_starting_with(context, _NAME_MARK):
        in_names = (pair for start in _beginnings(stem) for pair in scan(_NAME_MARK + start))
        found += [(name.removeprefix(_NAME_MARK), number) for name, number in in_names]
    stems = languages.stems("english", [name for name, _ in found])
    return list(compress(found, map(stem.__eq__, stems)))


def _beginnings(stem: str) -> list[str]:
    """Return how the words with a stem can begin. The stemmer takes no ending but "sses" off consonants."""
    if len(stem) < 2 or (_VOWELS.isdisjoint(stem) and not stem.endswith("ss")):
        return []
    return [
        stem,
        *(stem.removesuffix(end) + other for end, other in _RESPELT_ENDS.items() if stem.endswith(end)),
    ]


def _split_spellings(token: str) -> Iterator[Phrase]:
    """Yield `16 gb` for `16gb`, and `12 500`, which also finds "12,500", for `12500`."""
    if found := _DIGITS_AND_LETTERS.fullmatch(token):
        yield Phrase(tuple(filter(None, found.groups())))
    elif _THOUSANDS.fullmatch(token):
        yield Phrase(tuple(f"{int(token):,}".split(",")))


def _without_star(node: Node) -> Node:
    """Return what matches a word exactly as it was typed."""
    match node:
        case Prefix(start):
            return start
        case InField(inner, field):
            return in_field(_without_star(inner), field)
        case Group("or", parts):
            return _any_of(*map(_without_star, parts))
    return node


def _any_of(*nodes: Node) -> Node:
    return grouped("or", nodes) or nodes[0]
