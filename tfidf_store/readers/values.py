"""The one rule for values that arrive as text: command-line options and CSV cells."""

import re

Value = str | int | float | bool | None

_WORDS: dict[str, Value] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    "null": None,
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
# Programs sign their exponents. Without a sign, as in 12e3, it is more often a code or a hash.
_FRACTION = re.compile(r"-?(?:(?:0|[1-9][0-9]*)?\.[0-9]+|[1-9](?:\.[0-9]+)?[eE][-+][0-9]+)")


def parse_value(text: str) -> Value:
    """Return the number, boolean or null that the text spells, or else the text itself.

    A number is one that SQLite holds without losing a digit. So `2024`, `19.90` and `1e-05` are numbers,
    while `007`, `+49`, `1e5`, `1,5`, `nan` and an integer past 64 bits stay text.
    """
    if _INTEGER.fullmatch(text):
        integer = int(text)
        return integer if -(2**63) <= integer < 2**63 else text
    if _FRACTION.fullmatch(text):
        fraction = float(text)
        return fraction if _significant_digits(repr(fraction)) == _significant_digits(text) else text
    return _WORDS.get(text, text)


def _significant_digits(number: str) -> str:
    return number.lower().partition("e")[0].replace(".", "").strip("-0")
