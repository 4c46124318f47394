"""The keys that put text in alphabetical order, and times in the order of time."""

import unicodedata

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s
from tfidf_store.kernel.base.interning import Interner, first_bytes
from tfidf_store.kernel.base.types import bint, i64, p_u8, u8, u64
from tfidf_store.kernel.columns.keys import KEY_LIST, KEY_NULL, KEY_STRING
from tfidf_store.kernel.columns.times import INSTANT_BYTES, Moment

SORTED_AS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "þ": "th", "\0": ""}
)
"""Letters that Unicode does not split into a plain letter and an accent. A zero byte ends the letters."""


def base_letters(utf8: bytes) -> bytes:
    """Return a character without its case and accents."""
    parts = unicodedata.normalize("NFKD", utf8.decode(errors="replace")).casefold().translate(SORTED_AS)
    return "".join([part for part in parts if not unicodedata.combining(part)]).encode()


@cython.final
@cython.cclass
class SortKeys:
    """Collects a sort key for each key. That of a text is its base letters, and then itself to break ties."""

    keys: Interner
    moment: Moment
    letters: dict[int, bytes]
    """The base letters of each character that has been met."""

    def __init__(self) -> None:
        self.keys = Interner()
        self.moment = Moment()
        self.letters = {}

    @cython.cfunc
    def add(self, data: p_u8, start: i64, end: i64) -> cython.void:
        keys: Interner = self.keys
        is_blank: bint = data[start] == KEY_STRING and end == start + 1  # As an empty cell is stored.
        self._draft_byte(KEY_NULL if is_blank else data[start])
        if is_blank or data[start] != KEY_STRING:
            keys.extend_draft(data, start + 1, end - start - 1 if data[start] < KEY_LIST else 0)
        elif self.moment.read(data, start + 1, end):
            self.moment.spell_instant()
            keys.extend_draft(self.moment.instant, 0, INSTANT_BYTES)
        elif self._draft_letters(data, start + 1, end):
            self._draft_byte(0)
            keys.extend_draft(data, start + 1, end - start - 1)
        keys.starts.push(keys.draft_end)

    @cython.cfunc
    def _draft_letters(self, data: p_u8, at: i64, end: i64) -> bint:
        """Say whether the base letters may differ from the text."""
        may_differ: bint = False
        while at < end:
            first: u8 = data[at]
            length: i64 = 1
            if 0 < first < 0x80:
                is_capital: bint = ord("A") <= first <= ord("Z")
                self._draft_byte(first + 32 * is_capital)
                may_differ |= is_capital
            else:
                length = min(1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0), end - at)
                character: u64 = first_bytes(data, at, length)
                letters = self.letters.get(character)
                if letters is None:
                    letters = self.letters[character] = base_letters(bytes(data[at : at + length]))
                self.keys.extend_draft(u8s(letters), 0, len(letters))
                may_differ = True
            at += length
        return may_differ

    @cython.cfunc
    @cython.inline
    @cython.nogil
    def _draft_byte(self, byte: u8) -> cython.void:
        if self.keys.reserve(1):
            self.keys.data[self.keys.draft_end] = byte
            self.keys.draft_end += 1
