"""A database as one of its collections sees it. All of them share its connections and transactions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tfidf_store.database.database import Database
from tfidf_store.database.sql import Sql


class ScopedDatabase:
    """Its connections fill in the collection's number wherever a statement asks for it."""

    def __init__(self, whole: Database, collection: int) -> None:
        self.whole = whole
        self.collection = collection
        self.file = whole.file
        self.readonly = whole.readonly

    @property
    def is_writing(self) -> bool:
        return self.whole.is_writing

    def reading(self) -> AbstractContextManager[Sql]:
        return self.whole.reading(self.collection)

    @contextmanager
    def writing(self, *, is_setup: bool = False) -> Iterator[Sql]:
        with self.whole.writing(is_setup=is_setup) as sql:
            outer, sql.collection = sql.collection, self.collection
            try:
                yield sql
            finally:
                sql.collection = outer
