"""What the MCP server's tools return. However large the documents are, an answer stays small."""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeVar

from tfidf_store import Document, Hit, Page, Passage, Store

MAX_ANSWER_CHARACTERS = 30_000
MAX_TEXT_CHARACTERS = 20_000
MAX_FIELD_CHARACTERS = 1_000
_FACET_CHARACTERS = 8_000
_LIST_CHARACTERS = 4_000
_KEYS_WITH_VALUES = 10
_VALUES_PER_KEY = 5

Answer = dict[str, Any]
Item = TypeVar("Item")


def page(found: Page, offset: int, limit: int, unknown_keys: list[str], passages: int) -> Answer:
    answer: Answer = {"total": found.total, **about_keys(unknown_keys)}
    if found.suggestion:
        answer["did_you_mean"] = shortened(found.suggestion)
    if found.facets:
        room = _FACET_CHARACTERS // len(found.facets)
        answer["facets"] = {key: _counted(counts, room) for key, counts in found.facets.items()}
    answer = with_hits(answer, found.hits, passages)
    shown = len(answer["hits"])
    if (shown < len(found.hits) or shown == limit) and offset + shown < found.total:
        answer["next_offset"] = offset + shown
    return answer


def about_keys(unknown: list[str]) -> Answer:
    return {"keys_that_no_document_has": _first(unknown, MAX_FIELD_CHARACTERS)} if unknown else {}


def with_hits(answer: Answer, hits: list[Hit], passages: int = 1) -> Answer:
    """Add as many hits as fit. The first always comes, so that paging moves on."""
    listed = [_described(hit) | _matches(hit, passages) for hit in hits]
    room = MAX_ANSWER_CHARACTERS - _size(answer) - MAX_FIELD_CHARACTERS
    return answer | {"hits": _first(listed, room) or listed[:1]}


def part(document: Document, start: int) -> Answer:
    answer = _described(document)
    text = document.text[start : start + MAX_TEXT_CHARACTERS]
    while len(text) > MAX_FIELD_CHARACTERS and _size(answer) + _size(text) > MAX_ANSWER_CHARACTERS:
        text = text[: len(text) // 2]  # JSON spells a control character with six.
    end = start + len(text)
    return answer | {"text": text, "next_start": end if end < len(document.text) else None}


def contents(store: Store, collections: list[str]) -> Answer:
    stats, keys = store.stats(), store.metadata_keys()
    entries: list[Answer] = [{"key": key, "documents": count} for key, count in islice(keys.items(), 200)]
    for entry in entries[:_KEYS_WITH_VALUES]:
        if not entry["key"].startswith("$"):
            counts = store.facets(entry["key"], limit=_VALUES_PER_KEY)
            entry["commonest"] = _counted(counts, MAX_FIELD_CHARACTERS)
    examples = [{"id": hit.id, "title": shortened(hit.title)} for hit in store.search(None, limit=5)]
    return {
        "documents": stats.documents,
        "ranking": stats.ranking,
        "model": shortened(stats.model and PurePath(stats.model).name),  # A folder's path stays private.
        "language": stats.analyzer.language,
        "searchable_fields": _first(["title", "text", *(stats.analyzer.fields or ())], MAX_FIELD_CHARACTERS),
        "metadata_keys": _first(entries, MAX_ANSWER_CHARACTERS // 2),
        "first_documents": _first(examples, _LIST_CHARACTERS),
        "collections": _first(collections, _LIST_CHARACTERS),
    }


def shortened(text: str | None) -> str | None:
    return f"{text[:MAX_FIELD_CHARACTERS]}…" if text and len(text) > MAX_FIELD_CHARACTERS else text


def _matches(hit: Hit, passages: int) -> Answer:
    best, *others = map(_passage, hit.passages(passages))
    more = {"more_passages": _first(others, MAX_ANSWER_CHARACTERS // 3)} if others else {}
    return {"score": hit.score, **best, **more}


def _passage(passage: Passage) -> Answer:
    return {
        "snippet": shortened(passage.snippet),
        "heading": passage.heading,
        "line": passage.line,
        "page": passage.page,
        "first_match": passage.highlights[0][0] if passage.highlights else 0,
    }


def _described(document: Document | Hit) -> Answer:
    return {
        "id": document.id,
        "title": shortened(document.title),
        "source": shortened(document.source),
        "metadata": _fitting(document.metadata),
        "characters": len(document.text),
    }


def _fitting(metadata: dict[str, Any]) -> Answer:
    """Return the entries that fit, and under `$omitted` how many did not."""
    kept, room = {}, MAX_FIELD_CHARACTERS
    for key, value in metadata.items():
        if (size := len(_as_json({key: value}))) <= room:
            kept[key] = value
            room -= size
    return kept if len(kept) == len(metadata) else kept | {"$omitted": len(metadata) - len(kept)}


def _counted(counts: dict[Any, int], room: int) -> list[Answer]:
    """A value keeps its type, which it would lose as a key of a JSON object."""
    return _first(({"value": value, "count": count} for value, count in counts.items()), room)


def _first(items: Iterable[Item], room: int) -> list[Item]:
    """Return the items before the first that does not fit."""
    kept = []
    for item in items:
        room -= _size(item)
        if room < 0:
            break
        kept.append(item)
    return kept


def _size(value: object) -> int:
    """Return at least the characters that a value takes in an answer, however deep it stands there."""
    return len(_as_json([[[value]]]))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)  # As the SDK writes it.
