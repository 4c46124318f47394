"""Raised text. A footnote's mark must not become part of its word, while m² and 1st stay whole."""

import re

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("0123456789", _DIGITS)
_MARK = re.compile(f"[{_DIGITS}]+")
_ENDINGS = {"st", "nd", "rd", "th", "er", "re", "ère", "ème", "me", "lle"}
_SHORTEST_WORD = 3


def raised(text: str) -> str:
    """Return a superscript as plain text: a number in raised digits, and letters as a word of their own."""
    if text[:1].isdigit():
        return text.translate(_RAISED)
    return f" {text}" if text[:1].isalpha() and text.rstrip() not in _ENDINGS else text


def with_marks_apart(text: str) -> str:
    """Put a space between raised digits and a word. Beside a shorter one they are a power or an isotope."""

    def space(word: str) -> str:
        return " " if len(word) == _SHORTEST_WORD and word.isalnum() else ""

    def apart(mark: re.Match[str]) -> str:
        start, end = mark.span()
        before, after = text[max(0, start - _SHORTEST_WORD) : start], text[end : end + _SHORTEST_WORD]
        return space(before) + mark[0] + space(after)

    return _MARK.sub(apart, text) if any(digit in text for digit in _DIGITS) else text
