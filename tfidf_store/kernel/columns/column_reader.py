"""Makes a column out of stored metadata, without making Python objects of it.

It reads JSON as the store writes it, with no spaces, and makes the keys of plain values. Any other row goes
to a function of the caller's, which also decides whether that row is damaged.
"""

import unicodedata
from collections.abc import Callable, Sequence

from tfidf_store.errors import CorruptStoreError
from tfidf_store.kernel import cython
from tfidf_store.kernel.base.bits import ALL_BITS, TOP_BIT
from tfidf_store.kernel.base.buffers import f64s, store64, u8s, u32s, u64s, zeros
from tfidf_store.kernel.base.interning import Interner
from tfidf_store.kernel.base.types import Array, bint, f64, i64, p_f64, p_u8, p_u32, p_u64, u8, u64
from tfidf_store.kernel.columns.column import Column, column_from
from tfidf_store.kernel.columns.json_text import JSON_ABSENT, JSON_UNREAD, MemberFinder, json_value_end
from tfidf_store.kernel.columns.keys import (
    KEY_FALSE,
    KEY_LIST,
    KEY_NULL,
    KEY_NUMBER,
    KEY_STRING,
    KEY_TRUE,
    meant_number,
)

SAMPLED_KEYS = cython.declare(i64, 16384)
"""After so many distinct keys, the reader decides whether equal ones go on sharing a code."""
SHORT_KEY_BYTES = cython.declare(i64, 40)


@cython.cfunc
@cython.inline
@cython.nogil
def may_compose(byte: u8) -> bint:
    """Say whether NFC might change a character that begins so. It keeps Latin, Cyrillic and most Chinese."""
    return byte >= 0xCC and not 0xD0 <= byte <= 0xD1 and not 0xE4 <= byte <= 0xE9


@cython.final
@cython.cclass
class ColumnReader:
    whole_name: MemberFinder
    steps: list[MemberFinder]
    keys: Interner
    code_buffer: Array
    codes: p_u32
    size: i64
    """How many rows have been read."""
    coded_count: i64
    """How many of those have a value."""
    is_sharing: bint
    """Whether equal keys still get one code."""
    text: bytes
    data: p_u8
    head_buffer: bytearray
    head: p_u8
    """An item's length in four bytes, its kind, and a number's eight bytes."""
    float_buffer: Array
    number: p_f64
    bit_view: Array
    number_bits: p_u64

    def __init__(self, row_count: i64, names: list[bytes]) -> None:
        """`names` are the field's name as JSON, and then the steps of its path if it has dots."""
        self.whole_name, *self.steps = [MemberFinder(name) for name in names]
        self.keys = Interner()
        self.code_buffer = zeros("I", row_count)
        self.codes = u32s(self.code_buffer)
        self.size = self.coded_count = 0
        self.is_sharing = True
        self.head_buffer = bytearray(16)
        self.head = u8s(self.head_buffer)
        self.float_buffer = zeros("d", 1)
        self.number = f64s(self.float_buffer)
        self.bit_view = memoryview(self.float_buffer).cast("B").cast("Q")
        self.number_bits = u64s(self.bit_view)

    def column(self) -> Column:
        return column_from(self.keys, self.code_buffer)

    def add_keys(self, keys: list[bytes]) -> None:
        self._require_room(len(keys))
        for key in keys:
            self.codes[self.size] = self._code_of_key(key)
            self.size += 1

    def add_rows(
        self,
        numbers: Sequence[int],
        listed: bytes | None,
        lines: bytes,
        key_in: Callable[[bytes], bytes],
    ) -> None:
        """Read the documents with these ascending numbers. Those `listed`, or else all, each have a line."""
        self._require_room(len(numbers))
        self.text = lines + b"\n"
        self.data = u8s(self.text)
        digits: p_u8 = u8s(listed or b"")
        digit_count: i64 = len(listed or b"")
        place: i64 = 0
        start: i64 = 0
        number: u64
        for number in numbers:
            following: u64 = 0
            stop: i64 = place
            while stop < digit_count and digits[stop] != ord(","):
                following = 10 * following + digits[stop] - ord("0")
                stop += 1
            if listed is None or (stop > place and following == number):
                if start == len(self.text):
                    raise CorruptStoreError("the stored metadata does not fit the documents")
                place = stop + 1
                start = self._read_line(start, key_in) + 1
            self.size += 1
        if listed != b"" and (place <= digit_count or start != len(self.text)):
            raise CorruptStoreError("the stored metadata does not fit the documents")

    @cython.cfunc
    def _require_room(self, count: i64) -> None:
        if self.size + count > len(self.code_buffer):
            raise ValueError("there are more rows than were announced")

    @cython.cfunc
    def _read_line(self, start: i64, key_in: Callable[[bytes], bytes]) -> i64:
        """Give the next row its code, and return where the line ends."""
        code: i64 = JSON_UNREAD
        at: i64 = self.whole_name.value_in(self.data, start)
        end: i64 = self.whole_name.object_end
        if end > 0 and self.data[end] == ord("\n"):
            if at == JSON_ABSENT and self.steps:
                at = start
                step: MemberFinder
                for step in self.steps:
                    at = step.value_in(self.data, at) if at >= 0 else at
            code = self._code_at(at) if at >= 0 else 0 if at == JSON_ABSENT else JSON_UNREAD
        if code == JSON_UNREAD:
            end = self.text.index(b"\n", start)
            code = self._code_of_key(key_in(self.text[start:end]))
        self.codes[self.size] = code
        return end

    @cython.cfunc
    def _code_of_key(self, key: bytes) -> i64:
        self.keys.extend_draft(u8s(key), 0, len(key))
        return self._code_of_draft() if key else 0

    @cython.cfunc
    def _code_of_draft(self) -> i64:
        """Short keys that hardly repeat, such as times, are not worth looking up in an ever larger table."""
        keys: Interner = self.keys
        if not self.is_sharing:
            keys.starts.push(keys.draft_end)
            return keys.starts.size - 2
        code: i64 = keys.finish_draft(True)
        self.coded_count += 1
        if code == SAMPLED_KEYS:
            self.is_sharing = 10 * code < 9 * self.coded_count or keys.draft_end > SHORT_KEY_BYTES * code
        return code

    @cython.cfunc
    def _code_at(self, at: i64) -> i64:
        is_plain: bint = True
        if self.data[at] != ord("["):
            is_plain = self._draft_scalar(at, json_value_end(self.data, at, 0), 4)
        else:
            self.head[0] = KEY_LIST
            self.keys.extend_draft(self.head, 0, 1)
            while is_plain and self.data[at] != ord("]") and self.data[at + 1] != ord("]"):
                end: i64 = json_value_end(self.data, at + 1, 0)
                is_plain = self._draft_scalar(at + 1, end, 0)
                at = end
        if is_plain:
            return self._code_of_draft()
        self.keys.draft_end = self.keys.starts.items[self.keys.starts.size - 1]
        return JSON_UNREAD

    @cython.cfunc
    def _draft_scalar(self, start: i64, end: i64, skipped: i64) -> bint:
        """Draft a value's length and key, less `skipped` bytes. Return False if it needs a full parser."""
        first: u8 = self.data[start]
        if first == ord('"'):
            return self._draft_string(start + 1, end - 1, skipped)
        if first == ord("t") or first == ord("f") or first == ord("n"):
            self._draft_head(
                KEY_TRUE if first == ord("t") else KEY_FALSE if first == ord("f") else KEY_NULL, 1, skipped
            )
        elif first == ord("[") or first == ord("{") or not self._read_number(start, end):
            return False
        else:
            self._draft_head(KEY_NUMBER, 9, skipped)
            bits: u64 = self.number_bits[0]
            bits ^= ALL_BITS if bits & TOP_BIT else TOP_BIT
            i: i64
            for i in range(8):
                self.head[i] = bits >> (56 - 8 * i) & 0xFF
            self.keys.extend_draft(self.head, 0, 8)
        return True

    @cython.cfunc
    def _draft_string(self, start: i64, end: i64, skipped: i64) -> bint:
        is_composed: bint = True
        i: i64
        for i in range(start, end):
            if self.data[i] == ord("\\"):
                return False
            if may_compose(self.data[i]):
                is_composed = False
        if is_composed:
            self._draft_head(KEY_STRING, 1 + end - start, skipped)
            self.keys.extend_draft(self.data, start, end - start)
        else:
            string: str = self.text[start:end].decode("utf-8", "surrogateescape")
            utf8: bytes = unicodedata.normalize("NFC", string).encode("utf-8", "surrogateescape")
            self._draft_head(KEY_STRING, 1 + len(utf8), skipped)
            self.keys.extend_draft(u8s(utf8), 0, len(utf8))
        return True

    @cython.cfunc
    @cython.nogil
    def _draft_head(self, kind: u8, length: i64, skipped: i64) -> cython.void:
        store64(self.head, 0, length)
        self.head[4] = kind
        self.keys.extend_draft(self.head, skipped, 5 - skipped)

    @cython.cfunc
    def _read_number(self, start: i64, end: i64) -> bint:
        """Put a number in `self.number`, and say whether it is small enough for a float to be its key."""
        is_negative: bint = self.data[start] == ord("-")
        digits: f64 = 0
        divisor: f64 = 0
        is_short: bint = end - start <= 15  # Both are then exact, and so their quotient is rightly rounded.
        i: i64
        for i in range(start + is_negative, end if is_short else start):
            if self.data[i] == ord("."):
                divisor = 1
            elif self.data[i] > ord("9"):
                is_short = False
            else:
                digits = 10 * digits + (self.data[i] - ord("0"))
                divisor *= 10
        if is_short:
            self.number[0] = (0 - digits if is_negative else digits) / max(divisor, 1)
        else:
            self.number[0] = float(self.text[start:end]) + 0.0  # The sum drops the sign of -0.0.
        if divisor or not is_short:
            self.number[0] = meant_number(self.number[0], end - start)
        return abs(self.number[0]) < 9007199254740992.0
