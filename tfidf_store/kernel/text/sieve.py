"""Thins out a text's words, so that a snippet makes strings only of those that it may mark."""

from collections.abc import Callable

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import bint, i64, p_u8, p_u32, u32
from tfidf_store.kernel.text.word_boundaries import CUT_IS_PART, CUT_LENGTH_SHIFT, WordCutter

VERDICT_OTHER = cython.declare(u32, 0)
VERDICT_WANTED = cython.declare(u32, 1)
VERDICT_STOP_WORD = cython.declare(u32, 2)


@cython.final
@cython.cclass
class WordSieve:
    """Keeps each word that is wanted or has a wanted part, and drops stop words.

    Of a run of other words it keeps the first, so that the words on either side do not become neighbours.
    """

    judge: object
    words: Interner
    verdicts: IntBuffer  # For each word's number.
    numbers: IntBuffer  # For each cut.

    def __init__(self, judge: Callable[[list[str]], tuple[list[bool], list[bool]]]) -> None:
        """`judge` sees each distinct word once. It says which are wanted, and which are stop words."""
        self.judge = judge
        self.words = Interner()
        self.verdicts = IntBuffer()
        self.verdicts.push(VERDICT_OTHER)
        self.numbers = IntBuffer()

    def sift(self, cutter: WordCutter) -> None:
        """Thin out the words that were just cut."""
        self.number_cuts(cutter)
        self.judge_new_words()
        cuts: p_u32 = cutter.cuts.items
        count: i64 = self.numbers.size
        kept: i64 = 0
        start: i64 = 0
        index: i64
        was_wanted: bint = False
        while start < count:
            is_wanted: bint = self.verdict(start) == VERDICT_WANTED
            stop: i64 = start + 1
            while stop < count and cuts[2 * stop + 1] & CUT_IS_PART:
                is_wanted |= self.verdict(stop) == VERDICT_WANTED
                stop += 1
            if (is_wanted or was_wanted) and self.verdict(start) != VERDICT_STOP_WORD:
                for index in range(2 * start, 2 * stop):
                    cuts[kept] = cuts[index]
                    kept += 1
                was_wanted = is_wanted
            start = stop
        cutter.cuts.size = kept

    @cython.cfunc
    @cython.inline
    def verdict(self, cut: i64) -> u32:
        return self.verdicts.items[self.numbers.items[cut]]

    @cython.cfunc
    def number_cuts(self, cutter: WordCutter) -> cython.void:
        data: p_u8 = cutter.text.data
        index: i64
        self.numbers.size = 0
        for index in range(0, cutter.cuts.size, 2):
            start: i64 = cutter.cuts.items[index]
            length: i64 = max(cutter.cuts.items[index + 1] >> CUT_LENGTH_SHIFT, 1)
            self.numbers.push(self.words.add(data, start, length, self.words.hash_of(data, start, length)))
        self.words.verify()
        self.numbers.verify()

    @cython.cfunc
    def judge_new_words(self) -> cython.void:
        number: i64
        new = []
        for number in range(self.verdicts.size, self.words.starts.size - 1):
            new.append(self.words.string(number))
        if new:
            wanted, stop_words = self.judge(new)  # type: ignore[operator]
            for number in range(len(new)):
                self.verdicts.push(VERDICT_STOP_WORD if stop_words[number] else wanted[number])
        self.verdicts.verify()
