"""Finds the documents whose searchable fields change with their metadata, and reads them to be added again.

A new index entry needs a new number, since numbers ascend with doc ids. Such a document keeps its original
number beside the new one, and so stays with the file or import that owns the range.
"""

import json
from collections.abc import Iterable, Iterator

from tfidf_store import validation
from tfidf_store.analysis.tokenizer import field_text
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.models import Document
from tfidf_store.tables import documents
from tfidf_store.tables.documents import Batch


def with_new_words(sql: Sql, fields: Iterable[str], encoded: dict[int, str]) -> dict[int, str]:
    """Return those of the documents, each with its new metadata, in which a searchable field differs."""
    try:
        stored = documents.field_values(sql, "metadata", list(encoded))
    except CorruptStoreError:  # Nobody knows which words damaged metadata had.
        return encoded
    changed = {}
    for number, old in zip(encoded, stored, strict=True):
        new = json.loads(encoded[number] or "{}")
        if any(field_text(old or {}, key) != field_text(new, key) for key in fields):
            changed[number] = encoded[number]
    return changed


def relabelled(sql: Sql, encoded: dict[int, str]) -> Iterator[tuple[Batch, list[int]]]:
    """Yield the documents with their new metadata, a batch at a time, and their present numbers."""

    def read(number: int) -> Document:
        [row] = documents.rows(sql, [number])
        return documents.as_document(row, metadata=json.loads(encoded[number] or "{}"))

    left = list(encoded)
    for batch in validation.batches(map(read, encoded)):
        numbers, left = left[: len(batch.ids)], left[len(batch.ids) :]
        names = documents.field_values(sql, "name", numbers)
        yield batch._replace(names=names), numbers
