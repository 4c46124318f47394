"""Keeps users' text from becoming a formula when a table that we wrote is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


def as_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run. A number stays a number."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
