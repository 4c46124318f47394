"""Builds the whole index again from the stored documents."""

from collections.abc import Iterator
from itertools import pairwise

from tfidf_store import validation
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.arrays import bounds_of, slices_of_about
from tfidf_store.database import reentry
from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.index.damage import BeyondRepairError
from tfidf_store.index.settings import read_settings
from tfidf_store.index.writer import start_index, writing
from tfidf_store.models import Progress
from tfidf_store.scoring.rankings import Ranking
from tfidf_store.tables import documents, opening
from tfidf_store.tables.documents import Batch

_BATCH_BYTES = 3_000_000


def rebuild(sql: Sql, analyzer: Analyzer | None, ranking: Ranking | None, progress: Progress | None) -> None:
    """Nothing of the old index is read, so this also repairs it."""
    try:
        analyzer, ranking = analyzer or read_settings(sql).analyzer, ranking or read_settings(sql).ranking
    except CorruptStoreError as error:
        raise BeyondRepairError(error.cause, "give reindex both an analyzer and a ranking") from error
    try:
        documents.rebuild_sql_indexes(sql)
        opening.restore_views(sql)
        start_index(sql, analyzer, ranking)
        with writing(sql) as writer:
            reentry.under_way[sql.driver] = _refuse_reading
            for numbers, batch in stored_batches(sql, progress):
                writer.settlement().add(numbers, batch)
    except BeyondRepairError:
        raise
    except CorruptStoreError as error:
        raise BeyondRepairError(error.cause) from error


def _refuse_reading() -> None:
    raise InvalidInputError(
        "cannot use the index from inside reindex, which is building it; wait for its end"
    )


def stored_batches(sql: Sql, progress: Progress | None) -> Iterator[tuple[list[int], Batch]]:
    """Yield all documents with their numbers, oldest first, without the help of the index."""
    done, total, after = 0, documents.count(sql), 0
    while sized := documents.sizes_after(sql, after):
        numbers, sizes = map(list, zip(*sized, strict=True))
        if None in sizes or any(earlier >= later for earlier, later in pairwise([after, *numbers])):
            raise BeyondRepairError("the table of documents is in disorder")
        for part in slices_of_about(bounds_of(sizes), _BATCH_BYTES):
            yield numbers[part], _sound_batch(documents.rows(sql, numbers[part]))
            done += part.stop - part.start
            if progress:
                progress(done, total)
        after = numbers[-1]


def _sound_batch(rows: list[Row]) -> Batch:
    batch = Batch.empty()
    for row in rows:
        try:
            validation.append(batch, documents.as_document(row))
        except (CorruptStoreError, InvalidInputError) as error:
            cause = f"document {row[0]!r:.200} cannot be read"
            raise BeyondRepairError(cause, "replace or remove that document") from error
    return batch
