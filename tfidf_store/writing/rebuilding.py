"""Builds the whole index again from the stored documents."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database import reentry
from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.index.damage import BeyondRepairError
from tfidf_store.index.settings import read_settings
from tfidf_store.models import Progress
from tfidf_store.scoring.rankings import Ranking
from tfidf_store.tables import catalog, documents
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.format import first_number
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.writing.writer import WriterState, start_index, writing

_DOCUMENT_OVERHEAD_BYTES = 100
_TEXT: set[type] = {str, type(None)}
_NUMBER: set[type] = {int, type(None)}
_COLUMN_TYPES: list[set[type]] = [
    {str},
    {bytes},
    _TEXT,
    _TEXT,
    _NUMBER,
    _NUMBER,
    _TEXT,
    _NUMBER,
    _TEXT,
    _NUMBER,
]


class Stored(NamedTuple):
    """Some documents as the table holds them. The batch lacks texts, and metadata unless it is searched."""

    numbers: list[int]
    checksums: list[int]
    batch: Batch
    utf8: list[bytes]


def rebuild(
    sql: Sql,
    state: WriterState,
    analyzer: Analyzer | None,
    ranking: Ranking | None,
    progress: Progress | None,
) -> None:
    """Nothing of the old index is read, so this also repairs it."""
    try:
        analyzer = analyzer or read_settings(sql, state.reader.tokenizer).analyzer
        ranking = ranking or read_settings(sql).ranking
    except CorruptStoreError as error:
        raise BeyondRepairError(error.cause, "give reindex both an analyzer and a ranking") from error
    old_tokenizer = state.reader.tokenizer
    try:
        state.reader.use_tokenizer(analyzer.tokenizer)
        documents.rebuild_sql_indexes(sql)
        catalog.restore_views(sql)
        start_index(sql, state.name, analyzer, ranking)
        with writing(sql, state) as writer:
            reentry.under_way[sql.driver] = sql.collection, _refuse_reading
            for stored in stored_batches(sql, analyzer, progress):
                writer.flush().add(stored.numbers, stored.batch, stored.utf8)
    except BaseException as error:
        state.reader.use_tokenizer(old_tokenizer)
        if type(error) is CorruptStoreError:
            raise BeyondRepairError(error.cause) from error
        raise


def stored_batches(sql: Sql, analyzer: Analyzer, progress: Progress | None) -> Iterator[Stored]:
    """Yield all documents, oldest first, without the help of the index."""
    done, total, after = 0, documents.count(sql), first_number(sql.collection)
    while sized := documents.sizes_after(sql, after):
        numbers, sizes = zip(*sized, strict=True)
        if None in sizes or any(earlier >= later for earlier, later in pairwise([after, *numbers])):
            raise BeyondRepairError("the table of documents is in disorder")
        size = 0
        for number, own in sized:
            size += own + _DOCUMENT_OVERHEAD_BYTES
            if size >= THRESHOLDS.batch_characters or number == numbers[-1]:
                rows = documents.stored_between(sql, after + 1, number)
                yield _sound(rows, bool(analyzer.fields))
                done, after, size = done + len(rows), number, 0
                if progress:
                    progress(done, total)


def _refuse_reading() -> None:
    raise InvalidInputError(
        "cannot use the index from inside reindex, which is building it; wait for its end"
    )


def _sound(rows: list[Row], needs_metadata: bool) -> Stored:
    if not rows:
        raise BeyondRepairError("the table of documents is in disorder")
    numbers, checksums, *columns = map(list, zip(*rows, strict=True))
    if not _are_readable(columns):
        id = next(row[2] for row in rows if not _are_readable([[value] for value in row[2:]]))
        raise BeyondRepairError(f"document {id!r:.200} cannot be read", "replace or remove that document")
    ids, utf8, titles, sources, lines, pages, metadata, *others = columns
    # What is left of a changed text is indexed. It no longer fits its checksum, so `check` names it.
    utf8 = [text if text.isascii() else text.decode(errors="replace").encode() for text in utf8]
    objects = {each: each for each in set(metadata if needs_metadata else ()) if each and _is_object(each)}
    batch = Batch(
        ids, [], titles, sources, lines, pages, [objects.get(each, "") for each in metadata], *others
    )
    return Stored(numbers, checksums, batch, utf8)


def _are_readable(columns: list[list[Any]]) -> bool:
    return all(set(map(type, column)) <= kinds for column, kinds in zip(columns, _COLUMN_TYPES, strict=True))


def _is_object(encoded: str) -> bool:
    try:
        return type(json.loads(encoded)) is dict
    except (ValueError, RecursionError):
        return False
