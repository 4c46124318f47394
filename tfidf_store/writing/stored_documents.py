"""Reads all of a collection's documents in batches for the tokenizer, and trusts no stored value."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.sql import Row, Sql
from tfidf_store.models import Progress
from tfidf_store.tables import documents, scans
from tfidf_store.tables.documents import Batch


class Stored(NamedTuple):
    """Some documents as the table holds them."""

    numbers: list[int]
    rows: list[Row]

    def words(self, analyzer: Analyzer) -> tuple[Batch, list[bytes]]:
        """Return what is tokenized: a batch of titles, names, headings and searched metadata, and the texts.

        What is left of a damaged document is indexed. It no longer fits its checksum, so `check` names it.
        """
        _, _, _, _, titles, metadata, texts, _, _, names, *_, headings = zip(*self.rows, strict=True)
        batch = Batch.empty()._replace(
            titles=list(map(_decoded, titles)),
            names=list(map(_decoded, names)),
            headings=list(headings),
            metadata=_objects(list(map(_decoded, metadata))) if analyzer.fields else [],
        )
        return batch, [text if text and text.isascii() else _decoded(text).encode() for text in texts]


def stored_batches(sql: Sql, progress: Progress | None) -> Iterator[Stored]:
    """Yield all documents, oldest first."""
    done, total = 0, documents.count(sql)
    for numbers, rows in scans.batches(sql):
        yield Stored(numbers, rows)
        done += len(numbers)
        if progress:
            progress(done, total)


def ids_of(rows: Iterable[Row]) -> list[str]:
    return [_decoded(row[0]) for row in rows]


def _decoded(value: bytes | None) -> str:
    return value.decode(errors="replace") if value else ""


def _objects(metadata: list[str]) -> list[str]:
    """Return the metadata, with "" for any that is not a JSON object."""
    objects = {each: each for each in set(metadata) if each and _is_object(each)}
    return [objects.get(each, "") for each in metadata]


def _is_object(encoded: str) -> bool:
    try:
        return type(json.loads(encoded)) is dict
    except (ValueError, RecursionError):
        return False
