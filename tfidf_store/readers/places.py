"""From the headings that a reader found, by their lines, to where their words stand in the text."""

import re
from collections.abc import Sequence

from tfidf_store.models import MAX_HEADING_CHARACTERS, Heading
from tfidf_store.readers.file_text import HeadingLine


def placed(text: str, found: Sequence[HeadingLine]) -> tuple[Heading, ...]:
    """Where a box or a list ends, the section around it goes on, under a heading with an empty span."""
    lines = line_starts(text) if found else []
    headings: list[Heading] = []
    around: list[Heading] = []
    for line, level, words, line_count in found:
        while around and around[-1].level >= level:
            around.pop()
        start = end = lines[line]
        if words:
            if (at := text.find(words, start, lines[line + line_count])) >= 0:
                start, end = at, at + len(words)
            around.append(Heading(start, end, level, words[:MAX_HEADING_CHARACTERS]))
        headings.append(Heading(start, end, *(around[-1][2:] if around else (1, ""))))
    return tuple(headings)


def line_starts(text: str) -> list[int]:
    """Return where each line begins, and then where the text ends."""
    return [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
