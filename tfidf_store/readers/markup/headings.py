"""The headings of text that is indexed as it is written."""

import re
from collections.abc import Iterator

from tfidf_store.readers.file_text import HeadingLine

# Each pattern starts at a line break, which is far quicker to look for than `^`.
_MARKDOWN = re.compile(
    r"\n(?:[ \t]*+(?P<fence>```++(?!.*`)|~~~++)(?s:.*?)(?:\n[ \t]*+(?P=fence)|\Z)"  # Code is passed over.
    r"|(?P<hashes>#{1,6})[ \t]++(?P<hashed>.+)"
    r"|[ \t]*+\n(?P<underlined>\w.*+)\n(?P<rule>=++|--++)[ \t]*+$)",
    re.MULTILINE,
)
_UNDERLINED = re.compile(
    r"\n[ \t]*+\n(?P<over>[-=~^*#+\"]{3,}+[ \t]*+\n)?(?P<words>.++)"
    r"\n(?P<rule>(?P<sign>[-=~^*#+\"])(?P=sign){2,}+)[ \t]*+$",
    re.MULTILINE,
)


def markdown_headings(text: str) -> tuple[HeadingLine, ...]:
    headings = []
    for line, found in _numbered(_MARKDOWN, text):
        if found["hashes"]:
            words = found["hashed"].rstrip()
            unclosed = words.rstrip("#")
            words = unclosed.rstrip() if unclosed.endswith(" ") else words
            headings.append(HeadingLine(line, len(found["hashes"]), words))
        elif found["rule"]:
            headings.append(
                HeadingLine(line, 1 if "=" in found["rule"] else 2, found["underlined"].rstrip(), 2)
            )
    return tuple(headings)


def underlined_headings(text: str) -> tuple[HeadingLine, ...]:
    """Find headings as reStructuredText has them: each new kind of underline is one level deeper."""
    levels: dict[tuple[bool, str], int] = {}
    headings = []
    for line, found in _numbered(_UNDERLINED, text):
        words = found["words"].strip()
        if 0 < len(words) <= len(found["rule"]):
            level = levels.setdefault((bool(found["over"]), found["sign"]), len(levels) + 1)
            headings.append(HeadingLine(line, level, words, 3 if found["over"] else 2))
    return tuple(headings)


def _numbered(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each match with its line, as if a blank line came before the text."""
    text, line, counted_to = "\n\n" + text, -2, 0
    for found in pattern.finditer(text):
        start = found.end() - len(found[0].lstrip())
        line += text.count("\n", counted_to, start)
        counted_to = start
        yield line, found
