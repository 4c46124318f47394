"""Cutting one text into folded words, from any thread."""

from collections.abc import Iterator

from tfidf_store.analysis.characters import fold_block
from tfidf_store.kernel import WordCutter, WordSieve

SLICE_BYTES = 1 << 20

Span = tuple[str, int, int, bool, bool]
"""A word, its start and end, whether it continues a compound, and whether it is a part of the last word."""

_KEPT_BYTES = 1 << 16  # A cutter that has grown for a longer text is not kept.
_idle: list[WordCutter] = []


def cut(text: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the text's words, and their parts, each as (word, part). Accents are still as written."""
    cutter, utf8 = _borrow(), text.encode("utf-8", "replace")
    if len(utf8) <= _KEPT_BYTES:
        cutter.feed(utf8, True, False)
        found = cutter.spellings()
        _idle.append(cutter)
        return found
    words: list[str] = []
    parts: list[tuple[str, str]] = []
    for piece in (*slices(utf8), b""):
        cutter.feed(piece, not piece, False)
        more_words, more_parts = cutter.spellings()
        words += more_words
        parts += more_parts
    return words, parts


def spans(text: str, sieve: WordSieve | None = None) -> list[Span]:
    """Return what `cut` finds, each word before its parts. A sieve leaves only some."""
    cutter, utf8 = _borrow(), text.encode("utf-8", "replace")
    cutter.feed(utf8, True, True)
    if sieve:
        sieve.sift(cutter)
    found = cutter.spans()
    if len(utf8) <= _KEPT_BYTES:
        _idle.append(cutter)
    return found


def slices(utf8: bytes) -> Iterator[bytes]:
    """Yield the bytes in slices that end between two characters."""
    start = 0
    while start < len(utf8):
        stop = start + SLICE_BYTES
        limit = min(stop + 3, len(utf8))
        while stop < limit and utf8[stop] & 0xC0 == 0x80:
            stop += 1
        yield utf8[start:stop]
        start = stop


def _borrow() -> WordCutter:
    try:
        cutter = _idle.pop()
    except IndexError:
        return WordCutter(fold_block)
    cutter.restart()
    return cutter
