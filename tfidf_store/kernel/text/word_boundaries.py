"""The tokenizer's second step: where the words of a folded text are.

Scripts that are written without spaces are cut into overlapping pairs of units, a unit being a character
with its marks. Units that can be words of their own come too, each before the pair that it begins. So the
words of any part of such a run are consecutive words of the whole run, and phrases work as anywhere else.
"""

from collections.abc import Callable
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import TOP_BIT
from tfidf_store.kernel.base.buffers import decode_utf8, load64, lowest_bit, u8s
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.types import bint, i64, p_u8, u32, u64
from tfidf_store.kernel.postings.positions import STEP_APART, STEP_BITS, STEP_JOINED, STEP_NEXT, STEP_SAME
from tfidf_store.kernel.text.characters import (
    KIND_ACCENTED,
    KIND_CLASS,
    KIND_CONNECTOR,
    KIND_EMOJI,
    KIND_HALF_FLAG,
    KIND_IDEOGRAPH,
    KIND_LETTER,
    KIND_LOWER,
    KIND_SECTION_END,
    KIND_TRAILING,
    KIND_UPPER,
    KIND_VOWEL_SIGN,
    FoldedText,
    utf8_width,
)
from tfidf_store.kernel.text.sieve import Sieve

# A cut's flags are its step from the word before, CUT_IS_PART and KIND_ACCENTED.
CUT_IS_PART = cython.declare(u32, 4)  # Of the last whole word.
CUT_LENGTH_SHIFT = cython.declare(u32, 4)

IN_EACH_BYTE = cython.declare(u64, 0x0101010101010101)
LONGEST_WORD = cython.declare(i64, 1024)  # In bytes. Cutting a longer one bounds every later step's work.
LONGEST_CAMEL_CASE = cython.declare(i64, 80)  # Anything longer is encoded data.
BYTES_WORTH_THE_GIL = cython.declare(i64, 16384)  # To get the GIL back can take longer than to cut these.


@cython.final
@cython.cclass
class WordCutter:
    """Cuts a text, which may come in slices. One thread uses it at a time."""

    text: FoldedText
    cuts: IntBuffer  # Two for each word: its start; its length and flags. A section's end has length 0.
    done: i64  # How many of the text's bytes have been cut.
    step: u32  # That of the next word, or STEP_SAME right after a word.
    follows_unit: bint  # Whether the next unit ends a pair that has been noted.

    def __init__(self, fold_block: Callable[[int], Any]) -> None:
        self.text = FoldedText(fold_block)
        self.cuts = IntBuffer()
        self.restart()

    @cython.ccall
    def restart(self) -> cython.void:
        self.text.clear()
        self.done = 0
        self.step = STEP_APART
        self.follows_unit = False

    def skip_by(self, sieve: Sieve) -> None:
        """Until the next restart, leave out text in which the sieve's words cannot stand."""
        self.text.sieve, self.text.has_sieve = sieve, True

    @cython.ccall
    def feed(self, utf8: bytes, is_last: bint, keeps_origins: bint) -> cython.void:
        """Cut the next slice, which ends between two characters. Its last words may wait for the next."""
        source: p_u8 = u8s(utf8)
        stop: i64 = len(utf8)
        at: i64 = 0
        self.text.drop(self.done)
        while True:
            self.text.prepare(stop - at)
            if stop - at < BYTES_WORTH_THE_GIL:
                at = self.fold_and_cut(source, at, stop, is_last, keeps_origins)
            else:
                with cython.nogil:
                    at = self.fold_and_cut(source, at, stop, is_last, keeps_origins)
            if at == stop:
                break
        self.cuts.verify()
        self.text.anchors.verify()

    def spellings(self) -> tuple[list[str], list[tuple[str, str]]]:
        """Return the words that were just cut, and their parts, each as (word, part)."""
        index: i64
        words: list[str] = []
        parts: list[tuple[str, str]] = []
        for index in range(0, self.cuts.size, 2):
            if self.cuts.items[index + 1] & CUT_IS_PART:
                parts.append((words[len(words) - 1], self.spelling(index)))
            else:
                words.append(self.spelling(index))
        return words, parts

    def spans(self) -> list[tuple[str, int, int, bool, bool]]:
        """Return (word, start, end, is_joined, is_part) for each word of a text fed with origins."""
        index: i64
        spans = []
        for index in range(0, self.cuts.size, 2):
            start: i64 = self.cuts.items[index]
            flags: u32 = self.cuts.items[index + 1]
            first: i64 = self.text.origin(start)
            last: i64 = self.text.origin_of_end(start + (flags >> CUT_LENGTH_SHIFT))
            is_joined: bint = flags & STEP_BITS == STEP_JOINED
            spans.append((self.spelling(index), first, last, is_joined, flags & CUT_IS_PART != 0))
        return spans

    @cython.cfunc
    def spelling(self, index: i64) -> str:
        return decode_utf8(
            self.text.data, self.cuts.items[index], self.cuts.items[index + 1] >> CUT_LENGTH_SHIFT
        )

    @cython.cfunc
    @cython.nogil
    def fold_and_cut(self, source: p_u8, at: i64, stop: i64, is_last: bint, keeps_origins: bint) -> i64:
        at = self.text.fold(source, at, stop, keeps_origins)
        if at == stop:
            self.cut(self.text.size if is_last else self.text.size - 3 * LONGEST_WORD)
        return at

    @cython.cfunc
    @cython.nogil
    def cut(self, stop: i64) -> cython.void:
        """Find the words that begin before the stop."""
        kinds: p_u8 = self.text.kinds
        at: i64 = self.pass_separators(0, stop)
        self.cuts.size = 0
        while at < stop:
            kind: u32 = kinds[at]
            if kind & KIND_LETTER:
                at = self.cut_word(at)
            elif kind < KIND_EMOJI:
                self.step = STEP_APART
                if kind == KIND_SECTION_END:
                    self.note(0, 0, 0)
                at += 1
            elif kind < KIND_IDEOGRAPH:
                at = self.cut_emoji(at)
            else:
                at = self.cut_unit(at)
            at = self.pass_separators(at, stop)
        self.done = at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def pass_separators(self, at: i64, stop: i64) -> i64:
        """Pass over any spaces, signs and connectors, eight bytes at a time, and return where they end."""
        count: i64 = 8
        while count == 8 and at < stop:
            eight: u64 = load64(self.text.kinds, at)
            others: u64 = eight & IN_EACH_BYTE * (0xFF - KIND_CONNECTOR)
            count = min(lowest_bit(others) >> 3 if others else 8, stop - at)
            not_connectors: u64 = ~eight & IN_EACH_BYTE * KIND_CONNECTOR | TOP_BIT
            only_connects: bint = lowest_bit(not_connectors) + 1 >= 8 * count
            before: u32 = self.step
            joined: u32 = STEP_JOINED if before == STEP_SAME and count else before
            self.step = joined if only_connects or before == STEP_APART else STEP_NEXT
            at += count
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def cut_word(self, start: i64) -> i64:
        kinds: p_u8 = self.text.kinds
        end: i64 = start + 1
        later_kinds: u64 = 0
        while True:  # Eight bytes at a time, as the processor cannot foresee where a word ends.
            eight: u64 = load64(kinds, end)
            non_letters: u64 = ~eight & IN_EACH_BYTE * KIND_LETTER
            if non_letters:
                later_kinds |= eight & (non_letters ^ (non_letters - 1))
                end += lowest_bit(non_letters) >> 3
                break
            later_kinds |= eight
            end += 8
            if end - start >= LONGEST_WORD:
                while self.text.data[end] & 0xC0 == 0x80:
                    end += 1
                break
        accent: u32 = KIND_ACCENTED if (later_kinds | kinds[start]) & IN_EACH_BYTE * KIND_ACCENTED else 0
        signs: i64 = self.signs_after(start, end)
        self.note_word(start, end + signs, accent)
        if (later_kinds & IN_EACH_BYTE * KIND_UPPER or signs) and end - start <= LONGEST_CAMEL_CASE:
            self.cut_parts(start, end, signs > 0, accent)
        if signs or kinds[end] & KIND_LETTER:
            self.step = STEP_JOINED
        return end + signs

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def signs_after(self, start: i64, end: i64) -> i64:
        """Return how many signs belong to the word, as in g++ and c#."""
        data: p_u8 = self.text.data
        count: i64 = 0
        if data[end] == 0x2B and data[end + 1] == 0x2B and 0x61 <= data[end - 1] <= 0x7A:  # +, a to z
            count = 2
        elif data[end] == 0x23 and end == start + 1 and (data[start] == 0x63 or data[start] == 0x66):  # c, f
            count = 1
        return 0 if count == 0 or 0x61 <= data[end + count] <= 0x7A else count

    @cython.cfunc
    @cython.nogil
    def cut_parts(self, start: i64, end: i64, has_signs: bint, accent: u32) -> cython.void:
        """Note the parts of loadHTTPSPage or notepad++. A single letter is too little to be one."""
        step: u32 = STEP_APART
        part: i64 = start
        at: i64 = start
        while at < end:
            at = self.after(at)
            if (has_signs or part > start) if at == end else self.begins_part(at):
                if at > self.after(part):
                    self.note(part, at, CUT_IS_PART | accent | step)
                    step = STEP_JOINED
                part = at

    @cython.cfunc
    @cython.nogil
    def begins_part(self, at: i64) -> bint:
        """Tell whether a part begins: at a capital that follows a small letter or stands before two."""
        kinds: p_u8 = self.text.kinds
        second: i64 = self.after(at)
        return kinds[at] & KIND_UPPER != 0 and (
            (kinds[at - 1] | kinds[second] & kinds[self.after(second)]) & KIND_LOWER != 0
        )

    @cython.cfunc
    @cython.nogil
    def cut_emoji(self, start: i64) -> i64:
        end: i64 = self.after(start)
        if self.text.kinds[start] == KIND_HALF_FLAG and self.text.kinds[end] == KIND_HALF_FLAG:
            end = self.after(end)
        self.note_word(start, end, 0)
        return end

    @cython.cfunc
    @cython.nogil
    def cut_unit(self, start: i64) -> i64:
        kinds: p_u8 = self.text.kinds
        second: i64 = self.after(start)
        end: i64 = self.unit_end(start)
        has_next: bint = kinds[end] >= KIND_IDEOGRAPH
        accent: u32 = KIND_ACCENTED if end > second else kinds[start] & KIND_ACCENTED
        is_word: bint = (
            kinds[start] & KIND_CLASS == KIND_IDEOGRAPH or kinds[second] & KIND_CLASS == KIND_VOWEL_SIGN
        )
        if is_word or not (has_next or self.follows_unit):
            self.note_word(start, end, accent)
        if has_next:
            pair_end: i64 = self.unit_end(end)
            accent |= KIND_ACCENTED if pair_end > self.after(end) else kinds[end] & KIND_ACCENTED
            self.note_word(start, pair_end, accent)
        self.follows_unit = has_next
        return end

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def unit_end(self, start: i64) -> i64:
        end: i64 = self.after(start)
        while self.text.kinds[end] >= KIND_TRAILING and end - start < LONGEST_WORD:
            end = self.after(end)
        return end

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def after(self, at: i64) -> i64:
        """Return where the next character begins."""
        return at + utf8_width(self.text.data[at])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def note_word(self, start: i64, end: i64, accent: u32) -> cython.void:
        self.note(start, end, accent | max(self.step, STEP_NEXT))
        self.step = STEP_SAME

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def note(self, start: i64, end: i64, flags: u32) -> cython.void:
        self.cuts.push(start)
        self.cuts.push((end - start) << CUT_LENGTH_SHIFT | flags)
