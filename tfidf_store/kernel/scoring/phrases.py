"""Whether words stand in a row, or near each other, in a document."""

from collections.abc import Container, Sequence
from typing import Any

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import objects, u64s, zeros
from tfidf_store.kernel.base.types import bint, i64, p_f64, p_object, p_u32, p_u64, u32, u64
from tfidf_store.kernel.postings.cursors import Cursor, cursor_on
from tfidf_store.kernel.postings.posting_list import END, PostingList, list_of_items


@cython.final
@cython.cclass
class PhraseWord:
    """One word of a phrase, and how far its positions in the document at hand have been read."""

    cursor: Cursor
    offset: i64
    is_joined: bint
    repeats: i64
    which: i64
    count: i64
    place: i64
    """Where in the document the occurrence `which` stands."""
    step: u32

    def __init__(self, postings: PostingList, offset: i64, is_joined: bint, repeats: i64) -> None:
        """In a row, `offset` is its place and `is_joined` asks that it continue a compound.

        Where order is free, a word that is typed several times comes once, with `repeats`.
        """
        if not postings.has_positions:
            raise ValueError("the list's positions have not been read")
        self.cursor = cursor_on(postings)
        self.offset = offset
        self.is_joined = is_joined
        self.repeats = max(repeats, 1)

    @cython.cfunc
    @cython.nogil
    def enter(self, doc: u32) -> bint:
        if self.cursor.seek(doc) != doc:
            return False
        self.which = -1
        self.place = 0
        self.count = self.cursor.find_positions()
        return self.move_on()

    @cython.cfunc
    @cython.nogil
    def move_on(self) -> bint:
        """Go to the next occurrence, and say whether enough are left."""
        self.which += 1
        if self.which + self.repeats > self.count:
            return False
        self.step = self.cursor.step(self.which)
        self.place += self.step >> 1
        return True

    @cython.cfunc
    @cython.nogil
    def next_start(self, least: i64) -> i64:
        """Return the first place from `least` on where this word lets the phrase start, or END."""
        while self.place - self.offset < least or (self.is_joined and not self.step & 1):
            if not self.move_on():
                return END
        return self.place - self.offset

    @cython.cfunc
    @cython.nogil
    def last_place(self) -> i64:
        """Return where the word has occurred as often as the phrase has it, counting from here."""
        place: i64 = self.place
        which: i64
        for which in range(self.which + 1, self.which + self.repeats):
            place += self.cursor.step(which) >> 1
        return place


@cython.final
@cython.cclass
class PhraseMatcher:
    """Documents must be asked about in ascending order."""

    word_list: list[Any]
    """The rarest first."""
    words: p_object
    word_count: i64
    widest_span: i64
    """How far the last word may be from the first where order is free, or -1 for words in a row."""

    def __init__(
        self, tokens: Sequence[Any], lists: list[PostingList], slop: int | None, joined: Container[int] = ()
    ) -> None:
        """Take each word's token and list. The words at the `joined` places must continue a compound.

        Given a slop, the words may stand in any order, with at most so many others among them.
        """
        postings: PostingList  # noqa: F842
        by_size = [(postings.size, place) for place, postings in enumerate(lists)]
        by_size.sort()
        if slop is None:
            self.word_list = [PhraseWord(lists[at], at, at in joined, 1) for _, at in by_size]
        else:
            places: dict[Any, list[int]] = {}
            for _, at in by_size:
                places.setdefault(tokens[at], []).append(at)
            self.word_list = [PhraseWord(lists[same[0]], 0, False, len(same)) for same in places.values()]
        self.words = objects(self.word_list)
        self.word_count = len(self.word_list)
        self.widest_span = -1 if slop is None else len(lists) - 1 + slop

    def postings(self) -> PostingList:
        """Return the documents that have the phrase, and how often each does."""
        rarest: PhraseWord = self.word_list[0]
        item_buffer = zeros("Q", rarest.cursor.postings.size)
        items: p_u64 = u64s(item_buffer)
        size: i64 = 0
        with cython.nogil:
            doc: u32 = self._next_shared(0, END)
            while doc != END:
                count: u64 = self.count_in(doc, END)
                if count:
                    items[size] = cython.cast(u64, doc) << 32 | count
                    size += 1
                doc = self._next_shared(doc + 1, END)
        self.require_sound()
        return list_of_items(item_buffer, size, False)

    @cython.cfunc
    def require_sound(self) -> None:
        word: PhraseWord
        for word in self.word_list:
            word.cursor.postings.require_sound()

    @cython.cfunc
    @cython.nogil
    def count_in(self, doc: u32, enough: i64) -> i64:
        """Return how often a document has the phrase, counting no further than is enough."""
        return self._count_in_a_row(doc, enough) if self.widest_span < 0 else self._count_near(doc, enough)

    @cython.cfunc
    @cython.nogil
    def nominate(self, start: u32, stop: u32, candidates: p_u32, scores: p_f64) -> i64:
        """List the documents in a window that have the phrase, each with the score 0, and return how many."""
        count: i64 = 0
        doc: u32 = self._next_shared(start, stop)
        while doc < stop:
            candidates[count] = doc
            scores[count] = 0
            count += self.count_in(doc, 1)
            doc = self._next_shared(doc + 1, stop)
        return count

    @cython.cfunc
    @cython.nogil
    def _next_shared(self, doc: u32, stop: u32) -> u32:
        """Leapfrog to the next document that has all the words, or to one from `stop` on."""
        i: i64 = 0
        while i < self.word_count and doc < stop:
            found: u32 = cython.cast(PhraseWord, self.words[i]).cursor.seek(doc)
            i = i + 1 if found == doc or i == 0 else 0
            doc = found
        return doc

    @cython.cfunc
    @cython.nogil
    def _count_in_a_row(self, doc: u32, enough: i64) -> i64:
        """A word's positions are looked for only once the rarer words stand in their places."""
        entered: i64 = 0
        count: i64 = 0
        start: i64 = 0
        i: i64 = 0
        while count < enough:
            if i == entered:
                if not cython.cast(PhraseWord, self.words[i]).enter(doc):
                    break
                entered += 1
            found: i64 = cython.cast(PhraseWord, self.words[i]).next_start(start)
            if found >= END:
                break
            i = i + 1 if found == start or i == 0 else 0
            start = found
            if i == self.word_count:
                count += 1
                start += 1
                i = 0
        return count

    @cython.cfunc
    @cython.nogil
    def _count_near(self, doc: u32, enough: i64) -> i64:
        """Count the occurrences at which a stretch begins that is short enough and holds all the words."""
        count: i64 = 0
        i: i64
        for i in range(self.word_count):
            if not cython.cast(PhraseWord, self.words[i]).enter(doc):
                return 0
        while count < enough:
            first: i64 = END
            last: i64 = 0
            earliest: i64 = 0
            for i in range(self.word_count):
                place: i64 = cython.cast(PhraseWord, self.words[i]).place
                if place < first:
                    first = place
                    earliest = i
                last = max(last, cython.cast(PhraseWord, self.words[i]).last_place())
            count += last - first <= self.widest_span
            if not cython.cast(PhraseWord, self.words[earliest]).move_on():
                break
        return count
