"""A passage on one line, as plain pieces or as HTML."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import string_of, u32s, zeros
from tfidf_store.kernel.base.types import Array, Character, bint, i64, p_u32, u32, u64

ELLIPSIS = "…"
HTML_ESCAPES = {0x22: "&quot;", 0x26: "&amp;", 0x27: "&#x27;", 0x3C: "&lt;", 0x3E: "&gt;"}
ESCAPED = cython.declare(u64, sum([1 << code for code in HTML_ESCAPES]))
LONGEST_ESCAPE = cython.declare(i64, 7)  # That of `</mark>`.


@cython.final
@cython.cclass
class Line:
    """Characters that are put together for one string."""

    buffer: Array
    characters: p_u32
    size: i64

    def __init__(self, capacity: i64) -> None:
        self.buffer = zeros("I", capacity)
        self.characters = u32s(self.buffer)
        self.size = 0

    @cython.cfunc
    def add(self, text: str) -> cython.void:
        character: Character
        for character in text:
            self.characters[self.size] = ord(character)
            self.size += 1

    @cython.cfunc
    def add_with_single_spaces(self, text: str) -> cython.void:
        characters: p_u32 = self.characters
        size: i64 = self.size
        was_space: bint = False
        character: Character
        for character in text:
            is_space: bint = character.isspace()
            characters[size] = 0x20 if is_space else ord(character)
            size += not (is_space & was_space)
            was_space = is_space
        self.size = size

    @cython.cfunc
    def add_escaped(self, text: str) -> cython.void:
        """Do as `html.escape` does, which would take longer than all the rest of a short snippet."""
        characters: p_u32 = self.characters
        size: i64 = self.size
        character: Character
        for character in text:
            code: u32 = ord(character)
            if (code < 64) & (ESCAPED >> (code & 63)):
                self.size = size
                self.add(HTML_ESCAPES[code])
                size = self.size
            else:
                characters[size] = code
                size += 1
        self.size = size

    @cython.cfunc
    def take(self) -> str:
        size: i64 = self.size
        self.size = 0
        return string_of(self.characters, size)


@cython.ccall
def one_line(text: str, start: i64, end: i64, marks: list[int]) -> list[str]:
    """Return pieces that are by turns plain text and a match.

    Each run of spaces becomes one, and an ellipsis stands where words were cut off.
    """
    line: Line = Line(end - start + 2)
    pieces = []
    at: i64 = first_word(text, start, marks[0] if marks else end)
    if first_word(text, 0, start) < start:
        line.add(ELLIPSIS)
    for edge in marks:
        line.add_with_single_spaces(text[at : min(edge, end)])
        pieces.append(line.take())
        at = edge
    last: i64 = end
    while last > at and text[last - 1].isspace():
        last -= 1
    line.add_with_single_spaces(text[at:last])
    if first_word(text, end, len(text)) < len(text):
        line.add(ELLIPSIS)
    pieces.append(line.take())
    return pieces


@cython.ccall
def marked_html(pieces: list[str]) -> str:
    """Return the pieces escaped, with each match in a `<mark>` element."""
    size: i64 = 0
    place: i64
    for place in range(len(pieces)):
        size += len(pieces[place]) + 1
    line: Line = Line(LONGEST_ESCAPE * size)
    for place in range(len(pieces)):
        if place:
            line.add("<mark>" if place & 1 else "</mark>")
        line.add_escaped(pieces[place])
    return line.take()


@cython.ccall
def first_word(text: str, start: i64, end: i64) -> i64:
    """Return where the first character that is no space stands in a stretch, or else its end."""
    while start < end and text[start].isspace():
        start += 1
    return start
