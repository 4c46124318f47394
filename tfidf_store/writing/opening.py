"""Finding a store in a database: creating it, bringing it up to date, or saying why it cannot be used."""

from contextlib import suppress

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError, NotAStoreError, ReadOnlyError, StoreVersionError
from tfidf_store.index.settings import Settings, read_settings
from tfidf_store.models import Progress
from tfidf_store.scoring.rankings import DEFAULT_RANKING, Ranking
from tfidf_store.tables import catalog
from tfidf_store.tables.format import REVISION
from tfidf_store.tables.revisions import revision, table_names
from tfidf_store.writing.writer import WriterState, start_index


def open_or_create(
    database: Database,
    state: WriterState,
    analyzer: Analyzer | None,
    ranking: Ranking | None,
    progress: Progress | None,
) -> None:
    """Make sure that the database holds a store that this release can use, with any settings given."""
    found = _find_store(database)
    if found is None:
        database.prepare_new()
        with database.writing(is_setup=True) as sql:
            if revision(sql) is None:  # Another process may have been quicker.
                catalog.create_tables(sql)
                start_index(sql, analyzer or Analyzer(), ranking or DEFAULT_RANKING)
    elif found != REVISION:
        from tfidf_store.tables.migrate import upgrade

        upgrade(database, found, lambda sql: _rebuild(sql, state, progress))

    with database.reading() as sql:
        settings = _settings_if_sound(sql)
    if settings is None:  # The store must still open, for reindex to repair it.
        return
    settings.require(analyzer, ranking)
    if settings.is_outdated and (state.reader.tokenizer or not settings.analyzer.tokenizer_name):
        try:
            with database.writing(is_setup=True) as sql:
                if read_settings(sql).is_outdated:
                    _rebuild(sql, state, progress)
        except ReadOnlyError as error:
            raise StoreVersionError(
                "the index was built with older rules for words; open it once with write access"
            ) from error


def _find_store(database: Database) -> str | None:
    """Return the store's format, or None if one may be created."""
    name = database.file or "the database"
    with database.reading() as sql:
        found = revision(sql)
        is_foreign = found is None and not database.is_borrowed and bool(table_names(sql))
        [(encoding,)] = sql.run("PRAGMA encoding")
    if is_foreign:
        raise NotAStoreError(
            f"{name} is a SQLite database but not a store; check the path, "
            "or pass a connection to Store() to make one inside it"
        )
    if encoding != "UTF-8":
        raise NotAStoreError(f"{name} is encoded in {encoding}; a store needs a UTF-8 database")
    if found is None and database.readonly:
        raise NotAStoreError(f"{name} holds no store; check the path, or add a document to make one")
    return found


def _settings_if_sound(sql: Sql) -> Settings | None:
    with suppress(CorruptStoreError):
        return read_settings(sql)
    return None


def _rebuild(sql: Sql, state: WriterState, progress: Progress | None) -> None:
    from tfidf_store.writing.rebuilding import rebuild

    rebuild(sql, state, None, None, progress)
