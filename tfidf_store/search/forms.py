"""The forms that a word matches under "relevance": words with its stem, and other spellings of a number."""

import re
from collections.abc import Iterator, Sequence

from tfidf_store.analysis import languages
from tfidf_store.index import term_dictionary
from tfidf_store.index.context import Context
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
_UNSTABLE_END = re.compile(r"(?<=..)[eiy]\Z|(?<=.b)le?\Z")
"""The end of a stem that its words may spell otherwise: "hoping" has the stem "hope", and "happy" "happi"."""

_DIGITS_AND_LETTERS = re.compile(r"([0-9]+)([^\W\d]+)|([^\W\d]+)([0-9]+)")
_THOUSANDS = re.compile(r"[1-9][0-9]{3,17}")
_SPLIT_NUMBER = re.compile(
    r"""(?<!\S) (?: (?P<thousands> [1-9][0-9]{0,2} (?: [ ][0-9]{3} )+ )
                  | (?P<decimal> [0-9]+ [ ] [0-9]+ )
                  | [0-9]+ [ ] [^\W\d]+ ) (?!\S)""",
    re.VERBOSE,
)


def with_forms(context: Context, query: Query) -> Query:
    """Return the query with a node for all the forms in the place of each word that is not quoted."""
    analyzer = context.snapshot.settings.analyzer
    if analyzer.chars:
        return query
    widener = _Widener(context, query)
    wide = {node: widener.widened(node) for node in query.scored}
    as_typed = {each: typed for node, each in wide.items() if each != (typed := _without_star(node))}
    if not (as_typed or widener.numbers or query.excluded):
        return query

    def all_widened(nodes: Sequence[Node]) -> list[Node]:
        return [wide.get(node) or widener.widened(node) for node in nodes]

    compounds = [*query.compounds, *widener.numbers][:MAX_COMPOUNDS]
    return Query(
        all_widened(query.scored),
        query.required and all_widened(query.required),
        query.excluded and [widener.widened(node, "-") for node in query.excluded],
        query.shown and all_widened(query.shown),
        compounds and [each._replace(scored=tuple(all_widened(each.scored))) for each in compounds],
        as_typed=as_typed,
    )


class _Widener:
    def __init__(self, context: Context, query: Query) -> None:
        self._context, self._quoted = context, query.quoted
        self._has_stems = bool(context.snapshot.settings.analyzer.language)
        self._joined: dict[str, list[str]] = {}
        """For each word of a number that was typed in parts, the number as one token."""
        self.numbers: list[Compound] = []
        words = [node if type(node) is str else "*" for node in query.scored]
        if not "".join(words).isalpha():
            self._find_split_numbers(" ".join(words), query.compounds)

    def widened(self, node: Node, sign: str = "") -> Node:
        if type(node) is str:
            if self._quoted and sign + node in self._quoted:
                return node
            forms = node if self._has_stems else forms_of(self._context, node)
            if node.isalpha() and not self._joined:
                return forms
            others = [*_split_spellings(node), *self._joined.get(node, ())]
            return _any_of(forms, *(each for each in others if terms_of(self._context, [each])[0].df))
        match node:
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

    def _find_split_numbers(self, words: str, compounds: Sequence[Compound]) -> None:
        """Find `12,500`, `7,45` and `16 gb`. The first two are compounds, though a comma joins no others."""
        for found in _SPLIT_NUMBER.finditer(words):
            parts = tuple(found[0].split())
            joined = [] if found["decimal"] else ["".join(parts)]
            for part in parts:
                self._joined.setdefault(part, []).extend(joined)
            if found.lastgroup and not any(set(parts) <= set(each.scored) for each in compounds):
                self.numbers.append(Compound(_any_of(Phrase(parts), *joined), parts, ",".join(parts)))


def forms_of(context: Context, word: str) -> str | Forms:
    """Return the live tokens that have a word's English stem, or the word itself if it is the only one."""
    snapshot = context.snapshot
    key = snapshot.generation.stamp, "forms", word
    flushed, stamp, forms = context.cache.get(key) or (None, None, word)
    if stamp != snapshot.stamp and word[0] <= _LAST_LATIN_LETTER and not word.isdigit() and " " not in word:
        [stem] = languages.stems("english", [word])
        starts = _beginnings(stem)
        if flushed is None:
            flushed = {}
            for start in starts:
                flushed |= _with_stem(stem, *tokens.starting_with(context.sql, start))
        new = {
            name: number
            for start in starts
            for name, number in term_dictionary.new_starting_with(context, start).items()
        }
        found = flushed | _with_stem(stem, list(new), list(new.values())) if new else flushed
        words = frozenset([word, *(name for name, number in found.items() if snapshot.recent.df(number))])
        forms = Forms(word, words) if len(words) > 1 else word
        context.cache.put(key, (flushed, snapshot.stamp, forms), _FORM_BYTES * (len(flushed) + 1))
    return forms


def _beginnings(stem: str) -> list[str]:
    """Return how the words with a stem can begin. A single letter is no word that has forms."""
    if len(stem) == 3 and stem.endswith("ie"):
        return [stem[:2], f"{stem[0]}ying"]
    return [_UNSTABLE_END.sub("", stem)] if len(stem) > 1 else []


def _with_stem(stem: str, names: list[str], numbers: list[int]) -> dict[str, int]:
    stems = languages.stems("english", names)
    return {name: number for name, number, its in zip(names, numbers, stems, strict=True) if its == stem}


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
