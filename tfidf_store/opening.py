"""Finds, creates or upgrades a store, and opens or drops one of its collections."""

import sys
from contextlib import suppress

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.collection import Collection, ReadOnlyCollection
from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql
from tfidf_store.errors import (
    CorruptStoreError,
    InvalidInputError,
    NotAStoreError,
    ReadOnlyError,
    StoreVersionError,
)
from tfidf_store.index.cache import Cache
from tfidf_store.index.reader import Reader
from tfidf_store.index.settings import Settings, read_settings
from tfidf_store.models import Progress
from tfidf_store.rankings import DEFAULT_RANKING, NAMED, Ranking
from tfidf_store.tables import catalog, documents, log, passages
from tfidf_store.tables.format import REVISION
from tfidf_store.tables.lifecycle.revisions import revision, table_names
from tfidf_store.writing.writer import WriterState, start_index


def open_or_create(
    database: Database,
    state: WriterState,
    analyzer: Analyzer | None,
    ranking: Ranking | None,
    progress: Progress | None,
    install: bool = False,
) -> Collection:
    """Make sure that the database holds a store with this collection, and with any settings given."""
    found = find_store(database, install)
    if found is None:
        with database.reading() as sql:
            is_empty = not table_names(sql)
        if is_empty:  # An app's file keeps its permissions and its journal mode.
            database.prepare_new()
        with database.writing(is_setup=True) as sql:
            if revision(sql) is None:  # Another process may have been quicker.
                catalog.create_tables(sql)
                _start(sql, "", *((None, None) if state.name else (analyzer, ranking)))
    elif found != REVISION:
        from tfidf_store.tables.lifecycle.migrate import upgrade

        if upgrade(database, found, lambda sql: _update_indexes(database, sql, progress), progress):
            _announce(database, f"from format {found} to {REVISION}, which older releases cannot open")
    return open_collection(database, state, analyzer, ranking, progress)


def open_collection(
    database: Database,
    state: WriterState,
    analyzer: Analyzer | None,
    ranking: Ranking | None,
    progress: Progress | None,
) -> Collection:
    number = _number_of(database, state.name, analyzer, ranking) if state.name else 0
    kind = ReadOnlyCollection if state.name and database.readonly else Collection
    collection = kind(database, number, state)
    with collection.tables() as sql:
        settings = _settings_if_sound(sql)
        if settings is None:  # The store must still open, for reindex to repair it.
            return collection
        is_placeholder = not (state.name or settings.suit(analyzer, ranking)) and _is_placeholder(sql)
    if is_placeholder and not database.readonly:
        with database.writing(number, is_setup=True) as sql:
            if _is_placeholder(sql):
                _start(sql, "", analyzer, ranking)
            settings = read_settings(sql)
    settings.require(analyzer, ranking)
    state.reader.use_tokenizer(analyzer.tokenizer if analyzer else None)
    if settings.is_outdated and (state.reader.tokenizer or not settings.analyzer.tokenizer_name):
        try:
            with database.writing(number, is_setup=True) as sql:
                if not read_settings(sql).is_outdated:  # Another process was quicker.
                    return collection
                _rebuild(sql, state, progress)
        except ReadOnlyError as error:
            raise StoreVersionError(
                "the index was built with older rules for words; open it once with write access"
            ) from error
        _announce(database, "to newer rules for words, by building an index again")
    return collection


def drop_collection(database: Database, name: str) -> int:
    """Remove a collection altogether, and return how many documents it had."""
    from tfidf_store.tables import triggers

    with database.writing() as sql:
        if (number := catalog.collection_named(sql, name)) is None:
            raise InvalidInputError(
                f"there is no collection {name!r}; list the collections to see their names"
            )
        with database.writing(number) as own:
            count = documents.count(own)
            triggers.uninstall(own)
            catalog.clear_documents(own)
            catalog.clear_index(own)
            passages.drop_model(own)
            catalog.drop_settings(own)
    return count


def _update_indexes(database: Database, sql: Sql, progress: Progress | None) -> None:
    """Rebuild each outdated index. One that needs a user's tokenizer waits until it is opened with that."""
    for name, number in catalog.collections(sql).items():
        with database.writing(number) as own:
            settings = _settings_if_sound(own)
            if settings and settings.is_outdated and not settings.analyzer.tokenizer_name:
                _rebuild(own, WriterState(name, Reader(None, Cache())), progress)


def _announce(database: Database, change: str) -> None:
    """An upgrade cannot be undone, so it is never silent, whatever the program's logging is set to."""
    with suppress(OSError, ValueError):
        print(f"upgraded {database.file or 'the store'} {change}", file=sys.stderr)


def _number_of(database: Database, name: str, analyzer: Analyzer | None, ranking: Ranking | None) -> int:
    """Return a collection's number, creating it if need be."""
    with database.reading() as sql:
        number = catalog.collection_named(sql, name)
    if number is None and database.readonly:
        raise NotAStoreError(f"there is no collection {name!r}; check its name, or add a document to make it")
    if number is None:
        with database.writing(is_setup=True) as sql:
            if (number := catalog.collection_named(sql, name)) is None:
                number = catalog.new_collection_number(sql)
                with database.writing(number) as own:
                    _start(own, name, analyzer, ranking)
    return number


def _start(sql: Sql, name: str, analyzer: Analyzer | None, ranking: Ranking | None) -> None:
    start_index(sql, name, analyzer or Analyzer(), ranking or DEFAULT_RANKING)


def _is_placeholder(sql: Sql) -> bool:
    """Say whether the default collection has come along with a named one, and has never been used."""
    head, settings = log.head(sql), read_settings(sql)
    is_untouched = head.number == head.next_document == 1 and settings.analyzer == Analyzer()
    is_untouched = is_untouched and settings.ranking in (DEFAULT_RANKING, NAMED["pivoted"])  # Format 0002's.
    return is_untouched and len(catalog.collections(sql)) > 1


def find_store(database: Database, install: bool = False) -> str | None:
    """Return the store's format, or None if one may be created."""
    name = database.file or "the database"
    with database.reading() as sql:
        found = revision(sql)
        is_foreign = found is None and not (install or database.is_borrowed) and bool(table_names(sql))
        [(encoding,)] = sql.run("PRAGMA encoding")
    if is_foreign:
        raise NotAStoreError(
            f"{name} is a SQLite database but not a store; check the path, "
            "or make one inside it: pass a connection or install=True to Store(), or run the follow command"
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
    from tfidf_store.writing.rebuild import rebuild

    rebuild(sql, state, None, None, progress)
