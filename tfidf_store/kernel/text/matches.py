"""Finds the words of a text that a query matches, as the tokenizer cuts them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, ONE
from tfidf_store.kernel.base.buffers import u64s, zeros
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u32, p_u64, u32
from tfidf_store.kernel.postings.positions import STEP_APART, STEP_BITS, STEP_JOINED
from tfidf_store.kernel.text.characters import KIND_ACCENTED
from tfidf_store.kernel.text.word_boundaries import CUT_IS_PART, CUT_LENGTH_SHIFT, WordCutter

# Each word that matches, or that may be one of a phrase, is a record of these numbers.
MATCH_START = cython.declare(i64, 0)  # In characters of the text.
MATCH_END = cython.declare(i64, 1)
MATCH_KEY = cython.declare(i64, 2)  # Which of the query's terms it is, or 0. Its worth follows it.
MATCH_PHRASE_KEY = cython.declare(i64, 4)  # Which word of which phrase it is, or 0. Its worth follows it.
MATCH_WORD = cython.declare(i64, 6)
MATCH_LINK = cython.declare(i64, 7)  # Twice the way back to the word before it, or 0; plus 1 in a compound.
MATCH_SIZE = cython.declare(i64, 8)

CARRIED_MATCHES = cython.declare(i64, 256)
"""More than a passage can hold."""


@cython.final
@cython.no_gc
@cython.cclass
class SoughtPhrase:
    """Its words have the keys from `first_key` on. `joined` has the places that continue a compound."""

    tokens: tuple[str, ...]
    joined: frozenset[int]
    first_key: u32
    worth: u32

    def __init__(self, tokens: tuple[str, ...], joined: frozenset[int], first_key: u32, worth: u32) -> None:
        self.tokens = tokens
        self.joined = joined
        self.first_key = first_key
        self.worth = worth


@cython.final
@cython.no_gc
@cython.cclass
class SoughtWord:
    """What a word means to a query. With the key 0, it counts only inside a phrase."""

    key: u32
    worth: u32
    tokens: tuple[str, ...]
    phrases = cython.declare(list[SoughtPhrase], visibility="readonly")  # Those that may end with it.

    def __init__(self, key: u32, worth: u32, tokens: tuple[str, ...]) -> None:
        self.key = key
        self.worth = worth
        self.tokens = tokens
        self.phrases = []

    def count_as(self, key: u32, worth: u32) -> None:
        """A word that matches several of the query's terms counts as the one that is worth most."""
        if key and worth > self.worth:
            self.key, self.worth = key, worth

    @staticmethod
    def of_all(each: list[Any]) -> "SoughtWord":
        """Return the meaning of a word that has several tokens, or matches a prefix too."""
        word: SoughtWord = SoughtWord(0, 0, ())
        total: u32 = 0
        part: SoughtWord
        for part in each:
            word.count_as(part.key, part.worth)
            word.tokens += part.tokens
            word.phrases += part.phrases
            total += part.worth
        word.worth = total
        return word


STOP_WORD = SoughtWord(0, 0, ())


@cython.final
@cython.cclass
class Chain:
    """Follows whole words, or the parts of words, to link each match to the one that is next to it."""

    place: i64
    match: i64  # Negative if the word at `place` was no match.
    is_joined: bint  # Whether the stop words since then were all in its compound.

    def __init__(self) -> None:
        self.place = 0
        self.match = -1
        self.is_joined = True


@cython.final
@cython.cclass
class MatchFinder:
    """One query's matches in one text at a time, which may come in slices. One thread uses it at a time."""

    judge: object
    words: Interner
    meanings: list[Any]  # For each word's number, a SoughtWord or None.
    table_buffer: object
    lengths: p_u64  # For each first byte, a bit for each length that a sought word may have.
    asks: p_u64  # For each first byte, whether the judge must see the words that begin with it.
    longest_phrase: i64
    candidates: IntBuffer  # Three for each word of a slice that is known: its cut, number and place.
    matches: IntBuffer
    word_count: i64
    part_count: i64
    whole_words: Chain
    parts: Chain
    stop_word_end: i64

    def __init__(
        self,
        known: Mapping[str, SoughtWord | None],
        judge: Callable[[list[str]], Iterable[SoughtWord | None]],
        asked_bytes: Iterable[int],
        longest_phrase: i64,
    ) -> None:
        """The judge sees, once, each other word that has accents or begins with one of the asked bytes."""
        first: i64
        self.judge = judge
        self.words = Interner()
        self.meanings = [None]
        self.table_buffer = zeros("Q", 256), zeros("Q", 256)
        self.lengths = u64s(self.table_buffer[0])
        self.asks = u64s(self.table_buffer[1])
        self.longest_phrase = longest_phrase
        self.candidates = IntBuffer()
        self.matches = IntBuffer()
        self.whole_words = Chain()
        self.parts = Chain()
        for word, meaning in known.items():
            if number := self.words.add_string(word):
                self.meanings.append(meaning)
                first = self.words.data[self.words.starts.items[number]]
                self.lengths[first] |= ONE << (self.words.length(number) & 63)
        for first in asked_bytes:
            self.asks[first] = self.lengths[first] = ALL_BITS

    @cython.ccall
    def restart(self) -> cython.void:
        self.matches.size = self.word_count = self.part_count = self.stop_word_end = 0
        self.whole_words.match = self.parts.match = -1

    @cython.ccall
    def take_cuts(self, cutter: WordCutter) -> cython.void:
        """Take the words that were just cut."""
        at: i64
        self.forget_early_matches()
        self.find_candidates(cutter)
        self.judge_new_words()
        for at in range(0, self.candidates.size, 3):
            cut: i64 = self.candidates.items[at]
            number: u32 = self.candidates.items[at + 1]
            if self.meanings[number] is not None:
                start: i64 = cutter.cuts.items[cut]
                flags: u32 = cutter.cuts.items[cut + 1]
                end: i64 = cutter.text.origin_of_end(start + (flags >> CUT_LENGTH_SHIFT))
                self.take(number, cutter.text.origin(start), end, flags, self.candidates.items[at + 2])
        self.matches.verify()

    def take_spans(self, spans: list[tuple[str, int, int, bool, bool]]) -> None:
        """Take all of a text's words from another tokenizer."""
        numbers = [self.words.add_string(span[0]) for span in spans]
        self.judge_new_words()
        for place, number in enumerate(numbers):
            if self.meanings[number] is not None:
                self.take(number, spans[place][1], spans[place][2], 0, place)
        self.matches.verify()

    @cython.cfunc
    def find_candidates(self, cutter: WordCutter) -> cython.void:
        cuts: p_u32 = cutter.cuts.items
        data: p_u8 = cutter.text.data
        lengths: p_u64 = self.lengths
        asks: p_u64 = self.asks
        word_count: i64 = self.word_count
        cut: i64
        number: u32
        self.candidates.size = 0
        for cut in range(0, cutter.cuts.size, 2):
            start: i64 = cuts[cut]
            flags: u32 = cuts[cut + 1]
            length: i64 = flags >> CUT_LENGTH_SHIFT
            word_count += 1
            if (
                not (lengths[data[start]] >> (length & 63) & 1 | flags & (KIND_ACCENTED | CUT_IS_PART))
                or not length
            ):
                continue
            if flags & CUT_IS_PART:
                word_count -= 1
                self.part_count += 2 if flags & STEP_BITS == STEP_APART else 1
            if flags & KIND_ACCENTED or asks[data[start]]:
                number = self.words.add(data, start, length, self.words.hash_of(data, start, length))
            else:
                number = self.words.number_of(data, start, length)
            if number:
                self.candidates.push(cut)
                self.candidates.push(number)
                self.candidates.push(self.part_count if flags & CUT_IS_PART else word_count)
        self.word_count = word_count
        self.candidates.verify()

    @cython.cfunc
    def judge_new_words(self) -> cython.void:
        self.words.verify()
        if len(self.meanings) < self.words.starts.size - 1:
            new = [self.words.string(each) for each in range(len(self.meanings), self.words.starts.size - 1)]
            self.meanings += self.judge(new)  # type: ignore[operator]

    @cython.cfunc
    def take(self, number: u32, start: i64, end: i64, flags: u32, place: i64) -> cython.void:
        word: SoughtWord = self.meanings[number]
        chain: Chain = self.parts if flags & CUT_IS_PART else self.whole_words
        before: i64 = chain.match if place == chain.place + 1 else -1
        is_joined: bint = chain.is_joined and flags & STEP_BITS == STEP_JOINED
        chain.place = place
        if word is STOP_WORD:  # It takes no position, so the words on either side of it are neighbours.
            chain.match, chain.is_joined = before, is_joined
            self.stop_word_end = self.stop_word_end if flags & CUT_IS_PART else end
            return
        if (flags & CUT_IS_PART and start < self.stop_word_end) or not self.matches.reserve(MATCH_SIZE):
            return
        at: i64 = self.matches.size
        matches: p_u32 = self.matches.items
        matches[at + MATCH_START], matches[at + MATCH_END], matches[at + MATCH_WORD] = start, end, number
        matches[at + MATCH_KEY], matches[at + MATCH_KEY + 1] = word.key, word.worth
        matches[at + MATCH_PHRASE_KEY] = matches[at + MATCH_PHRASE_KEY + 1] = 0
        matches[at + MATCH_LINK] = 2 * (at - before) + is_joined if before >= 0 else 0
        self.matches.size += MATCH_SIZE
        chain.match, chain.is_joined = at, True
        for phrase in word.phrases:
            if self.ends_phrase(at, phrase):
                self.mark_phrase(at, phrase)

    @cython.cfunc
    def ends_phrase(self, at: i64, phrase: SoughtPhrase) -> bint:
        place: i64
        for place in range(len(phrase.tokens) - 1, 0, -1):
            link: i64 = self.matches.items[at + MATCH_LINK]
            at -= link >> 1
            if link == 0 or at < 0 or (not link & 1 and place in phrase.joined):
                return False
            word: SoughtWord = self.meanings[self.matches.items[at + MATCH_WORD]]
            if phrase.tokens[place - 1] not in word.tokens:
                return False
        return True

    @cython.cfunc
    def mark_phrase(self, at: i64, phrase: SoughtPhrase) -> cython.void:
        matches: p_u32 = self.matches.items
        place: i64
        for place in range(len(phrase.tokens) - 1, -1, -1):
            if phrase.worth >= matches[at + MATCH_PHRASE_KEY + 1]:
                matches[at + MATCH_PHRASE_KEY] = phrase.first_key + place
                matches[at + MATCH_PHRASE_KEY + 1] = phrase.worth
            at -= matches[at + MATCH_LINK] >> 1

    @cython.cfunc
    def forget_early_matches(self) -> cython.void:
        """Keep only those that a passage or a phrase may share with the next slice, to bound the memory."""
        dropped: i64 = self.matches.size - MATCH_SIZE * (CARRIED_MATCHES + 8 * self.longest_phrase)
        if dropped > 0:
            self.matches.drop_first(dropped)
            self.whole_words.match -= dropped
            self.parts.match -= dropped
