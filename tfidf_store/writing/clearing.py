"""Emptying a collection, or dropping it, without going through its documents."""

from tfidf_store.database.database import Database
from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.settings import read_settings
from tfidf_store.tables import catalog, documents
from tfidf_store.writing.writer import start_index


def clear(sql: Sql, name: str) -> int:
    """Remove every document and saved folder, keep the settings, and return how many documents there were."""
    settings, count = read_settings(sql), documents.count(sql)
    catalog.clear_documents(sql)
    start_index(sql, name, settings.analyzer, settings.ranking)
    return count


def drop(database: Database, name: str) -> int:
    """Remove a collection altogether, and return how many documents it had."""
    with database.writing() as sql:
        if (number := catalog.collection_named(sql, name)) is None:
            raise InvalidInputError(
                f"there is no collection {name!r}; list the collections to see their names"
            )
        with ScopedDatabase(database, number).writing() as own:
            count = documents.count(own)
            catalog.clear_documents(own)
            catalog.clear_index(own)
            catalog.drop_settings(own)
    return count
