"""Finds the documents whose searchable fields change with their metadata, and reads them to be added again.

A new index entry needs a new number, since numbers ascend with doc ids. Such a document keeps its original
number beside the new one, and so stays with the file or import that owns the range.
"""

import json
from collections.abc import Iterable, Iterator

from tfidf_store import validation
from tfidf_store.analysis.tokenizer import field_text
from tfidf_store.database.sql import Sql
from tfidf_store.models import Document
from tfidf_store.tables import documents
from tfidf_store.tables.documents import Batch


def with_new_words(sql: Sql, fields: Iterable[str], encoded: dict[int, str]) -> dict[int, str]:
    """Return those of the documents, each with its new metadata, in which a searchable field differs."""
    changed = {}
    for number, old in zip(encoded, documents.field_values(sql, "metadata", list(encoded)), strict=True):
        new = json.loads(encoded[number] or "{}")
        if any(field_text(old or {}, key) != field_text(new, key) for key in fields):
            changed[number] = encoded[number]
    return changed


def relabelled(sql: Sql, encoded: dict[int, str]) -> Iterator[tuple[Batch, list[int]]]:
    """Yield the documents with their new metadata, a batch at a time, and their present numbers."""

    def read(number: int) -> Document:
        [document] = map(documents.as_document, documents.rows(sql, [number]))
        document.metadata = json.loads(encoded[number] or "{}")
        return document

    left = list(encoded)
    for batch in validation.batches(map(read, encoded)):
        numbers, left = left[: len(batch.ids)], left[len(batch.ids) :]
        names = documents.field_values(sql, "name", numbers)
        yield batch._replace(names=names), numbers
