"""From the headings and bookmarks that a reader found, to where their words stand in the text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import attrgetter

from tfidf_store.models import MAX_HEADING_CHARACTERS, PAGE_BREAK, Heading
from tfidf_store.readers.file_text import Bookmark, FileText, HeadingLine

_WORD = re.compile(r"[^\W_]+")
_SECTION_NUMBER = re.compile(r"(?:\w+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]? +")
"""Such as "2.1 ", "IV. " or "Appendix B: "."""
_LEAD = re.compile(rf"\s*(?:{_SECTION_NUMBER.pattern})?\W*")
"""What may stand before a title on its line."""
_LONGEST_LEAD = 30


def headings_in(found: FileText) -> tuple[Heading, ...]:
    if found.bookmarks:
        return _placed_bookmarks(found.text, found.bookmarks)
    return placed(found.text, found.headings)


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


def _placed_bookmarks(text: str, bookmarks: Sequence[Bookmark]) -> tuple[Heading, ...]:
    pages = text.split(PAGE_BREAK)
    starts = list(accumulate((len(page) + 1 for page in pages), initial=0))
    headings = []
    for number, own in groupby(bookmarks, attrgetter("page")):
        page, shift = _Page(pages[number]), starts[number]
        for _, offset, level, whole_title in own:
            title = whole_title[:MAX_HEADING_CHARACTERS]
            start, end = page.span_of(title, offset)
            headings.append(Heading(shift + start, shift + end, level, title))
    return tuple(sorted(headings, key=attrgetter("start")))


class _Page:
    """Finds a title by its letters and digits alone, whatever line breaks, hyphens or ligatures it has."""

    def __init__(self, text: str) -> None:
        words = list(_WORD.finditer(text))
        letters = [_letters(word[0]) for word in words]
        edges = list(accumulate(map(len, letters), initial=0))
        self._text, self._letters = text, "".join(letters)
        self._starts = dict(zip(edges[:-1], map(re.Match.start, words), strict=True))
        self._ends = dict(zip(edges[1:], map(re.Match.end, words), strict=True))

    def span_of(self, title: str, offset: int) -> tuple[int, int]:
        """Prefer a place that opens a line, and then the one nearest to the offset."""
        number = _SECTION_NUMBER.match(title)
        wordings = {title, title[number.end() :] if number else title}
        places = [place for each in wordings for place in self._places(_letters(each))]
        if places:
            return min(places, key=lambda place: (not place[0], abs(place[1] - offset), place[1]))[1:]
        line = self._text.rfind("\n", 0, offset + 1) + 1
        return line, line

    def _places(self, letters: str) -> Iterator[tuple[bool, int, int]]:
        """Yield whether each opens a line, with or without a section number, and its start and end."""
        at = -1
        while letters and (at := self._letters.find(letters, at + 1)) >= 0:
            if at in self._starts and at + len(letters) in self._ends:
                start, end = self._starts[at], self._ends[at + len(letters)]
                before = self._text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")[2]
                opens_line = bool(_LEAD.fullmatch(before))
                yield opens_line, start - len(before.lstrip()) * opens_line, end


def _letters(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text.lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def line_starts(text: str) -> list[int]:
    """Return where each line begins, and then where the text ends."""
    return [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
