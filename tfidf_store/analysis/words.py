"""Cutting text into folded words.

Scripts that are written without spaces are cut into overlapping pairs of units, a unit being a character
with its marks. Units that can be words of their own come too, each before the pair that it begins. So the
words of any part of such a run are consecutive words of the whole run, and phrases work as anywhere else.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from tfidf_store.analysis.folding import compose, fold_characters, strip_accents

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_KANA = "\u3041-\u30ff\u31f0-\u31ff"
_SOUTHEAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
_UNSPACED = _HAN + _HANGUL + _KANA + _SOUTHEAST_ASIAN
_VOWEL_SIGNS = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3"
_TRAILING = _VOWEL_SIGNS + "\u1160-\u11ff\u3099\u309a"

_LANGUAGE_NAMES = r"(?:c\+\+|[cf]#)(?![a-z])"
_ASCII_WORD = re.compile(f"{_LANGUAGE_NAMES}|[^ +#]+")


class _Patterns(NamedTuple):
    word: re.Pattern[str]
    unit: re.Pattern[str]
    whole_unit: re.Pattern[str]
    plain_units: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """Wide character classes take milliseconds to compile, which ASCII text need not pay."""
    return _Patterns(
        word=re.compile(f"({_LANGUAGE_NAMES}|[^ +#{_UNSPACED}]+)|([{_UNSPACED}]+)"),
        unit=re.compile(f".[{_TRAILING}]*"),
        whole_unit=re.compile(f"[{_HAN}{_HANGUL}]|.[{_VOWEL_SIGNS}]"),
        plain_units=re.compile("[\u4e00-\u9fff\uac00-\ud7a3]+"),
    )


class Span(NamedTuple):
    """A folded word, and the characters of the original text that spell it."""

    word: str
    start: int
    end: int


def split_words(text: str, fold_accents: bool) -> list[str]:
    """Return the folded words of a text, in order."""
    folded = fold_characters(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded) if "+" in folded or "#" in folded else folded.split()
    words = []
    for chunk in folded.split():
        if chunk.isascii() and chunk.isalnum():
            words.append(chunk)
        else:
            words += (_remembered_words if len(chunk) < 20 else _chunk_words)(chunk, fold_accents)
    return words


def word_spans(text: str, fold_accents: bool) -> list[Span]:
    """Return the words of `split_words`, each with its place in the text."""
    if text.isascii():
        return [Span(match[0], *match.span()) for match in _ASCII_WORD.finditer(fold_characters(text))]
    folds = [fold_characters(character) for character in text]
    origins = [index for index, fold in enumerate(folds) for _ in fold]
    return [
        Span(word, origins[start], origins[end - 1] + 1)
        for word, start, end in _cut("".join(folds), fold_accents)
    ]


def _chunk_words(folded: str, fold_accents: bool) -> list[str]:
    if not _patterns().plain_units.fullmatch(folded):
        return [word for word, _, _ in _cut(folded, fold_accents)]
    words = [""] * (2 * len(folded) - 1)
    words[::2] = folded
    words[1::2] = map(str.__add__, folded[:-1], folded[1:])
    return words


_remembered_words = lru_cache(maxsize=1 << 15)(_chunk_words)


def _cut(folded: str, fold_accents: bool) -> Iterator[tuple[str, int, int]]:
    finish = strip_accents if fold_accents else compose
    for match in _patterns().word.finditer(folded):
        if match[2]:
            yield from _units_and_pairs(match[2], match.start())
        elif word := finish(match[1]):
            yield word, match.start(), match.end()


def _units_and_pairs(run: str, offset: int) -> Iterator[tuple[str, int, int]]:
    patterns = _patterns()
    units = patterns.unit.findall(run)
    starts = list(accumulate(map(len, units), initial=offset))
    if compose(run) != run:
        units = [compose(unit) for unit in units]
    last = len(units) - 1
    for index, unit in enumerate(units):
        if last == 0 or patterns.whole_unit.match(unit):
            yield unit, starts[index], starts[index + 1]
        if index < last:
            yield unit + units[index + 1], starts[index], starts[index + 2]
