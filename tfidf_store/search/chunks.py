"""From one chunk to those around it, and to the text that they were cut from."""

from dataclasses import replace
from itertools import pairwise

from tfidf_store.database.sql import Sql
from tfidf_store.errors import DocumentNotFoundError
from tfidf_store.models import Document, Heading, whole_number
from tfidf_store.tables import documents, ownership

MAX_AROUND = 10_000
_GAP = "\n\n"


def chunks(sql: Sql, id: str, around: int | None) -> list[Document]:
    """Return a text's chunks in order: all, or those near one. A text that was not cut is its only chunk."""
    each_side = None if around is None else whole_number("around", around, 0, MAX_AROUND)
    named = documents.get(sql, id)
    if named and not named.is_chunk:
        return [named]
    source = named.source if named else id
    if named and each_side is not None:
        near = range(max(_position(named) - each_side, 0), _position(named) + each_side + 1)
        numbers = documents.having(sql, "id", (f"{source}#{position}" for position in near))
    else:
        numbers = ownership.with_chunks(sql, documents.storable_names([source]))
    found = [each for each in map(documents.as_document, documents.rows(sql, numbers)) if each.is_chunk]
    if not found:
        raise DocumentNotFoundError(id)
    return sorted(found, key=_position)


def joined(sql: Sql, id: str, around: int | None) -> Document:
    """Return those chunks as one text, in which what they overlap by stands once."""
    parts = chunks(sql, id, around)
    first = parts[0]
    if not first.is_chunk:
        return first
    named = next((part for part in parts if part.id == id), first)
    texts, length, headings = [first.text], len(first.text), list(first.headings)
    for before, part in pairwise(parts):
        gap, repeated = ("", part.overlap) if _position(part) == _position(before) + 1 else (_GAP, 0)
        shift = length + len(gap) - repeated
        for start, end, level, title in part.headings:
            goes_on = end == 0 and headings and headings[-1][2:] == (level, title)
            if start >= repeated and not goes_on:
                headings.append(Heading(start + shift, end + shift, level, title))
        texts.append(gap + part.text[repeated:])
        length += len(texts[-1])
    return replace(
        first,
        text="".join(texts),
        id=first.source,
        title=named.title,
        metadata=named.metadata,
        is_chunk=False,
        overlap=0,
        headings=tuple(headings),
    )


def _position(chunk: Document) -> int:
    return int(str(chunk.id).rpartition("#")[2])
