"""Reads all of a collection's documents in batches, without the index, and trusts no stored value."""

import json
from collections.abc import Iterator
from operator import lt
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.sql import Sql
from tfidf_store.index.damage import BeyondRepairError
from tfidf_store.models import Progress
from tfidf_store.tables import documents, scans
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.format import first_number
from tfidf_store.tables.scans import Columns, Outline
from tfidf_store.thresholds import THRESHOLDS

_DOCUMENT_OVERHEAD_BYTES = 100
_FIRST_DOC_COUNT = 500
_DISORDER = "the table of documents is in disorder"


class Stored(NamedTuple):
    """Some documents as the table holds them."""

    numbers: list[int]
    columns: Columns

    def ids(self) -> list[str]:
        return self._strings("id")

    def words(self, analyzer: Analyzer) -> tuple[Batch, list[bytes]]:
        """Return what is tokenized: a batch with only titles, names and searched metadata, and the texts."""
        metadata = _objects(self._strings("json")) if analyzer.fields else []
        batch = Batch.empty()._replace(
            titles=[*self._strings("title")], names=[*self._strings("name")], metadata=metadata
        )
        # What is left of a changed text is indexed. It no longer fits its checksum, so `check` names it.
        texts = self.columns.values["text"].values()
        return batch, [text if text.isascii() else text.decode(errors="replace").encode() for text in texts]

    def _strings(self, name: str) -> list[str]:
        if name not in self.columns.values:
            return [""] * len(self.numbers)
        return [value.decode(errors="replace") for value in self.columns.values[name].values()]


def stored_batches(sql: Sql, progress: Progress | None) -> Iterator[Stored]:
    """Yield all documents, oldest first."""
    done, total = 0, documents.count(sql)
    for outline in _outlines(sql):
        columns = scans.columns_of(sql, outline)
        stored = Stored(columns.numbers.tolist(), columns)
        is_in_order = all(map(lt, [outline.low - 1, *stored.numbers], [*stored.numbers, outline.high + 1]))
        if not is_in_order or len(stored.numbers) != outline.doc_count or "text" not in outline.sizes:
            raise BeyondRepairError(_DISORDER)
        if columns.unreadable is not None:
            id = documents.field_values(sql, "id", [stored.numbers[columns.unreadable]])[0]
            raise BeyondRepairError(f"document {id!r:.200} cannot be read", "replace or remove that document")
        yield stored
        done += outline.doc_count
        if progress:
            progress(done, total)


def _outlines(sql: Sql) -> Iterator[Outline]:
    """Cut the documents into batches. The sizes of the last ones tell how many to try next."""
    after, doc_count = first_number(sql.collection), _FIRST_DOC_COUNT
    while (outline := scans.outline_after(sql, after, doc_count)).doc_count:
        if outline.high <= after:
            raise BeyondRepairError(_DISORDER)
        size = sum(outline.sizes.values()) + _DOCUMENT_OVERHEAD_BYTES * outline.doc_count
        fitting = outline.doc_count * THRESHOLDS.batch_characters // size
        doc_count = max(min(fitting, 2 * doc_count), 1)  # A wild guess would read far ahead for nothing.
        if size <= 2 * THRESHOLDS.batch_characters or outline.doc_count == 1:
            yield outline
            after = outline.high


def _objects(metadata: list[str]) -> list[str]:
    """Return the metadata, with "" for any that is not a JSON object."""
    objects = {each: each for each in set(metadata) if each and _is_object(each)}
    return [objects.get(each, "") for each in metadata]


def _is_object(encoded: str) -> bool:
    try:
        return type(json.loads(encoded)) is dict
    except (ValueError, RecursionError):
        return False
