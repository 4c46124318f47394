"""What each character folds to, and of which kind it is. The kernel asks for 64 at a time."""

import sys
import unicodedata
from array import array
from functools import cache
from itertools import accumulate

from tfidf_store.analysis.accents import compose, strip_accents
from tfidf_store.kernel import character_kinds

Ranges = tuple[str, ...]
"""Each range is its first and its last character."""

CONNECTORS = "._-@'/:+\\"

_KINDS = character_kinds()
_BLOCK_SIZE = 64
_SKIN_TONES = "\U0001f3fb\U0001f3ff"
# Tatweel, the grapheme joiner, keycaps, fillers and variation selectors. Format characters come by category.
_INVISIBLE = (
    *("\u0640\u0640", "\u034f\u034f", "\u20e3\u20e3", "\u115f\u1160", "\u3164\u3164", "\uffa0\uffa0"),
    *("\u180b\u180d", "\ufe00\ufe0f", "\U000e0100\U000e01ef", _SKIN_TONES),
)
# Apostrophes and hyphens; and the Persian kaf and yeh, which Arabic keyboards lack.
_VARIANTS = {**dict.fromkeys("\u2019\u02b9\u02bb\u02bc", "'"), "\u2010": "-", "ک": "ك", "ی": "ي"}
JOINERS = frozenset([*CONNECTORS, "#", *(each for each, plain in _VARIANTS.items() if plain in CONNECTORS)])
"""What can join words or give one a part, in a text that has no compatibility forms."""
_EMOJI = ("\u231a\u231b", "\u23e9\u23fa", "\u2600\u27bf", "\u2b05\u2b07", "\u2b1b\u2b1c", "\u2b50\u2b55")
_EMOJI_PLANE = ("\U0001f000\U0001faff",)
_HALF_FLAGS = ("\U0001f1e6\U0001f1ff",)
_COMMON_IDEOGRAPHS = ("\u3400\u4dbf", "\u4e00\u9fff", "\uac00\ud77f")  # Whole blocks that nothing folds.
_IDEOGRAPH_ENDS = array("H", range(3, 3 * _BLOCK_SIZE + 1, 3))
# The first that holds a character decides. Hangul syllables are words as ideographs are.
_UNSPACED: dict[str, Ranges] = {
    "vowel sign": (
        *("\u0e31\u0e31", "\u0e34\u0e3a", "\u0e47\u0e4e", "\u0eb1\u0eb1", "\u0eb4\u0ebc", "\u0ec8\u0ecd"),
        *("\u102b\u103e", "\u17b4\u17d3"),
    ),
    "trailing": ("\u1160\u11ff", "\u3099\u309a"),
    "ideograph": (
        *_COMMON_IDEOGRAPHS,
        *("\u3005\u3007", "\uf900\ufaff", "\U00020000\U000323af", "\u1100\u115f", "\uac00\ud7a3"),
    ),
    # Kana, Thai, Lao, Burmese and Khmer.
    "syllabic": (
        *("\u3041\u30ff", "\u31f0\u31ff", "\u0e01\u0e4e", "\u0e81\u0ecd", "\u1000\u103f", "\u1780\u17d3"),
    ),
}


@cache
def fold_block(block: int) -> tuple[bytes, bytes, "array[int]"]:
    """Return the folds of a block's code points in UTF-8, each byte's kind, and where each fold ends."""
    codes = range(block * _BLOCK_SIZE, (block + 1) * _BLOCK_SIZE)
    if codes[0] <= sys.maxunicode and _is_in(chr(codes[0]), _COMMON_IDEOGRAPHS):
        data = "".join(map(chr, codes)).encode()
        return data, bytes([_KINDS["ideograph"]]) * len(data), _IDEOGRAPH_ENDS
    characters = [chr(code) if code <= sys.maxunicode else " " for code in codes]
    folds = list(map(fold_character, characters))
    kinds = list(map(_kinds_of_bytes, characters, folds))
    return "".join(folds).encode(), b"".join(kinds), array("H", accumulate(map(len, kinds)))


def fold_character(character: str) -> str:
    """Fold case, digits and compatibility forms. A separator that no rule looks at becomes a space."""
    if character.isascii():
        return character.lower()
    if unicodedata.category(character) == "Cf" or _is_in(character, _INVISIBLE):
        return ""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", character).casefold())
    # A symbol may stand for + or for an ideograph, but ™ does not spell "tm".
    if not _is_in_words(character) and (len(plain) > 1 or "a" <= plain <= "z"):
        return " "
    folded = "".join(_one_form(part) for part in plain if not _is_in(part, _INVISIBLE))
    is_fraction = "\u2044" in plain
    return f" {folded} " if is_fraction else folded


def is_in_tokens(character: str) -> bool:
    return _is_in_words(character) or _is_emoji(character)


def _one_form(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    character = _VARIANTS.get(character, character)
    return character if character.isascii() or is_in_tokens(character) else " "


def _kinds_of_bytes(character: str, fold: str) -> bytes:
    kinds = b""
    case = _KINDS["upper"] if character.istitle() else _KINDS["lower"] if character.islower() else 0
    for part in fold:
        kind = _kind(part)
        kinds += bytes([kind | case if kind & _KINDS["letter"] else kind]) * len(part.encode())
        case &= ~_KINDS["upper"]
    return kinds


def _kind(character: str) -> int:
    if character.isascii():
        return _KINDS["letter"] if character.isalnum() else _KINDS["connector"] * (character in CONNECTORS)
    if not _is_in_words(character):
        return _KINDS["half flag" if _is_in(character, _HALF_FLAGS) else "emoji"]
    name = next((name for name, ranges in _UNSPACED.items() if _is_in(character, ranges)), "letter")
    is_mark = unicodedata.category(character)[0] == "M"
    is_settled = not is_mark and strip_accents(character) == character == compose(character)
    return _KINDS[name] | (0 if is_settled else _KINDS["accented"])


def _is_in_words(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _is_emoji(character: str) -> bool:
    """Unassigned code points count where new emoji go, as texts are often newer than Python."""
    category = unicodedata.category(character)
    return (category == "So" and _is_in(character, _EMOJI)) or (
        category in ("So", "Cn") and _is_in(character, _EMOJI_PLANE)
    )


def _is_in(character: str, ranges: Ranges) -> bool:
    return any(each[0] <= character <= each[1] for each in ranges)
