"""Changing the metadata of the documents that an id stands for."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.database.sql import Sql
from tfidf_store.errors import DocumentNotFoundError, InvalidInputError
from tfidf_store.models import Metadata
from tfidf_store.tables import documents, origins, ownership
from tfidf_store.validation import encode_metadata
from tfidf_store.writing.writer import WriterState, writing

_DOCUMENTS_PER_STEP = 200

NewMetadata = Callable[[Sql, list[int]], list[str]]
"""Gives the JSON that each of some documents is to have."""


def set_metadata(database: ScopedDatabase, state: WriterState, id: str, metadata: Metadata | None) -> None:
    encoded = encode_metadata(metadata, id)
    _replace(database, state, id, lambda _, numbers: [encoded] * len(numbers))


def update_metadata(
    database: ScopedDatabase, state: WriterState, id: str, metadata: Metadata | None, remove: Iterable[str]
) -> None:
    given, unwanted = json.loads(encode_metadata(metadata, id) or "{}"), _checked_keys(remove)

    def merged(sql: Sql, numbers: list[int]) -> list[str]:
        kept = (
            {key: value for key, value in (old or {}).items() if key not in unwanted}
            for old in documents.field_values(sql, "metadata", numbers)
        )
        return [encode_metadata(each | given, id) for each in kept]

    _replace(database, state, id, merged)


def _replace(database: ScopedDatabase, state: WriterState, id: str, new_metadata: NewMetadata) -> None:
    with database.writing() as sql, writing(sql, state) as writer:
        named = ownership.named(sql, [id])
        if not named:
            raise DocumentNotFoundError(id)
        for start in range(0, len(named), _DOCUMENTS_PER_STEP):
            numbers = named[start : start + _DOCUMENTS_PER_STEP]
            for number, source in zip(numbers, documents.field_values(sql, "source", numbers), strict=True):
                origins.note_set_metadata(sql, number, source)
            writer.set_metadata(dict(zip(numbers, new_metadata(sql, numbers), strict=True)))


def _checked_keys(keys: object) -> set[str]:
    listed: list[Any] = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
    if not all(isinstance(key, str) for key in listed):
        raise InvalidInputError(f"remove takes metadata keys, such as ['draft'], not {keys!r:.80}")
    return set(listed)
