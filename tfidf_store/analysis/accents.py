"""The one spelling of a word, with its accents or without."""

import re
import unicodedata
from functools import cache

_LATIN_MARKS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f"
_HEBREW_MARKS = "\u0591-\u05c7"
_ARABIC_MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06e4\u06e7-\u06ed"
# Letters whose accent Unicode does not take apart, and the Arabic final yeh without its dots.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ٱ": "ا", "ى": "ي"}
)


@cache
def _accents() -> re.Pattern[str]:
    # In Cyrillic most marks make letters of their own (й, ї, ў, ѓ). Only ё and stress marks are accents.
    return re.compile(
        f"(?<![\u0400-\u052f{_LATIN_MARKS}])[{_LATIN_MARKS}]+"
        "|(?<=е)\u0308|(?<![гк])[\u0300\u0301]"
        f"|[{_HEBREW_MARKS}{_ARABIC_MARKS}]"
    )


def compose(word: str) -> str:
    """Return the one spelling of a word that keeps its accents."""
    return unicodedata.normalize("NFC", word.replace("i\u0307", "i"))


def strip_accents(word: str) -> str:
    """Return the one spelling of a word without its accents."""
    bare = _accents().sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare.translate(_PLAIN_LETTERS))
