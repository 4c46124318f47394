"""Where a query's words stand in a text, and the passage that shows them best.

The text is taken in blocks, so that a snippet can stop at the first that shows the whole query.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tfidf_store.search.snippets.passage import Passage
from tfidf_store.search.snippets.word_matcher import Match, WordMatcher

SNIPPET_CHARACTERS = 200
MAX_HIGHLIGHTED_BLOCKS = 256

_BLOCK_CHARACTERS = 4096
_OVERLAP = 2 * SNIPPET_CHARACTERS
_LEAD = 60
_BREAKS = r"[\s。，、；！？]"
_BREAK = re.compile(rf"{_BREAKS}|\Z")
_LAST_BREAK = re.compile(rf"(?s:.*){_BREAKS}")
_BLOCK_BREAK = re.compile(r"[\s!-\"$-*,-/:-@\[-`{-~。，、；！？]|\Z")
_SPACE = re.compile(r"\s")
_NO_SPACE = re.compile(r"\S")
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*\n")


class Marker:
    """Finds one query in one text."""

    def __init__(self, text: str, matcher: WordMatcher) -> None:
        self._text = text
        self._matcher = matcher

    def highlights(self) -> list[tuple[int, int]]:
        """Return the ranges of the matches. A very long text gives its first blocks and its best."""
        blocks = self._matches_by_block()
        first = list(islice(blocks, MAX_HIGHLIGHTED_BLOCKS))
        best = self._best(chain(first, blocks))[0] if len(first) == MAX_HIGHLIGHTED_BLOCKS else []
        return _merged(list(chain(*first, best)))

    def passage(self) -> Passage:
        """Return the stretch with the most of the query's words, the rarer in its block the better."""
        text, (matches, window) = self._text, self._best(self._matches_by_block())
        if not matches:
            start = found.start() if (found := _NO_SPACE.search(text)) else len(text)
            return Passage(text, start, self._end_after(start, start), [], start)
        first, last = window[0], window[-1]
        spare = max(0, SNIPPET_CHARACTERS - (last.end - first.start))
        lead = max(min(spare // 2, _LEAD), spare - (len(text) - last.end))
        start = self._start_before(first.start, lead)
        end = self._end_after(start, last.end)
        shown = [match for match in matches if start <= match.start and match.end <= end]
        return Passage(text, start, end, _merged(shown), first.start)

    def whole(self) -> Passage:
        return Passage(self._text, 0, len(self._text), self.highlights(), 0)

    def _best(self, blocks: Iterable[list[Match]]) -> tuple[list[Match], list[Match]]:
        """Return the matches of the first block whose best window has the most keys, and that window's."""
        best: tuple[list[Match], list[Match]] = [], []
        most = 0
        for matches in blocks:
            if _key_count(matches) > most and _key_count(window := _best_window(matches)) > most:
                best, most = (matches, window), _key_count(window)
            if most == self._matcher.key_count:
                break
        return best

    def _matches_by_block(self) -> Iterator[list[Match]]:
        text, start = self._text, 0
        while self._matcher.key_count and start < len(text):
            following = self._break_after(start + _BLOCK_CHARACTERS)
            end = self._break_after(following + _OVERLAP)
            if matches := self._matcher.matches(text[start:end], start):
                yield matches
            start = following if end < len(text) else end

    def _break_after(self, place: int) -> int:
        """Return the next place between words, or a place inside one that is far too long."""
        stretch = self._text, place, place + _OVERLAP
        # A user's own tokenizer may keep punctuation inside its words.
        found = _SPACE.search(*stretch) or _BLOCK_BREAK.search(*stretch)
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


def _key_count(matches: list[Match]) -> int:
    return len({match.key for match in matches})


def _best_window(matches: list[Match]) -> list[Match]:
    """Return the matches of the best stretch that fits in a snippet."""
    keys = [match.key for match in matches]
    sizes = {key: key.count(" ") + 1 for key in keys}
    worths = {key: sizes[key] + 1 / total for key, total in Counter(keys).items()}
    inside = dict.fromkeys(sizes, 0)
    best, most, worth, first = slice(1), 0.0, 0.0, 0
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
            best, most = slice(first, place + 1), worth
    return matches[best]


def _merged(matches: list[Match]) -> list[tuple[int, int]]:
    """Return ranges in order. Those that overlap, as pairs of characters do, become one."""
    ranges: list[tuple[int, int]] = []
    for start, end, _ in sorted(matches):
        if ranges and start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        else:
            ranges.append((start, end))
    return ranges
