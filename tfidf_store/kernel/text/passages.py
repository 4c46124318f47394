"""Chooses the passages that show a text's matches best.

A window of matches is worth the sum of their worths, of which a repeated term adds ever less. One that begins
in a heading gains by the share of the query that the heading holds, and of the heading that the query covers.
"""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import f64s, u32s, zeros
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u32, u32
from tfidf_store.kernel.text.matches import (
    MATCH_END,
    MATCH_KEY,
    MATCH_PHRASE_KEY,
    MATCH_SIZE,
    MATCH_START,
    MatchFinder,
)

PASSAGE_CHARACTERS = cython.declare(i64, 200)
LONGEST_LEAD = cython.declare(i64, 60)
"""How much of a passage may stand before its first match."""
FIRST_REPEAT = cython.declare(f64, 0.1)
"""A term's second match adds this share of its worth, and each further one half of the last."""
LEAST_HEADING_GAIN = cython.declare(f64, 0.5)


@cython.final
@cython.cclass
class PassageChooser:
    """Works on the matches that a finder holds at the moment."""

    finder: MatchFinder
    matches: p_u32
    full_worth: f64
    key_buffers: tuple[Array, Array]
    last_windows: p_u32  # For each key, the last window that held it.
    shares: p_f64  # For each key, what its next match in that window adds.
    window: u32
    heading_buffer: Array
    headings: p_u32
    heading_count: i64
    worth_buffer: Array
    worths: p_f64  # For each match, that of the window which it begins, or -1 once it is in a passage.
    count: i64

    def __init__(self, finder: MatchFinder, key_count: i64, full_worth: f64) -> None:
        """`full_worth` is that of one match of each of the query's terms."""
        self.finder = finder
        self.full_worth = max(full_worth, 1)
        self.key_buffers = zeros("I", key_count + 1), zeros("d", key_count + 1)
        self.last_windows = u32s(self.key_buffers[0])
        self.shares = f64s(self.key_buffers[1])
        self.window = 0
        self.worth_buffer = zeros("d", 0)

    @cython.ccall
    def best(self, text: str, headings: Array, wanted: i64) -> list[tuple[float, int, int, list[int]]]:
        """Return passages that do not overlap, best first: each one's worth, start, end and marks.

        `headings` has the start and the end of each, in order.
        """
        at: i64
        self.count = self.finder.matches.size // MATCH_SIZE
        if len(self.worth_buffer) < self.count:
            self.worth_buffer = zeros("d", 2 * self.count)
            self.worths = f64s(self.worth_buffer)
        self.heading_buffer, self.headings, self.heading_count = headings, u32s(headings), len(headings) // 2
        self.matches = self.finder.matches.items
        for at in range(self.count):
            self.worths[at] = 0
        stop: i64 = 0
        for at in range(self.count):
            stop = self.window_stop(at, max(stop, at + 1))
            self.worths[at] = self.window_worth(at, stop)
        passages: list[tuple[float, int, int, list[int]]] = []
        while len(passages) < wanted and self.count:
            first: i64 = 0
            for at in range(self.count):
                first = at if self.worths[at] > self.worths[first] * (1 + 1e-9) else first
            if self.worths[first] <= 0:
                break
            passages.append(self.take_passage(text, first, passages))
        return passages

    @cython.ccall
    def add_marks(self, marks: list[int], start: i64, end: i64) -> cython.void:
        """Append the start and the end of each match in a stretch. Matches that overlap become one."""
        matches: p_u32 = self.finder.matches.items
        last_end: i64 = marks[len(marks) - 1] if marks else -1
        at: i64
        for at in range(0, self.finder.matches.size, MATCH_SIZE):
            left: i64 = matches[at + MATCH_START]
            right: i64 = matches[at + MATCH_END]
            if (
                matches[at + MATCH_KEY] | matches[at + MATCH_PHRASE_KEY]
                and start <= left
                and last_end < right <= end
            ):
                if left < last_end:
                    marks.pop()
                else:
                    marks.append(left)
                marks.append(right)
                last_end = right

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def field(self, match: i64, which: i64) -> i64:
        return self.matches[match * MATCH_SIZE + which]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def is_marked(self, match: i64) -> bint:
        return self.field(match, MATCH_KEY) | self.field(match, MATCH_PHRASE_KEY) != 0

    @cython.cfunc
    @cython.nogil
    def window_stop(self, first: i64, stop: i64) -> i64:
        """Return the match after the last that fits in a passage with this one. Those before `stop` do."""
        limit: i64 = self.field(first, MATCH_START) + PASSAGE_CHARACTERS
        while stop < self.count and self.field(stop, MATCH_END) <= limit and self.worths[stop] >= 0:
            stop += 1
        return stop

    @cython.cfunc
    @cython.nogil
    def window_worth(self, first: i64, stop: i64) -> f64:
        if not self.is_marked(first):
            return 0
        heading: i64 = self.heading_around(self.field(first, MATCH_START))
        heading_end: i64 = self.headings[heading + 1] if heading >= 0 else 0
        worth: f64 = 0
        in_heading: f64 = 0
        covered: f64 = 1
        at: i64
        self.window = self.window % 0x7FFFFFFF + 1
        for at in range(first, stop):
            worth += self.added_by(at, MATCH_KEY) + self.added_by(at, MATCH_PHRASE_KEY)
            if heading_end and self.field(at, MATCH_START) < heading_end and self.is_marked(at):
                in_heading = worth
                covered += self.field(at, MATCH_END) - self.field(at, MATCH_START) + 1
        if heading >= 0:
            coverage: f64 = min(covered / (heading_end - self.headings[heading] + 2), 1.0)
            worth += in_heading * min(in_heading / self.full_worth, 1.0) * (LEAST_HEADING_GAIN + coverage)
        return worth

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def added_by(self, match: i64, which: i64) -> f64:
        key: i64 = self.field(match, which)
        if key == 0:
            return 0
        is_repeat: bint = self.last_windows[key] == self.window
        share: f64 = self.shares[key] if is_repeat else 1.0
        self.last_windows[key] = self.window
        self.shares[key] = share * 0.5 if is_repeat else FIRST_REPEAT
        return share * self.field(match, which + 1)

    @cython.cfunc
    @cython.nogil
    def heading_around(self, place: i64) -> i64:
        """Return the index in `headings` of the start of the one that holds a place, or -1."""
        low: i64 = 0
        high: i64 = self.heading_count
        while low < high:
            middle: i64 = (low + high) >> 1
            if self.headings[2 * middle] <= place:
                low = middle + 1
            else:
                high = middle
        return 2 * low - 2 if low and place < self.headings[2 * low - 1] else -1

    @cython.cfunc
    def take_passage(
        self, text: str, first: i64, taken: list[tuple[float, int, int, list[int]]]
    ) -> tuple[float, int, int, list[int]]:
        """Put some text around a window, and keep later windows out of it."""
        worth: f64 = self.worths[first]
        left: i64 = self.field(first, MATCH_START)
        right: i64 = left
        at: i64
        for at in range(first, self.window_stop(first, first + 1)):
            right = max(right, self.field(at, MATCH_END)) if self.is_marked(at) else right
        lowest: i64 = 0
        highest: i64 = len(text)
        for _, taken_start, taken_end, _ in taken:
            lowest = max(lowest, taken_end) if taken_end <= left else lowest
            highest = min(highest, taken_start) if taken_start > left else highest

        spare: i64 = max(0, PASSAGE_CHARACTERS - (right - left))
        heading: i64 = self.heading_around(left)
        start: i64
        if heading >= 0 and left - self.headings[heading] <= spare:
            start = max(self.headings[heading], lowest)
        else:
            lead: i64 = max(min(spare // 2, LONGEST_LEAD), spare - (highest - right))
            start = lowest if left - lead <= lowest else sentence_start(text, left - lead, left)
        end: i64 = passage_end(text, start, right, highest)
        marks: list[int] = []
        self.add_marks(marks, start, end)

        at = first
        while at < self.count and self.field(at, MATCH_START) < end:
            at += 1
        while at > 0 and self.field(at - 1, MATCH_START) > start - 2 * PASSAGE_CHARACTERS:
            at -= 1
            if self.field(at, MATCH_END) > start:
                self.worths[at] = -1
            elif self.worths[at] > 0:
                self.worths[at] = self.window_worth(at, self.window_stop(at, at + 1))
        return worth, start, end, marks


@cython.cfunc
@cython.inline
def is_break(text: str, at: i64) -> bint:
    return text[at].isspace() or text[at] in "。，、；！？"


@cython.cfunc
def sentence_start(text: str, earliest: i64, place: i64) -> i64:
    """Return where the first sentence, or else word, of a stretch begins."""
    word: i64 = place
    at: i64 = earliest
    while at < place:
        if not is_break(text, at):
            at += 1
            continue
        ends_sentence: bint = text[at] in "。！？" or (at > earliest and text[at - 1] in ".!?")
        line_breaks: i64 = 0
        while at < place and is_break(text, at):
            line_breaks += text[at] == "\n"
            at += 1
        if ends_sentence or line_breaks > 1:
            return at
        word = min(word, at)
    return word


@cython.ccall
def passage_end(text: str, start: i64, earliest: i64, latest: i64) -> i64:
    """Return the last place between words that keeps a passage short."""
    limit: i64 = max(start + PASSAGE_CHARACTERS, earliest)
    at: i64
    if limit >= latest:
        return latest
    for at in range(limit, max(earliest, start + 1) - 1, -1):
        if is_break(text, at):
            return at
    return limit
