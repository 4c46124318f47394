"""The tokenizer's last step: words become a stream of numbered tokens.

Words and tokens are strings in one table. What a word means, that is which tokens it gives, is settled when
it is first met: here if it is its own token, and else by the analyzer's rules, for many words at once.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u64s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u32, p_u64, u32
from tfidf_store.kernel.postings.positions import (
    FLAG_BITS,
    STEP_APART,
    STEP_BITS,
    STEP_JOINED,
    STEP_NEXT,
    STEP_SAME,
    TOKEN_SHIFT,
    UNSCORED_BIT,
)
from tfidf_store.kernel.text.characters import KIND_ACCENTED
from tfidf_store.kernel.text.word_boundaries import (
    BYTES_WORTH_THE_GIL,
    CUT_IS_PART,
    CUT_LENGTH_SHIFT,
    WordCutter,
)

WORDS_HASHED_AHEAD = cython.declare(i64, 128)

MEANING_UNKNOWN = cython.declare(u32, 0)
MEANING_ASKED = cython.declare(u32, 1)
MEANING_ITSELF = cython.declare(u32, 2)  # Any greater meaning is a place in `definitions`.


@cython.final
@cython.cclass
class TokenWriter:
    """Writes the stream of documents that all have the same sections, such as a title and a text."""

    define: object
    asks_always: bint
    ngrams: i64
    sections: IntBuffer  # For each: the string before its field tokens, or 0, << 1 | whether it is scored.
    strings: Interner
    hash_buffer: object
    hashes: p_u64
    space: u32
    last_allowed: u32  # A fixed vocabulary is the first strings. Without one, this is 0.
    facts: IntBuffer  # Two for each string: its meaning as a word; its number as a token, or 0.
    definitions: IntBuffer  # For each word: its spelling's token or 0; a count; so many scored tokens.
    tokens: IntBuffer  # The string of each token.

    words: IntBuffer  # Those of a slice, as items with a string for a token. A section's end is 0.
    asked: IntBuffer  # The words whose meaning `define` has yet to give.
    stream: IntBuffer
    parts: IntBuffer  # The items that wait for the document's end.
    ends: IntBuffer
    lengths: IntBuffer
    last_tokens: IntBuffer  # The last tokens that an n-gram may begin with.
    items_moved: i64  # How many of the stream's items the caller already has.
    length: i64  # That of the document so far.
    section: i64
    prefix: u32
    is_scored: bint
    skipped_step: u32  # What the steps of the stop words since the last word amount to.
    skipped_part_step: u32
    was_stop_word: bint

    def __init__(
        self,
        define: Callable[[list[str]], Iterable[tuple[str, Sequence[str]]]],
        asks_always: bint,
        ngrams: i64,
        sections: Sequence[tuple[str, bool]],
        vocabulary: Iterable[str],
    ) -> None:
        """`define` gives each word's spelling token, or "", and its scored tokens; a stop word has none."""
        self.define = define
        self.asks_always = asks_always
        self.ngrams = ngrams
        self.strings = Interner()
        self.hash_buffer = zeros("Q", WORDS_HASHED_AHEAD)
        self.hashes = u64s(self.hash_buffer)
        self.sections = IntBuffer()
        self.facts = IntBuffer()
        self.definitions = IntBuffer()
        self.tokens = IntBuffer()
        self.words = IntBuffer()
        self.asked = IntBuffer()
        self.stream = IntBuffer()
        self.parts = IntBuffer()
        self.ends = IntBuffer()
        self.lengths = IntBuffer()
        self.last_tokens = IntBuffer()
        self.last_allowed = 0
        for token in vocabulary:
            self.last_allowed = max(self.last_allowed, self.strings.add_string(token))
        self.space = self.strings.add_string(" ")
        for prefix, is_scored in sections:
            self.sections.push(self.strings.add_string(prefix) << 1 | is_scored)
        for _ in range(MEANING_ITSELF + 1):
            self.definitions.push(0)
        self.tokens.push(0)
        self.restart()

    @cython.ccall
    def restart(self) -> cython.void:
        """Begin a new stream."""
        self.stream.size = 0
        self.parts.size = 0
        self.ends.size = 0
        self.lengths.size = 0
        self.items_moved = 0
        self.length = 0
        self.begin_section(0)

    def token_count(self) -> int:
        return self.tokens.size

    def names(self, start: i64, stop: i64) -> list[str]:
        token: i64
        names = []
        for token in range(max(start, 0), min(stop, self.tokens.size)):
            names.append(self.strings.string(self.tokens.items[token]))
        return names

    def is_between_documents(self) -> bool:
        return self.section == 0

    def take_cuts(self, cutter: WordCutter) -> None:
        """Take the words that were just cut."""
        if cutter.text.size < BYTES_WORTH_THE_GIL:
            self.intern_cuts(cutter)
        else:
            with cython.nogil:
                self.intern_cuts(cutter)

    def take_section(self, passages: list[list[str]]) -> None:
        """Take all of a section's words from another tokenizer. Wide gaps stand between its passages."""
        for words in passages:
            step: u32 = STEP_APART
            for word in words:
                self.take(self.strings.add_string(word), KIND_ACCENTED | step)
                step = STEP_NEXT
        self.words.push(0)

    def write(self, stream: Any, ends: Any, lengths: Any) -> None:
        """Append to three arrays what the words taken so far give."""
        self.verify()
        if self.asked.size:
            self.ask()
        if self.words.size < BYTES_WORTH_THE_GIL // 4:
            self.write_words()
        else:
            with cython.nogil:
                self.write_words()
        self.verify()
        self.items_moved += self.stream.size
        self.stream.move_to(stream)
        self.ends.move_to(ends)
        self.lengths.move_to(lengths)

    @cython.cfunc
    def verify(self) -> cython.void:
        self.strings.verify()
        self.facts.verify()
        self.tokens.verify()
        self.words.verify()
        self.asked.verify()
        self.parts.verify()

    @cython.cfunc
    @cython.nogil
    def intern_cuts(self, cutter: WordCutter) -> cython.void:
        """Words are hashed some at a time, so that the waits for their slots overlap."""
        cuts: p_u32 = cutter.cuts.items
        data: p_u8 = cutter.text.data
        hashes: p_u64 = self.hashes
        start: i64 = 0
        word: i64
        while start < cutter.cuts.size:
            count: i64 = min((cutter.cuts.size - start) >> 1, WORDS_HASHED_AHEAD)
            for word in range(count):
                length: i64 = max(cuts[start + 2 * word + 1] >> CUT_LENGTH_SHIFT, 1)
                hashes[word] = self.strings.expect(data, cuts[start + 2 * word], length)
            for word in range(count):
                flags: u32 = cuts[start + 1]
                if flags:
                    self.take(
                        self.strings.add(data, cuts[start], flags >> CUT_LENGTH_SHIFT, hashes[word]), flags
                    )
                else:
                    self.words.push(0)
                start += 2

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def take(self, word: u32, flags: u32) -> cython.void:
        if self.has_facts(word) and self.facts.items[2 * word] == MEANING_UNKNOWN:
            if self.asks_always or flags & KIND_ACCENTED:
                self.facts.items[2 * word] = MEANING_ASKED
                self.asked.push(word)
            else:
                self.facts.items[2 * word] = MEANING_ITSELF
        self.words.push(word << TOKEN_SHIFT | flags & FLAG_BITS)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def has_facts(self, string: u32) -> bint:
        """Make room for a string's facts, and tell whether that worked."""
        while self.facts.size <= 2 * string + 1:
            if self.facts.has_failed:
                return False
            self.facts.push(0)
        return True

    @cython.cfunc
    def ask(self) -> cython.void:
        asked = array("I")
        self.asked.move_to(asked)
        meanings = self.define([self.strings.string(word) for word in asked])  # type: ignore[operator]
        for word, (spelling, tokens) in zip(asked, meanings, strict=True):
            self.facts.items[2 * word] = self.definitions.size
            self.definitions.push(self.strings.add_string(spelling))
            self.definitions.push(len(tokens))
            for token in tokens:
                self.definitions.push(self.strings.add_string(token))
        self.definitions.verify()

    @cython.cfunc
    @cython.nogil
    def write_words(self) -> cython.void:
        index: i64
        for index in range(self.words.size):
            item: u32 = self.words.items[index]
            if item == 0:
                self.end_section()
            elif not item & CUT_IS_PART:
                self.write_whole(item >> TOKEN_SHIFT, steps_combined(self.skipped_step, item & STEP_BITS))
            elif not self.was_stop_word:
                step: u32 = steps_combined(self.skipped_part_step, item & STEP_BITS)
                self.skipped_part_step = (
                    STEP_JOINED if self.write_word(self.parts, item >> TOKEN_SHIFT, step) else step
                )
        self.words.size = 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def write_whole(self, word: u32, step: u32) -> cython.void:
        token: u32 = self.write_word(self.stream, word, step)
        self.was_stop_word = token == 0
        self.skipped_step = STEP_JOINED if token else step
        if token and self.ngrams > 1 and self.is_scored:
            self.write_ngrams(token, step)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def write_word(self, target: IntBuffer, word: u32, step: u32) -> u32:
        """Write the items of one position. Return the string of the word's token, or 0 for a stop word."""
        index: i64
        meaning: u32 = self.facts.items[2 * word]
        if meaning <= MEANING_ITSELF:
            self.write_token(target, word, step)
            return word
        definitions: p_u32 = self.definitions.items
        count: i64 = definitions[meaning + 1]
        is_indexed: bint = False
        for index in range(meaning + 2, meaning + 2 + count):
            is_indexed |= self.write_token(target, definitions[index], step)
            step = STEP_SAME
        if is_indexed and definitions[meaning] and self.is_scored:
            target.push(self.token_of(definitions[meaning]) << TOKEN_SHIFT | UNSCORED_BIT)
        return definitions[meaning + 2] if count else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def write_token(self, target: IntBuffer, string: u32, step: u32) -> bint:
        """Write a token and its field token, and tell whether the vocabulary allows it."""
        self.length += self.is_scored
        if self.last_allowed and not 0 < string <= self.last_allowed:
            if step != STEP_SAME:
                target.push(step)
            return False
        if self.is_scored:
            target.push(self.token_of(string) << TOKEN_SHIFT | step)
            step = STEP_SAME
        if self.prefix:
            self.strings.extend_draft_by(self.prefix)
            self.strings.extend_draft_by(string)
            target.push(self.token_of(self.strings.finish_draft(True)) << TOKEN_SHIFT | UNSCORED_BIT | step)
        return True

    @cython.cfunc
    @cython.nogil
    def write_ngrams(self, last: u32, step: u32) -> cython.void:
        """Write the n-grams that end with this token, at its position."""
        first: i64
        index: i64
        last_tokens: p_u32 = self.last_tokens.items
        if step == STEP_APART:
            self.last_tokens.size = 0
        for first in range(self.last_tokens.size):
            for index in range(first, self.last_tokens.size):
                self.strings.extend_draft_by(last_tokens[index])
                self.strings.extend_draft_by(self.space)
            self.strings.extend_draft_by(last)
            self.write_token(self.stream, self.strings.finish_draft(self.last_allowed == 0), STEP_SAME)
        if self.last_tokens.size == self.ngrams - 1:
            self.last_tokens.size -= 1
            for index in range(self.last_tokens.size):
                last_tokens[index] = last_tokens[index + 1]
        self.last_tokens.push(last)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def token_of(self, string: u32) -> u32:
        if not self.has_facts(string):
            return 0
        if self.facts.items[2 * string + 1] == 0:
            self.facts.items[2 * string + 1] = self.tokens.size
            self.tokens.push(string)
        return self.facts.items[2 * string + 1]

    @cython.cfunc
    @cython.nogil
    def end_section(self) -> cython.void:
        index: i64
        self.begin_section((self.section + 1) % self.sections.size)
        if self.section == 0:
            for index in range(self.parts.size):
                self.stream.push(self.parts.items[index])
            self.parts.size = 0
            self.ends.push(self.items_moved + self.stream.size)
            self.lengths.push(self.length)
            self.length = 0

    @cython.cfunc
    @cython.nogil
    def begin_section(self, section: i64) -> cython.void:
        self.section = section
        self.prefix = self.sections.items[section] >> 1
        self.is_scored = self.sections.items[section] & 1 != 0
        self.skipped_step = STEP_APART
        self.skipped_part_step = STEP_APART
        self.was_stop_word = False


@cython.cfunc
@cython.inline
@cython.nogil
def steps_combined(first: u32, second: u32) -> u32:
    """Return the step that two amount to, when the word between them takes no position."""
    return STEP_APART if max(first, second) == STEP_APART else min(first, second)
