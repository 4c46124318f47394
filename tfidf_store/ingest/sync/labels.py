"""Carrying the metadata keys that were set or removed by hand over to a file's new documents.

While a file has no documents, its labels are kept as JSON in its own row.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tfidf_store import validation
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Document
from tfidf_store.tables import documents

Labels = frozenset[tuple[str, str | None]]
"""Keys, each with its value as JSON, or with None if it was removed."""


class Part(NamedTuple):
    """One of a file's documents."""

    id: str
    digest: str
    labels: Labels


def of_documents(sql: Sql, owned: dict[str, set[int]]) -> dict[str, str]:
    """Return the labels of each file that has any, given each one's documents."""
    numbers = [number for own in owned.values() for number in own]
    set_keys = dict(zip(numbers, documents.field_values(sql, "set_keys", numbers), strict=True))
    found = {}
    for id, own in owned.items():
        if any(map(set_keys.get, own)):
            originals = documents.field_values(sql, "original", listed := list(own))
            listed = [number for _, number in sorted(zip(originals, listed, strict=True))]
            rows = documents.rows(sql, listed)
            stored = [documents.as_document(row, documents.remains_of_text(row)) for row in rows]
            found[id] = _to_json(_parts(stored, [set_keys[number] or [] for number in listed]))
    return found


def combined(older: str | None, newer: str | None) -> str | None:
    """Return the newer labels, and those of the older ones that were the whole file's and have other keys."""
    if not (older and newer):
        return older or newer
    below = dict(_shared(_from_json(older)))
    return _to_json(
        part._replace(labels=frozenset((below | dict(part.labels)).items())) for part in _from_json(newer)
    )


def carried(saved: str, new: list[Document]) -> tuple[list[Document], list[list[str]]]:
    """Return the new documents with the old ones' labels, and the keys of each one's labels.

    A label that all the old documents have is the file's. Any other stays with its chunk's text.
    Raise if there is no telling where one belongs.
    """
    old = _from_json(saved)
    labels, shared = [part.labels for part in old], _shared(old)
    before, after = _places(part.digest for part in old), _places(map(_digest, new))
    given = [shared] * len(new)
    for text, places in before.items():
        own, now = [labels[place] for place in places], after.get(text, [])
        if now and len(set(own)) == 1:
            own = own[:1] * len(now)
        if len(own) == len(now):  # Chunks with the same text are told apart by their order.
            for place, each in zip(now, own, strict=True):
                given[place] = each
        elif lost := [place for place in places if labels[place] != shared]:
            key, _ = min(labels[lost[0]] - shared)
            raise InvalidInputError(
                f"{key!r:.80} was set on {old[lost[0]].id} alone, whose text has changed or is cut "
                "differently; set or unset that key on the whole file, or remove the file from the store"
            )
    return list(map(_labelled, new, given)), [sorted(dict(own)) for own in given]


def _parts(stored: list[Document], set_keys: list[list[str]]) -> list[Part]:
    labels = list(map(_labels, stored, set_keys))
    shared = frozenset.intersection(*labels)
    in_use = {key for each in stored for key in each.metadata}  # Removing any other sets no chunk apart.
    labels = [shared | {label for label in own if label[0] in in_use} for own in labels]
    if set(labels) == {shared}:
        return [Part("", "", shared)]
    return [Part(each.id or "", _digest(each), own) for each, own in zip(stored, labels, strict=True)]


def _to_json(parts: Iterable[Part]) -> str:
    return json.dumps([(id, digest, sorted(labels)) for id, digest, labels in parts])


def _from_json(saved: str) -> list[Part]:
    return [Part(id, digest, frozenset(map(tuple, labels))) for id, digest, labels in json.loads(saved)]


def _shared(parts: list[Part]) -> Labels:
    return frozenset.intersection(*(part.labels for part in parts))


def _digest(document: Document) -> str:
    return hashlib.blake2b(document.text.strip().encode(), digest_size=12).hexdigest()


def _places(digests: Iterable[str]) -> dict[str, list[int]]:
    """Return where in the list each text stands."""
    places: dict[str, list[int]] = {}
    for place, digest in enumerate(digests):
        places.setdefault(digest, []).append(place)
    return places


def _labels(document: Document, keys: list[str]) -> Labels:
    metadata = document.metadata
    return frozenset((key, json.dumps(metadata[key]) if key in metadata else None) for key in keys)


def _labelled(document: Document, labels: Labels) -> Document:
    values = dict(sorted(labels))
    metadata = {key: value for key, value in document.metadata.items() if key not in values}
    metadata |= {key: json.loads(value) for key, value in values.items() if value is not None}
    validation.encode_metadata(metadata, document.id)  # Together they may be too large.
    return replace(document, metadata=metadata)
