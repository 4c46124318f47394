"""Where a query's words stand in a text, and the passage that shows them best.

The text is taken in blocks. Listing a block's words is quick and finding their offsets is not, so that is
done only for blocks with matches.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from operator import contains
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.kernel import Trie
from tfidf_store.search.passage import Passage
from tfidf_store.search.wanted import Wanted

SNIPPET_CHARACTERS = 200
MAX_HIGHLIGHTED_BLOCKS = 256

_BLOCK_CHARACTERS = 4096
_OVERLAP = 2 * SNIPPET_CHARACTERS
_LEAD = 60
_GAP = ("", 0, 0, False)  # Stands before a word's parts, so that no phrase runs into them.
_BREAKS = r"[\s。，、；！？]"
_BREAK = re.compile(rf"{_BREAKS}|\Z")
_LAST_BREAK = re.compile(rf"(?s:.*){_BREAKS}")
_BLOCK_BREAK = re.compile(r"[\s!-\"$-*,-/:-@\[-`{-~。，、；！？]|\Z")
_NO_SPACE = re.compile(r"\S")
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*\n")


class Match(NamedTuple):
    start: int
    end: int
    key: str
    """The token, prefix or phrase that matched."""


class Marker:
    """Finds one query in one text."""

    def __init__(self, text: str, wanted: Wanted, analyzer: Analyzer) -> None:
        self._text = text
        self._analyzer = analyzer
        self._prefixes = tuple(set(wanted.prefixes))
        self._near = wanted.near
        self._respelt: dict[str, str] = {}
        """For each spelling met so far that is near a typed word, that word's key."""
        # An n-gram is marked as the phrase that it is.
        phrases = {*wanted.phrases, *(tuple(token.split(" ")) for token in wanted.tokens if " " in token)}
        self._tokens = {token for token in wanted.tokens if " " not in token}
        self._phrases: dict[str, list[tuple[str, ...]]] = {}
        """The phrases that each token begins."""
        for phrase in filter(None, phrases):
            self._phrases.setdefault(phrase[0], []).append(phrase)
        self._key_count = len(self._tokens) + len(self._prefixes) + len(phrases)
        self._names: dict[str, frozenset[str]] = {"": frozenset()}
        """For each spelling met so far, those of its tokens that the query holds."""
        self._sought = frozenset(self._tokens.union(*phrases))
        self._useful: set[str] = set()
        """The spellings that may match."""

    def highlights(self) -> list[tuple[int, int]]:
        """Return the ranges of the matches. A very long text gives its first blocks and its best."""
        blocks = {self._best_block}
        for block, _ in self._blocks_with_matches():
            if len(blocks) > MAX_HIGHLIGHTED_BLOCKS:
                break
            blocks.add(block)
        return _merged([match for block in blocks for match in self._matches(*block)])

    def passage(self) -> Passage:
        """Return the stretch with the most of the query's words, the rarer in its block the better."""
        text, matches = self._text, self._matches(*self._best_block) if self._key_count or self._near else []
        if not matches:
            start = found.start() if (found := _NO_SPACE.search(text)) else len(text)
            return Passage(text, start, self._end_after(start, start), [], start)
        first, last = _best_window(matches)
        spare = max(0, SNIPPET_CHARACTERS - (last.end - first.start))
        lead = max(min(spare // 2, _LEAD), spare - (len(text) - last.end))
        start = self._start_before(first.start, lead)
        end = self._end_after(start, last.end)
        shown = [match for match in matches if start <= match.start and match.end <= end]
        return Passage(text, start, end, _merged(shown), first.start)

    def whole(self) -> Passage:
        return Passage(self._text, 0, len(self._text), self.highlights(), 0)

    @cached_property
    def _best_block(self) -> tuple[int, int]:
        if len(self._text) <= _BLOCK_CHARACTERS + _OVERLAP:
            return 0, len(self._text)
        best, most = (0, 0), 0
        for block, key_count in self._blocks_with_matches():
            if key_count > most:
                best, most = block, key_count
            if most == self._key_count:
                break
        return best

    def _blocks_with_matches(self) -> Iterator[tuple[tuple[int, int], int]]:
        text, start = self._text, 0
        while self._key_count and start < len(text):
            following = self._break_after(start + _BLOCK_CHARACTERS)
            end = self._break_after(following + _OVERLAP)
            if keys := self._keys_in(text[start:end]):
                yield (start, end), len(keys)
            start = following if end < len(text) else end

    def _keys_in(self, text: str) -> set[str]:
        words, parts = self._analyzer.spellings_and_parts(text)
        return {key for each in (words, parts) for _, key in self._matching(each)}

    def _matches(self, start: int, end: int) -> list[Match]:
        words, parts = self._analyzer.places(self._text[start:end])
        for part in parts:
            words += [part] if part[3] else [_GAP, part]
        found = self._matching([place[0] for place in words])
        return sorted(Match(start + words[at][1], start + words[at][2], key) for at, key in found)

    def _matching(self, spellings: list[str]) -> Iterator[tuple[int, str]]:
        """Yield the place of each word that matches, and what it matches."""
        present, names = set(spellings), self._names
        if new := list(present.difference(names)):
            self._learn(new)
        useful = self._useful & present
        covered: dict[tuple[str, ...], int] = {}
        for place in [place for place, word in enumerate(spellings) if word in useful] if useful else ():
            word = spellings[place]
            for prefix in self._prefixes:
                if word.startswith(prefix):
                    yield place, prefix + "*"
            if word in self._respelt:
                yield place, self._respelt[word]
            for name in names[word]:
                if name in self._tokens:
                    yield place, name
                for phrase in self._phrases.get(name, ()):
                    stop = place + len(phrase)
                    following = map(names.__getitem__, spellings[place:stop])
                    if stop <= len(spellings) and all(map(contains, following, phrase)):
                        key = " ".join(phrase)
                        yield from ((each, key) for each in range(max(place, covered.get(phrase, 0)), stop))
                        covered[phrase] = stop

    def _learn(self, spellings: list[str]) -> None:
        mark = self._analyzer.word_mark
        if self._near:
            trie = Trie(sorted(spellings), [1] * len(spellings))
            for typed, edits, exact in self._near:
                key = exact if isinstance(exact, str) else typed + "*"
                self._respelt.update((word, key) for word, _, _ in trie.near(typed, edits))
            self._useful.update(self._respelt)
        if self._prefixes:
            self._useful.update(spelling for spelling in spellings if spelling.startswith(self._prefixes))
        self._names.update(dict.fromkeys(spellings, self._names[""]))
        sought, is_unsought = self._sought, self._sought.isdisjoint
        for spelling, tokens in zip(spellings, self._analyzer.tokens_of(spellings), strict=True):
            if not is_unsought(tokens) or (mark and mark + spelling in sought):
                self._names[spelling] = sought.intersection((*tokens, mark + spelling))
                self._useful.add(spelling)

    def _break_after(self, place: int) -> int:
        """Return the next place between words, or a place inside one that is far too long."""
        found = _BLOCK_BREAK.search(self._text, place, place + _OVERLAP)
        return found.start() if found else len(self._text)

    def _start_before(self, place: int, lead: int) -> int:
        """Return where a sentence, or else a word, begins at most `lead` characters earlier."""
        if place <= lead:
            return 0
        found = _SENTENCE_END.search(self._text, place - lead, place) or _BREAK.search(
            self._text, place - lead, place
        )
        return found.end() if found else place

    def _end_after(self, start: int, place: int) -> int:
        """Return the last place between words that keeps the snippet short, but no earlier than `place`."""
        limit = max(start + SNIPPET_CHARACTERS, place)
        if limit >= len(self._text):
            return len(self._text)
        found = _LAST_BREAK.match(self._text, place, limit + 1)
        return found.end() - 1 if found else limit


def _best_window(matches: list[Match]) -> tuple[Match, Match]:
    """Return the first and last match of the best stretch that fits in a snippet."""
    keys = [match.key for match in matches]
    sizes = {key: key.count(" ") + 1 for key in keys}
    worths = {key: sizes[key] + 1 / total for key, total in Counter(keys).items()}
    inside = dict.fromkeys(sizes, 0)
    best, most, worth, first = (matches[0], matches[0]), 0.0, 0.0, 0
    for place, last in enumerate(matches):
        inside[last.key] += 1
        worth += worths[last.key] * (inside[last.key] == 1)
        while first < place and (
            inside[key := keys[first]] > sizes[key] or last.end - matches[first].start > SNIPPET_CHARACTERS
        ):
            inside[key] -= 1
            worth -= worths[key] * (inside[key] == 0)
            first += 1
        if worth > most + 1e-9:
            best, most = (matches[first], last), worth
    return best


def _merged(matches: list[Match]) -> list[tuple[int, int]]:
    """Return ranges in order. Those that overlap, as pairs of characters do, become one."""
    ranges: list[tuple[int, int]] = []
    for start, end, _ in sorted(matches):
        if ranges and start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges
