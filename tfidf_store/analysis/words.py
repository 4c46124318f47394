"""Cutting text into folded words.

Scripts that are written without spaces are cut into overlapping pairs of units, a unit being a character
with its marks. Units that can be words of their own come too, each before the pair that it begins. So the
words of any part of such a run are consecutive words of the whole run, and phrases work as anywhere else.
"""

import re
from functools import cache, lru_cache
from itertools import accumulate
from operator import add
from typing import NamedTuple

from tfidf_store.analysis.folding import ASCII_FOLDS, compose, fold_characters, strip_accents

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_KANA = "\u3041-\u30ff\u31f0-\u31ff"
_SOUTHEAST_ASIAN = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
_UNSPACED = _HAN + _HANGUL + _KANA + _SOUTHEAST_ASIAN
_VOWEL_SIGNS = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3"
_TRAILING = _VOWEL_SIGNS + "\u1160-\u11ff\u3099\u309a"

_LANGUAGE_NAMES = r"(?:c\+\+|[cf]#)(?![a-z])"
_ASCII_WORD = re.compile(f"{_LANGUAGE_NAMES}|[^ +#]+")
CONTINUED = "\udcff"
"""Ends a piece whose last character also begins the next piece. No stored text holds a surrogate."""

_MARK = 1
_MARKS = bytes(_MARK if code > 127 or code in b"+#" else 0 for code in range(256))
"""Marks the bytes near which a word is more than a run of ASCII letters and digits."""
_STRETCH_BYTES = 100


class _Patterns(NamedTuple):
    word: re.Pattern[str]
    unit: re.Pattern[str]
    trailing: re.Pattern[str]
    not_whole: re.Pattern[str]
    not_plain: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """Wide character classes take milliseconds to compile, which ASCII text need not pay."""
    return _Patterns(
        word=re.compile(f"({_LANGUAGE_NAMES}|[^ +#{_UNSPACED}]+)|([{_UNSPACED}]+)"),
        unit=re.compile(f".[{_TRAILING}]*"),
        trailing=re.compile(f"[{_TRAILING}]"),
        not_whole=re.compile(f"[{_KANA}{_SOUTHEAST_ASIAN}](?![{_VOWEL_SIGNS}])"),
        not_plain=re.compile(f"[{_KANA}{_SOUTHEAST_ASIAN}{_TRAILING}]"),
    )


class Span(NamedTuple):
    """A folded word, and the characters of the original text that spell it."""

    word: str
    start: int
    end: int


def split_words(text: str, fold_accents: bool) -> list[str]:
    """Return the folded words of a text, in order."""
    utf8 = text.encode(errors="surrogatepass").translate(ASCII_FOLDS)
    marks = utf8.translate(_MARKS)
    if _MARK not in marks:
        return utf8.decode().split()
    words: list[str] = []
    done = 0
    while (mark := marks.find(_MARK, done)) >= 0:
        start = max(utf8.rfind(b" ", done, mark), done)
        words += utf8[done:start].decode().split()
        space = utf8.find(b" ", mark + _STRETCH_BYTES)
        done = space if space >= 0 else len(utf8)
        for piece in utf8[start:done].split():
            if piece.isalnum():
                words.append(piece.decode())
            else:
                words += (_remembered_words if len(piece) < 40 else _utf8_words)(piece, fold_accents)
    words += utf8[done:].decode().split()
    return words


def _words_by_rule(piece: str, fold_accents: bool) -> list[str]:
    """Return the words of a short text. `split_words` spares plain stretches this work."""
    folded = fold_characters(piece)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    words: list[str] = []
    for spaced, run in _patterns().word.findall(folded):
        if run:
            words += filter(None, _units_and_pairs(run))
        elif word := spaced if spaced.isascii() else _finished(spaced, fold_accents):
            words.append(word)
    return words


def piece_words(piece: str, fold_accents: bool) -> list[str]:
    """Return the words of a piece that may end with `CONTINUED`, without one that the next piece has too."""
    if piece[-1] != CONTINUED:
        return _words_by_rule(piece, fold_accents)
    if len(piece) == 3:  # The usual case: two characters that need no folding.
        words = list(filter(None, _units_and_pairs(piece[:2])))
    else:
        words = _words_by_rule(piece[:-1], fold_accents)
    return words[:-1] if words[-1] == piece[-2] else words


def _utf8_words(piece: bytes, fold_accents: bool) -> list[str]:
    return _words_by_rule(piece.decode(errors="surrogatepass"), fold_accents)


_remembered_words = lru_cache(maxsize=1 << 15)(_utf8_words)


def word_spans(text: str, fold_accents: bool) -> list[Span]:
    """Return the words of `split_words`, each with its place in the text."""
    if text.isascii():
        return [Span(match[0], *match.span()) for match in _ASCII_WORD.finditer(fold_characters(text))]
    folds = [fold_characters(character) for character in text]
    origins = [index for index, fold in enumerate(folds) for _ in fold]
    spans = []
    for match in _patterns().word.finditer("".join(folds)):
        if match[2]:
            edges = list(accumulate(map(len, _patterns().unit.findall(match[2])), initial=match.start()))
            found = [
                (word, edges[at // 2], edges[(at + 3) // 2])
                for at, word in enumerate(_units_and_pairs(match[2]))
            ]
        else:
            found = [(_finished(match[1], fold_accents), *match.span())]
        spans += [Span(word, origins[start], origins[end - 1] + 1) for word, start, end in found if word]
    return spans


def _finished(word: str, fold_accents: bool) -> str:
    return strip_accents(word) if fold_accents else compose(word)


def _units_and_pairs(run: str) -> list[str]:
    """Return unit, pair, unit, ... for a run, with "" for each unit that is no word of its own."""
    patterns = _patterns()
    is_plain = not patterns.not_plain.search(run)
    has_marks = not is_plain and patterns.trailing.search(run)
    units = [compose(unit) for unit in patterns.unit.findall(run)] if has_marks else list(run)
    words = units + units[1:]
    words[1::2] = map(add, units, units[1:])
    if not is_plain and len(units) > 1:
        units = ["" if patterns.not_whole.match(unit) else unit for unit in units]
    words[::2] = units
    return words
