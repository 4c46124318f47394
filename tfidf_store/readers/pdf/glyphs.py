"""The text of a PDF's page, mended where only the places of its glyphs tell what is meant."""

import re
import unicodedata
from collections.abc import Callable

from pypdfium2 import PdfTextPage, raw

from tfidf_store.readers.superscripts import raised

_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
_COMBINING = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")
_ACCENT_AND_LETTERS = re.compile(rf"([A-Za-zı]?)({_ACCENT.pattern})(?:( ?)([A-Za-zı]))?")
_DIGIT_BESIDE_LETTER = re.compile(r"[0-9](?:(?<=[^\W\d]{3}.)|(?=[^\W\d]{3}))")
_WORD_AND_NUMBER = re.compile(r"\b(?:[^\W\d]{3,}+([0-9]++)|([0-9]++)[^\W\d]{3,}+)\b")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_LEAST_RISE = 0.4
"""How far up its neighbour a superscript begins, as a share of the neighbour's height."""

_Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
_Mend = Callable[[re.Match[str], Callable[[int], _Box]], str]


def page_text(layer: PdfTextPage) -> str:
    text: str = layer.get_text_bounded()
    if _ALEF_LAM.search(text):
        text = _with_ligatures_in_order(layer)
    if _ACCENT.search(text):
        text = _mended(text, layer, _ACCENT_AND_LETTERS, _with_accent_on_letter)
    if _DIGIT_BESIDE_LETTER.search(text):
        text = _mended(text, layer, _WORD_AND_NUMBER, _with_mark_raised)
    return text


def _mended(text: str, layer: PdfTextPage, pattern: re.Pattern[str], mend: _Mend) -> str:
    """PDFium gives places only in its text of the whole layer, which includes what lies off the page."""

    def box(offset: int) -> _Box:
        found: _Box = layer.get_charbox(max(0, raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)))
        return found

    whole = _TWO_UNITS.sub("  ", layer.get_text_range(errors="replace"))  # Offsets count UTF-16 units.
    mended: dict[str, list[str]] = {}
    for found in pattern.finditer(whole):
        mended.setdefault(found[0], []).append(mend(found, box))
    in_turn = {written: iter(meant) for written, meant in mended.items()}
    return pattern.sub(lambda found: next(in_turn.get(found[0], iter(())), found[0]), text)


def _with_accent_on_letter(found: re.Match[str], box: Callable[[int], _Box]) -> str:
    """TeX prints an accent and its letter as two glyphs. One that is beside its letters is a quote."""
    before, accent, space, after = found.groups("")
    left, _, right, _ = box(found.start(2))

    def is_under_accent(group: int) -> bool:
        return bool(found[group]) and (at := box(found.start(group)))[0] < (left + right) / 2 < at[2]

    def accented(letter: str) -> str:
        return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])

    if is_under_accent(4):
        return before + accented(after)
    return accented(before) + space + after if is_under_accent(1) else found[0]


def _with_mark_raised(found: re.Match[str], box: Callable[[int], _Box]) -> str:
    number = found[1] or found[2]
    digit, letter = (found.start(1), found.start(1) - 1) if found[1] else (found.end(2) - 1, found.end(2))
    (_, foot, _, head), (_, bottom, _, top) = box(digit), box(letter)
    is_raised = foot > bottom + _LEAST_RISE * (top - bottom) and head > top
    return found[0].replace(number, raised(number)) if is_raised else found[0]


def _with_ligatures_in_order(layer: PdfTextPage) -> str:
    """PDFium reverses Arabic into reading order, and with it the two letters of the lam-alef ligature."""

    def in_order(pair: re.Match[str]) -> str:
        is_one_glyph = layer.get_charbox(pair.start()) == layer.get_charbox(pair.start() + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]

    codes = (raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
    text = _ALEF_LAM.sub(in_order, "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # Pairs up surrogates.
