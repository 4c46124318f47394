"""Tells the kernel which words a query wants marked, and what each is worth, and runs it over a text."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import Any

from tfidf_store.analysis import word_boundaries
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.custom_tokenizer import custom_spans
from tfidf_store.kernel import (
    STOP_WORD,
    MatchFinder,
    PassageChooser,
    Sieve,
    SoughtPhrase,
    SoughtWord,
    Trie,
    first_word,
    passage_end,
)
from tfidf_store.query.tree import Forms, Group, InField, Near, Node, Phrase, Prefix, Query, in_field

Found = tuple[float, int, int, list[int]]
"""A passage's worth, start and end, and the start and end of each of its marks."""

_WORTH_OF_A_WEIGHT = 1024
"""The kernel takes worths as whole numbers."""
_OTHER_FORM_SHARE = 0.75
_ANY_BYTE = range(256)


class Highlighter:
    """Marks one query in one field of its hits. One thread uses it at a time.

    Each node that is shown gets a key, by which the kernel tells a repeat from another of the query's words.
    """

    def __init__(self, query: Query, weights: Mapping[Node, float], analyzer: Analyzer, field: str) -> None:
        self._analyzer, self._field, self._weights = analyzer, field, weights
        self._tokens: dict[str, SoughtWord] = {}
        self._prefixes: dict[str, SoughtWord] = {}
        self._near: dict[Near, SoughtWord] = {}
        self._key_count = self._longest_phrase = full_worth = 0
        for node in dict.fromkeys(query.scored if query.shown is None else query.shown):
            self._key_count += 1
            worth = self._worth_of(node)
            self._want(node, self._key_count, worth)
            full_worth += worth
        for compound in query.compounds:
            if type(compound.intact) is not str:
                worth = sum(map(self._worth_of, compound.scored))
                self._want(compound.intact, 0, worth)
                full_worth += worth
        self._sieve: Sieve | None = None
        self._finder = self._new_finder()
        self._full_worth = full_worth
        self._chooser = PassageChooser(self._finder, self._key_count, full_worth)

    def passages(self, text: str, utf8: bytes, headings: Any, count: int) -> list[Found]:
        """Return the best passages that do not overlap. A text without a match gives its beginning."""
        found: list[Found] = []
        for _ in self._scan(text, utf8):
            more = self._chooser.best(text, headings, count)
            if len(found) == count:
                more = [each for each in more if each[0] > found[-1][0]]
            found = _best_apart(found + more, count) if found and more else found or more
        if found:
            return found
        start = first_word(text, 0, len(text))
        return [(0.0, start, passage_end(text, start, start, len(text)), [])]

    def led_by(self, text: str, start: int, end: int, found: list[Found], count: int) -> list[Found]:
        """Put the best passage within a span first, unless a better one has over half of the full worth."""
        span = text[start:end]
        [(worth, first, last, marks)] = self.passages(span, span.encode(), array("I"), 1)
        if found[0][0] > max(worth, self._full_worth / 2):
            return found
        leading = math.inf, start + first, start + last, [start + mark for mark in marks]
        return _best_apart([leading, *(each for each in found if each[3])], count)

    def marks(self, text: str, utf8: bytes) -> list[int]:
        """Return the start and the end of every match."""
        marks: list[int] = []
        for _ in self._scan(text, utf8):
            self._chooser.add_marks(marks, 0, len(text))
        return marks

    def _scan(self, text: str, utf8: bytes) -> Iterator[None]:
        """Pause whenever the finder holds the matches of another slice."""
        self._finder.restart()
        if tokenizer := self._analyzer.tokenizer:
            return map(self._finder.take_spans, [custom_spans(tokenizer, text)])
        return map(
            self._finder.take_cuts,
            word_boundaries.in_slices(utf8, True, self._sieve) if self._key_count else (),
        )

    def _worth_of(self, node: Node) -> int:
        weight = self._weights.get(node)
        if weight is None:  # A phrase is weighed through its words.
            inner, field = node if type(node) is InField else (node, None)
            tokens = inner.tokens if type(inner) is Phrase else [""]
            weight = sum(self._weights.get(in_field(token, field), 1.0) for token in tokens)
        return int(weight * _WORTH_OF_A_WEIGHT) + 1

    def _want(self, node: Node, key: int, worth: int) -> None:
        if type(node) is str and " " not in node:
            self._sought(node).count_as(key, worth)
            return
        match node:
            case Forms(typed, words):
                lesser = int(_OTHER_FORM_SHARE * worth)
                for word in words:
                    self._sought(word).count_as(key, worth if word == typed else lesser)
            case str():  # An n-gram is marked as the phrase that it is.
                self._want(Phrase(tuple(node.split(" "))), key, worth)
            case Prefix(start):
                self._prefixes[start] = SoughtWord(key, worth, ())
            case Near():
                self._near[node] = SoughtWord(key, worth, ())
            case Phrase(tokens, _, joined):
                phrase = SoughtPhrase(tokens, joined, self._key_count + 1, worth // len(tokens) + 1)
                self._key_count += len(tokens)
                self._longest_phrase = max(self._longest_phrase, len(tokens))
                [*map(self._sought, tokens)][-1].phrases.append(phrase)
            case InField(inner, field) if field == self._field:
                self._want(inner, key, worth)
            case Group(_, parts):
                for part in parts:
                    self._want(part, key, worth)

    def _sought(self, token: str) -> SoughtWord:
        if token not in self._tokens:
            self._tokens[token] = SoughtWord(0, 0, (token,))
        return self._tokens[token]

    def _new_finder(self) -> MatchFinder:
        """Most analyzers take a word for its own token, and then only words with accents need judging."""
        analyzer = self._analyzer
        judge = _Judge(analyzer, self._tokens, self._prefixes, self._near)
        if self._near or analyzer.stop_words or analyzer.chars or analyzer.language not in (None, "english"):
            return MatchFinder({}, judge, _ANY_BYTE, self._longest_phrase)
        if self._prefixes or analyzer.language:  # An English stem begins as its word does.
            first_bytes = [each.encode()[0] for each in (*self._tokens, *self._prefixes) if each]
            return MatchFinder({}, judge, first_bytes, self._longest_phrase)
        if min(map(len, self._tokens), default=0) > 1:  # A single letter is everywhere.
            self._sieve = Sieve([*map(str.encode, self._tokens)])
        return MatchFinder(self._tokens, judge, (), self._longest_phrase)


class _Judge:
    """Says what words, as the tokenizer cut them, mean to the query."""

    def __init__(
        self,
        analyzer: Analyzer,
        tokens: dict[str, SoughtWord],
        prefixes: dict[str, SoughtWord],
        near: dict[Near, SoughtWord],
    ) -> None:
        self._analyzer, self._tokens, self._prefixes, self._near = analyzer, tokens, prefixes, near

    def __call__(self, words: list[str]) -> Iterator[SoughtWord | None]:
        meanings, mark = self._analyzer.meanings(words), self._analyzer.word_mark
        respelt, starts = self._respelt([spelling for spelling, _ in meanings]), tuple(self._prefixes)
        for spelling, tokens in meanings:
            held = [*filter(None, map(self._tokens.get, (*tokens, mark + spelling) if mark else tokens))]
            if spelling.startswith(starts):
                held += [sought for start, sought in self._prefixes.items() if spelling.startswith(start)]
            held += respelt.get(spelling, ())
            yield (SoughtWord.of_all(held) if held else None) if tokens else STOP_WORD

    def _respelt(self, spellings: list[str]) -> dict[str, list[SoughtWord]]:
        found: dict[str, list[SoughtWord]] = {}
        if self._near:
            distinct = sorted(set(spellings))
            trie = Trie(distinct, [1] * len(distinct))
            for near, sought in self._near.items():
                for word, _, _ in trie.near(near.spelling, near.edits):
                    found.setdefault(word, []).append(sought)
        return found


def _best_apart(passages: list[Found], count: int) -> list[Found]:
    """Neighbouring slices share some matches, so their passages may overlap."""
    kept: list[Found] = []
    edges: list[int] = []  # Each kept passage's start and end, ascending.
    for each in sorted(passages, key=lambda each: -each[0]):
        at = bisect_right(edges, each[1])
        if len(kept) < count and at % 2 == 0 and (at == len(edges) or each[2] <= edges[at]):
            edges[at:at] = each[1:3]
            kept.append(each)
    return kept
