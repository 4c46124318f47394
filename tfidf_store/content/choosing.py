"""Listing or removing the documents that some ids or paths stand for, and that pass a filter."""

from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.index.context import Context
from tfidf_store.ingest import removal
from tfidf_store.ingest.removal import ByIds, ByPaths, Choice
from tfidf_store.models import Where
from tfidf_store.query.filters import parse_filter
from tfidf_store.search.filters.metadata_keys import refuse_unknown_keys
from tfidf_store.search.filters.passing import passing_numbers
from tfidf_store.tables import documents
from tfidf_store.writing.writer import WriterState, writing

__all__ = ["ByIds", "ByPaths", "ids", "remove"]


def ids(
    database: ScopedDatabase, state: WriterState, choice: Choice | None, where: Where | None
) -> list[str]:
    """Without a filter the index is not read, so this works while it is damaged."""
    if where is None:
        with database.reading() as sql:
            numbers = choice.documents(sql) if choice else documents.all_numbers(sql)
            return documents.field_values(sql, "id", numbers)
    with Context(database, state.reader) as context:
        among = choice.documents(context.sql) if choice else None
        return documents.field_values(context.sql, "id", passing_numbers(context, where, among))


def remove(
    database: ScopedDatabase, state: WriterState, choice: Choice | None, where: Where | None, dry_run: bool
) -> int:
    if where is not None:
        parse_filter(where, allow_empty=False)
    if dry_run:
        if where is not None:
            with Context(database, state.reader) as context:
                refuse_unknown_keys(context, where)
        return len(ids(database, state, choice, where))
    with database.writing() as sql, writing(sql, state) as writer:
        numbers = choice.documents(sql) if choice else []
        if where is not None:
            with Context(database, state.reader) as context:
                refuse_unknown_keys(context, where)
                numbers = passing_numbers(context, where, numbers if choice else None)
        removal.remove(writer, numbers, database.file, forgetting=choice if where is None else None)
    return len(numbers)
