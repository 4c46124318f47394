"""Patterns as .gitignore writes them, matched against one entry of a folder at a time.

pathspec translates each pattern. Asking it to match would run every pattern on every path, which costs
more than the walk itself, so the translations are joined into one expression for names and one for paths.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

_AT_ANY_DEPTH = re.compile(r"(?:/?(?:\*\*/)+)?([^/]+)")
_ESCAPE_OR_BRACKETS = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:\w*:\]|[^\]])*+\]")
_NAMED_CLASS = re.compile(r"\[:(\w*):\]")
# No range may be written with a slash, at which pathspec splits, or begin with a sign that negates.
_CLASS_RANGES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": "0-~!-.",
    "lower": "a-z",
    "print": "0-~ -.",
    "punct": ":-@!-.[-`{-~",
    "space": " \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class _Rule(NamedTuple):
    number: int
    negated: bool
    folders_only: bool
    by_name: bool
    expression: str


class _Matcher:
    """Finds the last of some rules that matches."""

    def __init__(self, rules: list[_Rule]) -> None:
        self.rules = rules[::-1]
        # The empty group after each rule makes `lastindex` say which one matched.
        self.fullmatch = re.compile(
            "|".join(f"{r.expression}()" for r in self.rules) or "(?!)", re.S
        ).fullmatch


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        rules = [rule for number, line in enumerate(lines) if (rule := _parse(number, line))]
        self._for_folders = _matchers(rules)
        self._for_files = _matchers([rule for rule in rules if not rule.folders_only])

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """True if the last pattern that matches is plain, False if it is a "!" one, None if none does.

        Only the entry itself is matched, not the folders above it: the walk has asked about those.
        """
        names, paths = self._for_folders if is_folder else self._for_files
        by_name, by_path = names.fullmatch(name), paths.fullmatch(path)
        if by_name is None and by_path is None:
            return None
        matches = ((names, by_name), (paths, by_path))
        last = max(matcher.rules[(found.lastindex or 0) - 1] for matcher, found in matches if found)
        return not last.negated


def _matchers(rules: list[_Rule]) -> tuple[_Matcher, _Matcher]:
    return _Matcher([r for r in rules if r.by_name]), _Matcher([r for r in rules if not r.by_name])


def _without_named_classes(brackets: re.Match[str]) -> str:
    """Spell out classes such as [[:digit:]], which pathspec does not know."""
    return brackets[0][0] + _NAMED_CLASS.sub(lambda named: _CLASS_RANGES[named[1]], brackets[0][1:])


def _parse(number: int, line: str) -> _Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    line = line if line.endswith("\\ ") else line.rstrip()
    glob = line.removeprefix("!").removesuffix("/")
    if not glob or line.startswith("#"):
        return None
    if glob == "**" or glob.endswith("/**"):
        glob += "/*"
    try:
        glob = _ESCAPE_OR_BRACKETS.sub(_without_named_classes, glob)
        name = _AT_ANY_DEPTH.fullmatch(glob)
        expression, _ = GitIgnoreSpecPattern.pattern_to_regex("/" + (name[1] if name else glob.lstrip("/")))
        if expression and "[" in glob:
            re.compile(expression)  # pathspec lets a backward range, such as [z-a], through.
    except (KeyError, ValueError, re.error):  # Git, too, passes over a malformed pattern.
        return None
    if expression is None:
        return None
    expression = re.sub(r"\(\?P<\w+>", "(?:", expression).removeprefix("^")
    return _Rule(number, line.startswith("!"), line.endswith("/"), name is not None, expression)
