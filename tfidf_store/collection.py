"""One collection of a file: how it is read and written, and what it keeps between calls."""

import copy
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from tfidf_store import forks
from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.database import reentry
from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql
from tfidf_store.errors import (
    DocumentNotFoundError,
    MissingExtraError,
    ModelError,
    NotAStoreError,
    ReadOnlyError,
    StorageError,
    StoreBusyError,
    StoreError,
)
from tfidf_store.index.context import Context
from tfidf_store.index.reader import Reader
from tfidf_store.index.settings import Settings, read_settings
from tfidf_store.models import Progress
from tfidf_store.tables import catalog, documents, followed, log, passages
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
    def loading(self, progress: Progress | None) -> Iterator["Collection"]:
        """Yield the collection for a long write. Its vectors come at the end, with their own progress."""
        loading = copy.copy(self)
        loading._deferred = {}
        yield loading
        self._embed(loading._deferred, progress)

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
