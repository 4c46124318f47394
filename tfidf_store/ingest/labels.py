"""Carrying the metadata keys that were set or removed by hand over to a file's new documents."""

import json
from dataclasses import replace

from tfidf_store import validation
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Document

Labels = frozenset[tuple[str, str | None]]
"""Keys, each with its value as JSON, or with None if it was removed."""


def carried(
    old: list[Document], set_keys: list[list[str] | None], new: list[Document]
) -> tuple[list[Document], list[list[str]]]:
    """Return the new documents with the old ones' labels, and the keys of each one's labels.

    A label that all the old documents have is the file's. Any other stays with its chunk's text.
    Raise if there is no telling where one belongs.
    """
    labels = [_labels(each, keys or []) for each, keys in zip(old, set_keys, strict=True)]
    shared = frozenset.intersection(*labels)
    in_use = {key for each in old for key in each.metadata}  # Removing any other sets no chunk apart.
    labels = [shared | {label for label in own if label[0] in in_use} for own in labels]
    before, after = _places(old), _places(new)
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
                "differently; set or unset that key on the whole file, or remove the file's documents"
            )
    return list(map(_labelled, new, given)), [sorted(dict(own)) for own in given]


def _places(parts: list[Document]) -> dict[str, list[int]]:
    """Return where in the list each text stands."""
    places: dict[str, list[int]] = {}
    for place, each in enumerate(parts):
        places.setdefault(each.text.strip(), []).append(place)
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
