"""One collection of a file: how it is opened, read and written."""

import copy
import sys
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Self

from tfidf_store import forks
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.database import reentry
from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql
from tfidf_store.errors import (
    CorruptStoreError,
    DocumentNotFoundError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotAStoreError,
    ReadOnlyError,
    StorageError,
    StoreBusyError,
    StoreError,
    StoreVersionError,
)
from tfidf_store.index.cache import Cache
from tfidf_store.index.context import Context
from tfidf_store.index.reader import Reader
from tfidf_store.index.settings import Settings, read_settings
from tfidf_store.models import Progress
from tfidf_store.rankings import DEFAULT_RANKING, NAMED, Ranking
from tfidf_store.tables import catalog, documents, followed, log, passages
from tfidf_store.tables.format import REVISION
from tfidf_store.tables.revisions import revision, table_names
from tfidf_store.writing.writer import Writer, WriterState, first_added, start_index, writing

KEPT_COLLECTIONS = 100
"""Each holds its log and a tokenizer outside the cache: about a megabyte, and milliseconds to make again."""


class Collection:
    """All the collections of a file share its connections, its transactions and one cache."""

    def __init__(self, database: Database, number: int, state: WriterState) -> None:
        self.database, self.number, self.state = database, number, state
        self.name, self.reader, self.file = state.name, state.reader, database.file
        self._deferred: dict[int, int] | None = None

    def read(self) -> Context:
        """Read the documents and their index, from one snapshot."""
        return Context(self.database, self.number, self.reader, self)

    @contextmanager
    def write(self, *, is_setup: bool = False, waits: bool = True) -> Iterator[Writer]:
        """Change the documents and their index together, all or nothing."""
        with self.transaction(is_setup=is_setup, waits=waits) as sql, writing(sql, self.state) as writer:
            yield writer

    def tables(self) -> AbstractContextManager[Sql]:
        """Read rows without loading the index, which works even while that is damaged."""
        return self.database.reading(self.number)

    @contextmanager
    def transaction(self, *, is_setup: bool = False, waits: bool = True) -> Iterator[Sql]:
        """Change rows that the index does not depend on, or group several writes.

        When the outermost has ended, and our write lock is free, the documents that it added get vectors.
        """
        added: dict[int, int] = {}
        with self.database.writing(self.number, is_setup=is_setup, waits=waits) as sql:
            is_outermost = first_added.setdefault(sql, added) is added
            try:
                yield sql
            finally:
                if is_outermost:
                    del first_added[sql]
            added = {number: first for number, first in added.items() if passages.has_model(sql, number)}
        if self._deferred is not None:
            self._deferred = added | self._deferred
        elif added:
            self._embed(added, None, is_setup=is_setup, waits=waits)

    @contextmanager
    def loading(self, progress: Progress | None, **how: bool) -> Iterator["Collection"]:
        """Yield the collection for a long write. Its vectors come at the end, with their own progress."""
        loading = copy.copy(self)
        loading._deferred = {}
        yield loading
        self._embed(loading._deferred, progress, **how)

    def finish_vectors(self) -> None:
        """End a long write by embedding all that is pending. To spare a watch, look once for each change."""
        if self.database.readonly or self.database.is_writing:
            return
        with self.tables() as sql:
            stamp = log.head(sql).stamp if passages.has_model(sql, self.number) else None
        if stamp != self.reader.cache.get(key := (None, self.number, "finished")):
            self._deferred = {} if stamp is None else {self.number: 0}
            self.reader.cache.put(key, stamp, 0)

    def _embed(self, added: dict[int, int], progress: Progress | None, **how: bool) -> None:
        """The write has succeeded whatever happens here, so a failure is logged and not raised."""
        cache = self.reader.cache
        for number, first in added.items():
            key = None, number, "kept out"
            first = min(first, cache.get(key) or first)
            cache.put(key, None, 0)
            try:
                from tfidf_store.meaning.embedder import Embedder

                Embedder(self.database, number, cache, **how).catch_up(first, progress)
            except StoreError as error:
                if isinstance(error, StoreBusyError):  # The next write embeds these documents too.
                    cache.put(key, first, 0)
                if self.database.is_borrowed and not isinstance(error, ModelError | MissingExtraError):
                    raise  # SQLite may have rolled the app's transaction back, and the documents with it.
                import logging

                logging.getLogger("tfidf_store").warning("saved, but with vectors pending: %s", error)

    @contextmanager
    def current_tables(self) -> Iterator[tuple[Sql, frozenset[str]]]:
        """Read rows as `tables` does, in step with a followed table, or else with the ids to leave out."""
        with self.tables() as sql:
            if not followed.is_behind(sql):
                yield sql, frozenset()
                return
        from tfidf_store.follow.changes import pending

        self.try_to_catch_up()
        with self.tables() as sql:
            yield sql, pending(sql)

    @contextmanager
    def rows_of(self, id: str) -> Iterator[Sql]:
        """Read one document's rows, unless it is left out."""
        with self.current_tables() as (sql, left_out):
            if left_out and isinstance(id, str) and id in left_out:
                raise DocumentNotFoundError(id, "its row has changed, and waits for a sync")
            yield sql

    def try_to_catch_up(self) -> bool:
        """Apply the changes of the followed table for a read, unless the store cannot be written to now."""
        from tfidf_store.follow.changes import apply

        with self.tables() as sql:
            if sql.driver in reentry.under_way:
                return False
        try:
            with self.write(waits=False) as writer:
                apply(writer)
        except (ReadOnlyError, StoreBusyError):
            return False
        except StorageError as error:  # Such as a full disk.
            if hasattr(error, "__notes__"):
                raise  # The note says that it has undone the caller's own writes.
            return False
        return True

    def leave_out_changes(self, context: Context) -> None:
        from tfidf_store.follow.changes import leave_out

        leave_out(context)

    def settings(self) -> Settings:
        with self.tables() as sql:
            return read_settings(sql, self.reader.tokenizer)

    def clear(self) -> int:
        """Remove every document and saved folder, keep the settings, and return how many there were."""
        with self.transaction() as sql:
            followed.refuse_other_writes(sql)
            settings, count = read_settings(sql), documents.count(sql)
            catalog.clear_documents(sql)
            passages.sweep(sql)
            start_index(sql, self.name, settings.analyzer, settings.ranking)
        return count


class ReadOnlyCollection(Collection):
    """A named collection whose file may be replaced by one in which it has another number."""

    def read(self) -> Context:
        return _ContextByName(self)

    @contextmanager
    def tables(self) -> Iterator[Sql]:
        with self.database.reading() as sql:
            if (number := catalog.collection_named(sql, self.name)) is None:
                raise NotAStoreError(f"the collection {self.name!r} was dropped, or is not in the new file")
            sql.collection = self.number = number
            yield sql


class _ContextByName(Context):
    """The name is looked up only when the number fails, so a search costs no more."""

    def __init__(self, collection: ReadOnlyCollection) -> None:
        super().__init__(collection.database, collection.number, collection.reader, collection)
        self._named = collection

    def __enter__(self, attempts: int = 0) -> Self:
        while True:
            try:
                return super().__enter__(attempts)
            except NotAStoreError:
                with self._named.tables() as sql:
                    if sql.collection == self._collection:
                        raise
                    self._collection = sql.collection


class States:
    """What the collections that were used last keep between calls. One that is in use holds on to its own."""

    def __init__(self, first: WriterState) -> None:
        self._cache = first.reader.cache
        self._kept = OrderedDict({first.name: first})
        self._tokenizers: dict[str, TokenizerFunction] = {}
        """A user's tokenizer cannot be read back from the file, so it outlives its state."""
        self._lock = forks.Lock()

    def of(self, name: str) -> WriterState:
        with self._lock:
            if name not in self._kept:
                self._kept[name] = WriterState(name, Reader(self._tokenizers.pop(name, None), self._cache))
            self._kept.move_to_end(name)
            if len(self._kept) > KEPT_COLLECTIONS:
                oldest, state = self._kept.popitem(last=False)
                if state.reader.tokenizer:
                    self._tokenizers[oldest] = state.reader.tokenizer
            return self._kept[name]

    def forget(self, name: str) -> None:
        with self._lock:
            self._kept.pop(name, None)
            self._tokenizers.pop(name, None)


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
        from tfidf_store.tables.migrate import upgrade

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
