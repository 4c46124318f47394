"""Changing the metadata of the documents that an id stands for."""

import json
from collections.abc import Iterable
from typing import Any

from tfidf_store.collection import Collection
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, DocumentNotFoundError, InvalidInputError
from tfidf_store.models import Metadata
from tfidf_store.tables import documents, ownership
from tfidf_store.validation import encode_metadata

_DOCUMENTS_PER_STEP = 200


def set_metadata(collection: Collection, id: str, metadata: Metadata | None) -> None:
    _change(collection, id, metadata, None)


def update_metadata(
    collection: Collection, id: str, metadata: Metadata | None, remove: Iterable[str]
) -> None:
    _change(collection, id, metadata, _checked_keys(remove))


def _change(collection: Collection, id: str, metadata: Metadata | None, remove: set[str] | None) -> None:
    """Remove some keys, or all if `remove` is None, and then set those of `metadata`."""
    given = json.loads(encode_metadata(metadata, id) or "{}")
    with collection.write() as writer:
        sql = writer.sql
        named = ownership.named(sql, [id])
        if not named:
            raise DocumentNotFoundError(id)
        for start in range(0, len(named), _DOCUMENTS_PER_STEP):
            numbers = named[start : start + _DOCUMENTS_PER_STEP]
            encoded, set_keys = {}, {}
            earlier = documents.field_values(sql, "set_keys", numbers)
            for number, old, keys in zip(numbers, _stored(sql, numbers, remove), earlier, strict=True):
                unwanted = old.keys() if remove is None else remove
                kept = {key: value for key, value in old.items() if key not in unwanted}
                encoded[number] = encode_metadata(kept | given, id)
                set_keys[number] = {*(keys or ()), *unwanted, *given}
            documents.save_set_keys(sql, set_keys.items())
            writer.set_metadata(encoded)


def _stored(sql: Sql, numbers: list[int], remove: set[str] | None) -> list[dict[str, Any]]:
    """To replace all of a document's metadata must work even if that is damaged."""
    try:
        return [dict(each or {}) for each in documents.field_values(sql, "metadata", numbers)]
    except (ValueError, TypeError, CorruptStoreError):
        if remove is not None:
            raise
        return [{}] * len(numbers)


def _checked_keys(keys: object) -> set[str]:
    listed: list[Any] = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
    if not all(isinstance(key, str) for key in listed):
        raise InvalidInputError(f"remove takes metadata keys, such as ['draft'], not {keys!r:.80}")
    return set(listed)
