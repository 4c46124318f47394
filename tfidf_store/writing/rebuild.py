"""Builds the whole index again from the stored documents."""

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.index.damage import BeyondRepairError
from tfidf_store.index.settings import read_settings
from tfidf_store.models import Progress
from tfidf_store.rankings import Ranking
from tfidf_store.tables import catalog, documents
from tfidf_store.writing.stored_documents import stored_batches
from tfidf_store.writing.writer import WriterState, start_index, writing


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
            for stored in stored_batches(sql, progress):
                writer.flush().add(stored.numbers, *stored.words(analyzer))
    except BaseException as error:
        state.reader.use_tokenizer(old_tokenizer)
        if type(error) is CorruptStoreError:
            raise BeyondRepairError(error.cause) from error
        raise


def _refuse_reading() -> None:
    raise InvalidInputError(
        "cannot use the index from inside reindex, which is building it; wait for its end"
    )
