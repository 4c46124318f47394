"""Cutting one document into several of a bounded length."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter

from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.outline import Outline
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS, PAGE_BREAK, Document, Heading, whole_number
from tfidf_store.readers.file_text import HeadingLine
from tfidf_store.readers.markup.headings import markdown_headings
from tfidf_store.readers.places import placed

_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_THAI_AND_KIN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_MARKS_AND_CLOSERS = r"[^\w\s(\[“‘「『（《〈【]*"

# Where a script has no spaces, a word is one Han or kana character, or five of Thai, Lao, Burmese or Khmer.
_WORD = re.compile(
    rf"[^\s{_HAN_AND_KANA}{_THAI_AND_KIN}]+"
    rf"|[{_HAN_AND_KANA}]{_MARKS_AND_CLOSERS}"
    rf"|[{_THAI_AND_KIN}]{{1,5}}{_MARKS_AND_CLOSERS}"
)
_BARE_RETURN = re.compile(r"\r(?!\n)")
_LETTER = re.compile(r"\w")
_SPACES = re.compile(r"\s*")

_PARAGRAPH_END = r"\n[^\S\n]*\n|\f"
_SENTENCE_END = r"""[.!?…؟।]["'”’»)\]]*\s|[。！？][」』”’）]*"""
_LINE_END = r"\n"
_SPACE = r"\s"
_BREAKS_BEST_FIRST = (_PARAGRAPH_END, _SENTENCE_END, _LINE_END, _SPACE)


def chunks(
    document: Document, words: int, *, overlap: int = 0, headings: Sequence[HeadingLine] | None = None
) -> list[Document]:
    """Cut a document into chunks of at most `words` words, each titled with the headings that it is under.

    Within a section, a chunk begins with the last `overlap` words of the one before. Without overlap the
    chunks join up to exactly the text. Unless `headings` are given, those of Markdown are looked for.
    """
    words = whole_number("chunk", words, 1)
    overlap = whole_number("overlap", overlap, 0, words - 1)
    if document.id is None:
        raise InvalidInputError("chunks are named after their document, and this one has no id; give it one")

    text = _BARE_RETURN.sub("\n", document.text)  # As long as the document's own, so offsets hold in both.
    headings = markdown_headings(text) if headings is None else headings
    outline, kept = Outline(text, headings), document.headings or placed(text, headings)
    line, page, counted_to = document.line or 1, document.page, 0
    result, cut = [], 0
    for number, (start, end) in enumerate(_spans(text, outline, words, overlap), start=1):
        line += text.count("\n", counted_to, start)
        if page is not None:
            page += text.count(PAGE_BREAK, counted_to, start)
        counted_to = start
        result.append(
            Document(
                document.text[start:end],
                id=f"{document.id}#{number}",
                title=outline.title(document.title, start, end),
                metadata=dict(document.metadata),
                source=document.id,
                line=line,
                page=page,
                is_chunk=True,
                overlap=cut - start,
                headings=_headings_between(text, kept, start, end),
            )
        )
        cut = end
    return result


def _headings_between(text: str, headings: Sequence[Heading], start: int, end: int) -> tuple[Heading, ...]:
    """Return a chunk's headings. One that begins inside a section opens with that section's title."""
    first, stop = (bisect_left(headings, at, key=itemgetter(0)) for at in (start, end + (end == len(text))))
    own = [
        Heading(at - start, min(to, end) - start, level, title)
        for at, to, level, title in headings[first:stop]
    ]
    if first and (not own or _LETTER.search(text, start, start + own[0].start)):
        _, _, level, title = headings[first - 1]
        return (Heading(0, 0, level, title), *own) if title else tuple(own)
    return tuple(own)


def _spans(text: str, outline: Outline, words: int, overlap: int) -> Iterator[tuple[int, int]]:
    """Yield the longest pieces that end at the best kind of break within reach.

    What follows a cut holds no break as good up to the old reach, so a character is scanned at most once
    for each kind of break.
    """
    next_words = _up_to(words)
    start = cut = 0
    while True:
        # The rest of a section that was cut is not joined to the next, so that it keeps its own headings.
        stop = len(text) if outline.starts_section(cut) else outline.section_end(cut)
        reach = next_words.match(text, start, stop)
        if reach and reach.end() < stop:
            cut = _best_cut(text, outline, _after_spaces(text, cut), reach.end())
        else:
            cut = stop
        yield start, cut
        if cut == len(text):
            return
        if overlap and not outline.starts_section(cut):
            repeated = list(_WORD.finditer(text, max(start, outline.section_start(cut)), cut))[-overlap:]
            start = repeated[0].start() if repeated else cut
        else:
            start = cut


def _best_cut(text: str, outline: Outline, start: int, end: int) -> int:
    if (section := outline.section_start(end)) > start:
        return section
    body = _after_spaces(text, outline.heading_end(start))
    for kind in _BREAKS_BEST_FIRST:
        if found := _through_last(kind).match(text, body if body < end else start, end):
            return found.end()
    return end


def _after_spaces(text: str, offset: int) -> int:
    spaces = _SPACES.match(text, offset)
    return spaces.end() if spaces else offset


@lru_cache(maxsize=8)
def _up_to(words: int) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:(?:{_WORD.pattern})\s*){{1,{min(words, MAX_DOCUMENT_CHARACTERS)}}}+")


@lru_cache
def _through_last(kind: str) -> re.Pattern[str]:
    """Match through the last break of a kind and the blank lines after it, but not the next indentation."""
    return re.compile(rf"(?s:.*)(?:{kind})(?:\s*[\n\f])?")
