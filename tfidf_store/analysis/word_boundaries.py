"""Cutting one text into folded words, from any thread."""

from collections.abc import Iterator

from tfidf_store.analysis.characters import fold_block
from tfidf_store.kernel import Sieve, WordCutter

SLICE_BYTES = 1 << 20

Span = tuple[str, int, int, bool, bool]
"""A word, its start and end, whether it continues a compound, and whether it is a part of the last word."""

_CACHED_BYTES = 1 << 16  # A slice this long stays in the processor's cache.
_idle: list[WordCutter] = []


def cut(text: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the text's words, and their parts, each as (word, part). Accents are still as written."""
    words: list[str] = []
    parts: list[tuple[str, str]] = []
    for cutter in in_slices(text.encode("utf-8", "replace"), False):
        more_words, more_parts = cutter.spellings()
        words += more_words
        parts += more_parts
    return words, parts


def spans(text: str) -> list[Span]:
    """Return what `cut` finds, each word before its parts."""
    return [span for cutter in in_slices(text.encode("utf-8", "replace"), True) for span in cutter.spans()]


def in_slices(utf8: bytes, keeps_origins: bool, sieve: Sieve | None = None) -> Iterator[WordCutter]:
    """Yield a cutter each time that it holds the words of another slice, so that its memory stays small."""
    try:
        cutter = _idle.pop()
        cutter.restart()
    except IndexError:
        cutter = WordCutter(fold_block)
    if sieve:
        cutter.skip_by(sieve)
    if len(utf8) > _CACHED_BYTES:
        for piece in slices(utf8, _CACHED_BYTES):
            cutter.feed(piece, False, keeps_origins)
            yield cutter
        utf8 = b""
    cutter.feed(utf8, True, keeps_origins)
    yield cutter
    _idle.append(cutter)


def slices(utf8: bytes, size: int = 0) -> Iterator[bytes]:
    """Yield the bytes in slices that end between two characters."""
    start = 0
    while start < len(utf8):
        stop = start + (size or SLICE_BYTES)
        limit = min(stop + 3, len(utf8))
        while stop < limit and utf8[stop] & 0xC0 == 0x80:
            stop += 1
        yield utf8[start:stop]
        start = stop
