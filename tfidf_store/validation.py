"""Checks what a user hands us before any of it is written."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping

from tfidf_store.errors import InvalidInputError
from tfidf_store.models import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_HEADING_CHARACTERS,
    MAX_METADATA_CHARACTERS,
    MAX_METADATA_DEPTH,
    Document,
    Heading,
    whole_number,
)
from tfidf_store.tables import headings
from tfidf_store.tables.documents import Batch, is_storable_name, is_storable_text
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.values import as_id, as_json

MAX_COLLECTION_CHARACTERS = 100
MAX_ID_CHARACTERS = 10_000
_DOCUMENT_OVERHEAD = 100
_MAX_PLACE = 2**62
_MAX_LEVEL = 1_000_000
_NAMING_CHARACTERS = 40
"""An error names a document that has no id by so much of its text."""
_CHUNK_POSITION = re.compile(r"0|[1-9][0-9]{0,17}")
_SCALARS = (str, int, float, bool, type(None))
_TOO_MUCH_METADATA = f"is over {MAX_METADATA_CHARACTERS:,} characters as JSON; put it in the text"

_to_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=as_json
).encode


def fresh_id() -> str:
    return os.urandom(16).hex()


def check_many(items: object) -> None:
    """Refuse what is not a collection of documents, though looping over it would give strings."""
    if isinstance(items, str | Document) or not isinstance(items, Iterable):
        raise InvalidInputError("add_many takes an iterable of documents; use add for a single one")
    if isinstance(items, Mapping):
        raise InvalidInputError(
            "add_many would index only the keys of a mapping; pass Document(text, id=key) for each item"
        )
    if hasattr(items, "columns"):
        raise InvalidInputError(
            "add_many takes documents, not a table; pass Document(text, id=...) for each row"
        )


def batches(items: Iterable[Document | str]) -> Iterator[Batch]:
    """Check documents, and group them. Those without an id get a fresh one."""
    batch, characters = Batch.empty(), 0
    for item in items:
        characters += append(batch, item) + _DOCUMENT_OVERHEAD
        if characters >= THRESHOLDS.batch_characters:
            yield batch
            batch, characters = Batch.empty(), 0
    if characters:
        yield batch


def check(document: Document) -> None:
    """Say what is wrong with a document, if anything."""
    append(Batch.empty(), document)


def append(batch: Batch, item: Document | str) -> int:
    """Put a sound document in a batch, and return its size in characters."""
    if not isinstance(item, Document):
        if not isinstance(item, str):
            raise InvalidInputError(f"expected a Document or a string, not {type(item).__name__}")
        item = Document(item)
    id, text, title, source, line, page = item.id, item.text, item.title, item.source, item.line, item.page
    if id is None:
        id = fresh_id()
    elif not (type(id) is str and 0 < len(id) <= MAX_ID_CHARACTERS and id.isprintable()):
        id = _checked_name("id", id)
    if not (type(text) is str and text.isascii() and len(text) <= MAX_DOCUMENT_CHARACTERS):
        _check_text("text", text, id)
    if title is not None:
        _check_text("title", title, id)
    if source is not None and not (
        type(source) is str and 0 < len(source) <= MAX_ID_CHARACTERS and source.isprintable()
    ):
        source = _checked_name("source", source)
    if not (line is None or (type(line) is int and 0 < line <= _MAX_PLACE)):
        line = whole_number("line", line, 1, _MAX_PLACE)
    if page is not None:
        page = whole_number("page", page, 1, _MAX_PLACE)
    overlap = _checked_overlap(item, id, source) if item.is_chunk else None
    encoded = (
        "" if item.metadata == {} else encode_metadata(item.metadata, item.id or text[:_NAMING_CHARACTERS])
    )
    packed = None if item.headings == () else _packed_headings(item, id)
    batch.ids.append(id)
    batch.texts.append(text)
    batch.titles.append(title)
    batch.sources.append(source)
    batch.lines.append(line)
    batch.pages.append(page)
    batch.metadata.append(encoded)
    batch.are_chunks.append(True if item.is_chunk else None)
    batch.names.append(None)
    batch.overlaps.append(overlap)
    batch.headings.append(packed)
    return len(text) + len(encoded) + (len(title) if title else 0) + (len(packed) if packed else 0)


def _packed_headings(document: Document, id: str) -> bytes | None:
    checked: list[Heading] = []
    try:
        if not isinstance(document.headings, list | tuple):
            raise InvalidInputError(f"they must be a list or tuple, not {type(document.headings).__name__}")
        for heading in document.headings:
            checked.append(_checked_heading(heading, checked[-1].start if checked else 0, len(document.text)))
    except InvalidInputError as error:
        raise InvalidInputError(
            f"the headings of {document.id or id!r:.200} are out of order or do not fit its text: {error}; "
            "correct them or leave them out"
        ) from None
    packed = headings.pack(checked) if checked else None
    if packed and len(packed) > MAX_DOCUMENT_CHARACTERS:
        raise InvalidInputError(
            f"the headings of {id!r} are over {MAX_DOCUMENT_CHARACTERS:,} bytes; split it"
        )
    return packed


def _checked_heading(heading: object, least: int, most: int) -> Heading:
    match heading:
        case [start, end, level, str(title)] if is_storable_text(title):
            whole_number("a title's length", len(title), 0, MAX_HEADING_CHARACTERS)
            start = whole_number("start", start, least, most)
            end = whole_number("end", end, start, most)
            return Heading(start, end, whole_number("level", level, 1, _MAX_LEVEL), title)
    raise InvalidInputError(f"{heading!r:.80} is not a Heading(start, end, level, title)")


def _checked_overlap(chunk: Document, id: str, source: str | None) -> int | None:
    """Check a chunk's id too."""
    whole, _, position = id.rpartition("#")
    if whole != source or not _CHUNK_POSITION.fullmatch(position):
        raise InvalidInputError(
            f"the chunk {id!r} is not named after its source, as source#n; set is_chunk=False"
        )
    return whole_number("overlap", chunk.overlap, 0, len(chunk.text)) or None


def encode_metadata(metadata: object, id: str | None = None) -> str:
    """Return metadata as JSON, or as "" if there is none. An error names the document `id`."""
    if metadata is None:
        return ""
    if type(metadata) is not dict:
        if not isinstance(metadata, Mapping):
            raise _bad_metadata(id, f"must be a JSON object (a dict), not {type(metadata).__name__}")
        metadata = dict(metadata)
    try:
        return _encoded(metadata) if metadata else ""
    except _MetadataError as error:
        raise _bad_metadata(id, _with_key(error, metadata)) from error


class _MetadataError(Exception):
    """Its message says what is wrong, but not where."""


def _encoded(metadata: dict[str, object]) -> str:
    try:
        _check_nesting(metadata, 1, [MAX_METADATA_CHARACTERS])
        encoded = _to_json(metadata)
    except TypeError as error:
        raise _MetadataError(f"cannot be stored: {error}; convert it first") from error
    except (ValueError, OverflowError) as error:
        raise _MetadataError("is not JSON: a number is NaN, infinite or too long; use None") from error
    if len(encoded) > MAX_METADATA_CHARACTERS:
        raise _MetadataError(_TOO_MUCH_METADATA)
    if not is_storable_text(encoded):
        raise _MetadataError("holds a lone surrogate, which is not Unicode text; remove it")
    return encoded


def _check_nesting(value: object, depth: int, budget: list[int]) -> None:
    """Refuse what JSON would alter in silence, or take for ever to write."""
    while not isinstance(value, dict | list | tuple):
        if isinstance(value, _SCALARS):
            return
        value = as_json(value)
    budget[0] -= len(value)
    if budget[0] < 0:
        raise _MetadataError(_TOO_MUCH_METADATA)
    if depth > MAX_METADATA_DEPTH:
        raise _MetadataError(f"is nested over {MAX_METADATA_DEPTH} deep; flatten it")
    for key in value if isinstance(value, dict) else ():
        if not isinstance(key, str):
            raise TypeError(f"the key {key!r:.80} is not a string")
    for item in value.values() if isinstance(value, dict) else value:
        if type(item) not in _SCALARS:
            _check_nesting(item, depth + 1, budget)


def _with_key(error: _MetadataError, metadata: dict[str, object]) -> str:
    """Return an error's message, with the first key that is at fault by itself, if one is."""
    for key, value in metadata.items():
        try:
            _encoded({key: value})
        except _MetadataError as own:
            return f"at {key!r:.80} {own}"
    return str(error)


def _bad_metadata(id: str | None, fault: str) -> InvalidInputError:
    return InvalidInputError(f"metadata {fault}" if id is None else f"the metadata of {id!r:.200} {fault}")


def _checked_name(role: str, name: object) -> str:
    if not isinstance(name := as_id(name), str):
        raise InvalidInputError(
            f"the {role} must be a string, a whole number or a UUID, not {type(name).__name__}"
        )
    if not 0 < len(name) <= MAX_ID_CHARACTERS:
        raise InvalidInputError(
            f"the {role} must have 1 to {MAX_ID_CHARACTERS:,} characters, not {len(name):,}"
        )
    if not is_storable_name(name):
        raise InvalidInputError(f"the {role} {name!r} holds NUL or a lone surrogate; remove it")
    return str.__str__(name)  # The value of an enum's member, which `str()` does not give.


def _check_text(role: str, text: object, id: str) -> None:
    if not isinstance(text, str):
        raise InvalidInputError(f"the {role} of {id!r} must be a string, not {type(text).__name__}")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InvalidInputError(
            f"the {role} of {id!r} is over {MAX_DOCUMENT_CHARACTERS:,} characters; split it"
        )
    if not is_storable_text(text):
        raise InvalidInputError(
            f"the {role} of {id!r} holds a lone surrogate, which is not Unicode text; remove it"
        )


def collection_name(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(rf"\w[\w-]{{0,{MAX_COLLECTION_CHARACTERS - 1}}}", name)):
        raise InvalidInputError(
            f"the collection name {name!r:.80} is not a plain word; "
            f"use up to {MAX_COLLECTION_CHARACTERS} letters, digits, underscores and hyphens"
        )
    return str.__str__(name)


def ids(given: object) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InvalidInputError("ids takes several ids; pass a list such as [id]")
    return list(map(as_id, given))
