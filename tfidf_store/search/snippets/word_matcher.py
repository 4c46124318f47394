"""Which words of a text match a query, and where they stand."""

from collections.abc import Container, Iterable, Iterator
from itertools import compress
from operator import contains, not_
from typing import Any, NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.kernel import Trie
from tfidf_store.query.tree import Group, InField, Near, Node, Phrase, Prefix, Query

_GAP = ("", 0, 0, False)  # Stands before a word's parts, so that no phrase runs into them.


class Wanted(NamedTuple):
    """The tokens may include unscored ones, which stand for exact spellings."""

    tokens: frozenset[str]
    prefixes: tuple[str, ...]
    phrases: tuple[tuple[str, ...], ...]
    near: tuple[Near, ...]


class Match(NamedTuple):
    start: int
    end: int
    key: str
    """The token, prefix or phrase that matched."""


class WordMatcher:
    """Matches one query with stretches of text, and remembers their words. One thread uses it at a time."""

    def __init__(self, wanted: Wanted, analyzer: Analyzer) -> None:
        self._arguments = wanted, analyzer
        self._prefixes = tuple(set(wanted.prefixes))
        # An n-gram is marked as the phrase that it is.
        phrases = {*wanted.phrases, *(tuple(token.split(" ")) for token in wanted.tokens if " " in token)}
        self._tokens = {token for token in wanted.tokens if " " not in token}
        self._phrases: dict[str, list[tuple[str, ...]]] = {}
        """The phrases that each token begins."""
        for phrase in filter(None, phrases):
            self._phrases.setdefault(phrase[0], []).append(phrase)
        self._spellings = _Spellings(wanted, frozenset(self._tokens.union(*phrases)), analyzer)
        self._places = analyzer.place_finder(self._spellings.learn)
        self.key_count = len(phrases) + len(
            {*self._tokens, *(prefix + "*" for prefix in self._prefixes), *map(_key_of, wanted.near)}
        )
        """How many different keys the matches can have."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Hits can be pickled. A copy starts with no words remembered."""
        return WordMatcher, self._arguments

    def matches(self, text: str, offset: int) -> list[Match]:
        """Return the matches, in order, in a stretch that begins at an offset."""
        words, parts = self._places(text)
        for part in parts:
            words += [part] if part[3] else [_GAP, part]
        found = self._matching([place[0] for place in words])
        return sorted([Match(offset + words[at][1], offset + words[at][2], key) for at, key in found])

    def _matching(self, spellings: list[str]) -> Iterator[tuple[int, str]]:
        """Yield the place of each word that matches, and what it matches."""
        held, respelt = self._spellings.held, self._spellings.respelt
        covered: dict[tuple[str, ...], int] = {}
        for place, word in enumerate(spellings):
            if word not in held:
                continue
            for prefix in self._prefixes:
                if word.startswith(prefix):
                    yield place, prefix + "*"
            if word in respelt:
                yield place, respelt[word]
            for token in held[word]:
                if token in self._tokens:
                    yield place, token
                for phrase in self._phrases.get(token, ()):
                    stop = place + len(phrase)
                    following = (held.get(each, ()) for each in spellings[place:stop])
                    if stop <= len(spellings) and all(map(contains, following, phrase)):
                        key = " ".join(phrase)
                        yield from ((each, key) for each in range(max(place, covered.get(phrase, 0)), stop))
                        covered[phrase] = stop


class _Spellings:
    """The spellings met so far that may match."""

    def __init__(self, wanted: Wanted, sought: frozenset[str], analyzer: Analyzer) -> None:
        self._wanted, self._sought, self._analyzer = wanted, sought, analyzer
        self.held: dict[str, frozenset[str]] = {}
        """For each, those of its tokens that the query holds: none, if it matches as a prefix or a typo."""
        self.respelt: dict[str, str] = {}
        """For each that is near a typed word, that word's key."""

    def learn(self, spellings: list[str]) -> Container[str]:
        """Take in more spellings, and return all that may match."""
        sought, (_, prefixes, _, near) = self._sought, self._wanted
        mark, tokens_of = self._analyzer.word_mark, self._analyzer.tokens_of
        found = list(compress(spellings, map(not_, map(sought.isdisjoint, tokens_of(spellings)))))
        if mark:
            found += [spelling for spelling in spellings if mark + spelling in sought]
        if prefixes:
            found += [spelling for spelling in spellings if spelling.startswith(prefixes)]
        if near:
            distinct = sorted(set(spellings))
            trie = Trie(distinct, [1] * len(distinct))
            respelt = {word: _key_of(each) for each in near for word, _, _ in trie.near(*each[:2])}
            self.respelt |= respelt
            found += respelt
        for spelling, tokens in zip(found, tokens_of(found), strict=True):
            self.held[spelling] = sought.intersection((*tokens, mark + spelling))
        return self.held


def _key_of(near: Near) -> str:
    return near.exact if isinstance(near.exact, str) else near.spelling + "*"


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
