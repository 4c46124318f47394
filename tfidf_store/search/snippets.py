"""Where a query's words stand in a text, and the passage that shows them best.

The text is taken in blocks. Listing a block's words is quick and placing them is not, so only blocks that
matter are placed.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.query.parser import PREFIX_MARK, Clause, Query

SNIPPET_CHARACTERS = 200
MAX_HIGHLIGHTED_BLOCKS = 256
ELLIPSIS = "…"

_BLOCK_CHARACTERS = 4096
_OVERLAP = 2 * SNIPPET_CHARACTERS
_LEAD = 60
_BREAK = re.compile(r"[\s。，、；！？]|\Z")
_BLOCK_BREAK = re.compile(r"[\s!-\"$-*,-/:-@\[-`{-~。，、；！？]|\Z")
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*\n")
_SPACES = re.compile(r"\s+")


class Match(NamedTuple):
    start: int
    end: int
    key: str
    """The token, prefix or phrase that matched."""


class Passage(NamedTuple):
    parts: list[tuple[str, bool]]
    anchor: int
    """Where in the text the first match is, or the passage itself if there is none."""


class Marker:
    """Finds one query in one text."""

    def __init__(self, text: str, query: Query, analyzer: Analyzer) -> None:
        self._text = text
        self._analyzer = analyzer
        self._prefixes = tuple({token[:-1] for token in query.loose if token.endswith(PREFIX_MARK)})
        required = query.required or Clause([], [])
        phrases = {*required.tokens, *map(" ".join, required.phrases)}
        self._phrases: dict[str, list[tuple[str, list[str]]]] = {}
        """Each phrase, whole and in tokens, under its first token."""
        for phrase in filter(lambda phrase: " " in phrase, phrases):
            self._phrases.setdefault(phrase.partition(" ")[0], []).append((phrase, phrase.split(" ")))
        self._loose = set(query.loose)
        self._wanted = self._loose.union(self._phrases)
        self._key_count = len(self._loose) + sum(map(len, self._phrases.values()))
        self._stems: dict[str, str] = {}
        self._useful: set[str] = set()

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
        text, matches = self._text, self._matches(*self._best_block)
        if not matches:
            start = len(text) - len(text.lstrip())
            return Passage(self._parts(start, self._end_after(start, start), []), start)
        first, last = _best_window(matches)
        spare = max(0, SNIPPET_CHARACTERS - (last.end - first.start))
        lead = max(min(spare // 2, _LEAD), spare - (len(text) - last.end))
        start = self._start_before(first.start, lead)
        end = self._end_after(start, last.end)
        shown = [match for match in matches if start <= match.start and match.end <= end]
        return Passage(self._parts(start, end, _merged(shown)), first.start)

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
        while start < len(text):
            following = self._break_after(start + _BLOCK_CHARACTERS)
            end = self._break_after(following + _OVERLAP)
            if keys := {key for _, key in self._matching_words(self._analyzer.words(text[start:end]))}:
                yield (start, end), len(keys)
            start = following if end < len(text) else end

    def _matches(self, start: int, end: int) -> list[Match]:
        spans = self._analyzer.spans(self._text[start:end])
        found = self._matching_words([span.word for span in spans])
        return sorted(
            Match(start + spans[place].start, start + spans[place].end, key) for place, key in found
        )

    def _matching_words(self, words: list[str]) -> Iterator[tuple[int, str]]:
        """Yield the place of each word that matches, and what it matches."""
        stems, present = self._stems, set(words)
        if new := list(present.difference(stems)):
            stems.update(zip(new, self._analyzer.stems(new), strict=True))
            self._useful.update(
                word for word in new if stems[word] in self._wanted or word.startswith(self._prefixes)
            )
        useful = self._useful & present
        covered: dict[str, int] = {}
        for place in [place for place, word in enumerate(words) if word in useful] if useful else ():
            word = words[place]
            if stems[word] in self._loose:
                yield place, stems[word]
            if word.startswith(self._prefixes):
                yield from (
                    (place, prefix + PREFIX_MARK) for prefix in self._prefixes if word.startswith(prefix)
                )
            for phrase, tokens in self._phrases.get(stems[word], ()):
                stop = place + len(tokens)
                if list(map(stems.__getitem__, words[place:stop])) == tokens:
                    yield from ((each, phrase) for each in range(max(place, covered.get(phrase, 0)), stop))
                    covered[phrase] = stop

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
        breaks = [found.start() for found in _BREAK.finditer(self._text, place, limit + 1) if found[0]]
        return breaks[-1] if breaks else limit

    def _parts(self, start: int, end: int, marked: list[tuple[int, int]]) -> list[tuple[str, bool]]:
        text = self._text
        edges = [start, *(edge for pair in marked for edge in pair), end]
        parts = [_SPACES.sub(" ", text[edges[at] : edges[at + 1]]) for at in range(len(edges) - 1)]
        parts[0] = (ELLIPSIS if _has_words(text, 0, start) else "") + parts[0].lstrip()
        parts[-1] = parts[-1].rstrip() + (ELLIPSIS if _has_words(text, end, len(text)) else "")
        return [(part, at % 2 == 1) for at, part in enumerate(parts) if part]


def _has_words(text: str, start: int, end: int) -> bool:
    spaces = _SPACES.match(text, start, end)
    return (spaces.end() if spaces else start) < end


def _best_window(matches: list[Match]) -> tuple[Match, Match]:
    """Return the first and last match of the best stretch that fits in a snippet."""
    totals = Counter(match.key for match in matches)
    inside: Counter[str] = Counter()
    best, most, worth, first = (matches[0], matches[0]), 0.0, 0.0, 0
    for place, last in enumerate(matches):
        inside[last.key] += 1
        worth += _worth(last.key, totals) * (inside[last.key] == 1)
        while first < place and (
            last.end - matches[first].start > SNIPPET_CHARACTERS or _is_spare(matches[first], inside)
        ):
            key = matches[first].key
            inside[key] -= 1
            worth -= _worth(key, totals) * (inside[key] == 0)
            first += 1
        if worth > most + 1e-9:
            best, most = (matches[first], last), worth
    return best


def _is_spare(match: Match, inside: Counter[str]) -> bool:
    return inside[match.key] > match.key.count(" ") + 1


def _worth(key: str, totals: Counter[str]) -> float:
    return 1 + key.count(" ") + 1 / totals[key]


def _merged(matches: list[Match]) -> list[tuple[int, int]]:
    """Return ranges in order. Those that overlap, as pairs of characters do, become one."""
    ranges: list[tuple[int, int]] = []
    for start, end, _ in sorted(matches):
        if ranges and start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges
