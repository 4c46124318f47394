"""A passage on one line, in pieces that are by turns plain text and a match."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import string_of
from tfidf_store.kernel.base.int_buffer import IntBuffer
from tfidf_store.kernel.base.types import bint, i64

ELLIPSIS = "…"


@cython.ccall
def one_line(text: str, start: i64, end: i64, marks: list[int]) -> list[str]:
    """Each run of spaces becomes one, and an ellipsis stands where words were cut off."""
    line: IntBuffer = IntBuffer()
    line.reserve(end - start + 2)
    line.verify()
    pieces = []
    at: i64 = first_word(text, start, end)
    if first_word(text, 0, start) < start:
        line.push(ord(ELLIPSIS))
    for edge in marks:
        copy_with_single_spaces(text, at, edge, line)
        pieces.append(string_of(line.items, line.size))
        at, line.size = edge, 0
    last: i64 = end
    while last > at and text[last - 1].isspace():
        last -= 1
    copy_with_single_spaces(text, at, last, line)
    if first_word(text, end, len(text)) < len(text):
        line.push(ord(ELLIPSIS))
    pieces.append(string_of(line.items, line.size))
    return pieces


@cython.ccall
def marked_html(pieces: list[str]) -> str:
    """Return the pieces escaped, with each match in a `<mark>` element."""
    parts = []
    place: i64
    for place in range(len(pieces)):
        parts.append(escaped(pieces[place]))
        parts.append("</mark>" if place & 1 else "<mark>")
    parts.pop()
    return "".join(parts)


@cython.ccall
def first_word(text: str, start: i64, end: i64) -> i64:
    """Return where the first character that is no space stands in a stretch, or else its end."""
    while start < end and text[start].isspace():
        start += 1
    return start


@cython.cfunc
def copy_with_single_spaces(text: str, start: i64, end: i64, line: IntBuffer) -> cython.void:
    was_space: bint = False
    at: i64
    for at in range(start, min(end, len(text))):
        is_space: bint = text[at].isspace()
        line.items[line.size] = 0x20 if is_space else ord(text[at])
        line.size += not (is_space and was_space)
        was_space = is_space


@cython.cfunc
def escaped(text: str) -> str:
    """Do as `html.escape` does, which takes several times as long to find that nothing needs it."""
    at: i64
    for at in range(len(text)):
        if text[at] in "&<>\"'":
            from html import escape

            return escape(text)
    return text
