"""Which characters make words, and which spellings count as the same."""

import re
import unicodedata

# Tatweel, the grapheme joiner, keycaps, fillers and variation selectors. Format characters come by category.
_INVISIBLE = re.compile(
    "[\u0640\u034f\u20e3\u115f\u1160\u3164\uffa0\u180b-\u180d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_APOSTROPHE_LETTERS = "\u02b9\u02bb\u02bc"

_LATIN_MARKS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f"
_HEBREW_MARKS = "\u0591-\u05c7"
_ARABIC_MARKS = "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06e4\u06e7-\u06ed"
# In Cyrillic most marks make letters of their own (й, ї, ў, ѓ). Only ё and stress marks are accents.
_ACCENTS = re.compile(
    f"(?<![\u0400-\u052f{_LATIN_MARKS}])[{_LATIN_MARKS}]+"
    "|(?<=е)\u0308|(?<![гк])[\u0300\u0301]"
    f"|[{_HEBREW_MARKS}{_ARABIC_MARKS}]"
)
# Letters whose accent Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ٱ": "ا"}
)


def _is_in_words(character: str) -> bool:
    is_letter_digit_or_mark = unicodedata.category(character)[0] in "LNM"
    return character in "+#" or (is_letter_digit_or_mark and character not in _APOSTROPHE_LETTERS)


def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "Cf" or _INVISIBLE.match(character):
        return ""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
    # A symbol may stand for + or for an ideograph, but ™ does not spell "tm".
    if not _is_in_words(character) and (len(plain) > 1 or "a" <= plain <= "z"):
        return " "
    folded = "".join(part if _is_in_words(part) else " " for part in _INVISIBLE.sub("", plain))
    is_fraction = "\u2044" in plain
    return f" {folded} " if is_fraction else folded


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


_FOLDS = _Folds()
ASCII_FOLDS = bytes(range(128)).decode().translate(_FOLDS).encode() + bytes(range(128, 256))
"""The same for `bytes.translate`, which leaves the bytes of other characters alone."""


def fold_characters(text: str) -> str:
    """Fold case and compatibility forms, character by character, and turn separators into spaces."""
    return text.encode().translate(ASCII_FOLDS).decode() if text.isascii() else text.translate(_FOLDS)


def compose(word: str) -> str:
    """Return the one spelling of a word that keeps its accents."""
    return unicodedata.normalize("NFC", word.replace("i\u0307", "i"))


def strip_accents(word: str) -> str:
    """Return the one spelling of a word without its accents."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare.translate(_PLAIN_LETTERS))
