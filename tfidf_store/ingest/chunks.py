"""Cutting one document into several of a bounded length."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tfidf_store.errors import InvalidInputError
from tfidf_store.models import MAX_DOCUMENT_CHARACTERS, PAGE_BREAK, Document

_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_THAI_AND_KIN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_MARKS_AND_CLOSERS = r"[^\w\s(\[“‘「『（《〈【]*"

# Where a script has no spaces, a word is one Han or kana character, or five of Thai, Lao, Burmese or Khmer.
_WORD = (
    rf"[^\s{_HAN_AND_KANA}{_THAI_AND_KIN}]+"
    rf"|[{_HAN_AND_KANA}]{_MARKS_AND_CLOSERS}"
    rf"|[{_THAI_AND_KIN}]{{1,5}}{_MARKS_AND_CLOSERS}"
)

_PARAGRAPH_END = r"\n[^\S\n]*\n|\f"
_SENTENCE_END = r"""[.!?…؟।]["'”’»)\]]*\s|[。！？][」』”’）]*"""
_LINE_END = r"\n"
_SPACE = r"\s"
_BREAKS_BEST_FIRST = (_PARAGRAPH_END, _SENTENCE_END, _LINE_END, _SPACE)


def chunks(document: Document, words: int) -> list[Document]:
    """Cut a document into chunks of at most `words` words, whose texts join up to exactly its text."""
    if isinstance(words, bool) or not isinstance(words, int) or words < 1:
        raise InvalidInputError(f"chunk is {words!r}; give the most words in a chunk, a whole number from 1")
    if document.id is None:
        raise InvalidInputError("chunks are named after their document, and this one has no id; give it one")

    line, page = document.line or 1, document.page
    result = []
    for number, text in enumerate(_pieces(document.text, words), start=1):
        result.append(
            Document(
                text,
                id=f"{document.id}#{number}",
                title=document.title,
                metadata=dict(document.metadata),
                source=document.id,
                line=line,
                page=page,
                is_chunk=True,
            )
        )
        line += text.count("\n")
        if page is not None:
            page += text.count(PAGE_BREAK)
    return result


def _pieces(text: str, words: int) -> Iterator[str]:
    """Yield the longest pieces that end at the best kind of break within reach.

    What follows a cut holds no break as good up to the old reach, so a character is scanned at most once
    for each kind of break.
    """
    next_words = _up_to(words)
    start = 0
    while (reach := next_words.match(text, start)) and reach.end() < len(text):
        cut = _best_cut(text, *reach.span("words"))
        yield text[start:cut]
        start = cut
    yield text[start:]


def _best_cut(text: str, start: int, end: int) -> int:
    for kind in _BREAKS_BEST_FIRST:
        if found := _through_last(kind).match(text, start, end):
            return found.end()
    return end


@lru_cache(maxsize=8)
def _up_to(words: int) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?P<words>(?:(?:{_WORD})\s*){{1,{min(words, MAX_DOCUMENT_CHARACTERS)}}}+)")


@lru_cache
def _through_last(kind: str) -> re.Pattern[str]:
    """Match through the last break of a kind and the blank lines after it, but not the next indentation."""
    return re.compile(rf"(?s:.*)(?:{kind})(?:\s*[\n\f])?")
