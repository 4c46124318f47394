"""Which documents an id stands for, and which of them a new document may replace.

A text is stored either as one document with its id, or as chunks that have its id as their source. Any
other document with that source merely says where it came from.
"""

from collections.abc import Iterable

from tfidf_store.database.sql import Sql, column_of
from tfidf_store.errors import InvalidInputError
from tfidf_store.tables import documents
from tfidf_store.tables.compiled.origins import HOLDERS, IMPORTS
from tfidf_store.tables.documents import Batch


class ChunkIdError(InvalidInputError):
    """A chunk and a document that is no chunk want the same id."""


def with_chunks(sql: Sql, ids: list[str]) -> list[int]:
    """Return the documents with these ids and their chunks, in the order of the ids."""
    rows = sql.rows_for(HOLDERS, ids)
    return list(dict.fromkeys(number for _, own, _, chunk in rows for number in (own, chunk) if number))


def named(sql: Sql, ids: Iterable[object]) -> list[int]:
    """Return the documents with these ids and their chunks, oldest first."""
    return sorted(with_chunks(sql, documents.storable_names(ids)))


def shared_sources(sql: Sql, numbers: list[int]) -> list[str | None]:
    """Return the source of each document that may be one part of it. An import's records each stand alone."""
    sources = documents.field_values(sql, "source", numbers)
    imports = set(column_of(sql.rows_for(IMPORTS, list(filter(None, set(sources))))))
    return [None if source in imports else source for source in sources]


def replaced_by(sql: Sql, batch: Batch) -> list[int]:
    """Return what a batch replaces, oldest first.

    Only a chunk replaces a chunk, and it replaces nothing else.
    """
    rows = sql.rows_for(HOLDERS, batch.ids)
    if not rows:
        return []
    comes_as_chunk = dict(zip(batch.ids, batch.are_chunks, strict=True))
    replaced: set[int] = set()
    for id, own, is_chunk, chunk in rows:
        if comes_as_chunk[id] and (chunk or not is_chunk):
            raise ChunkIdError(
                f"a chunk of {_source_of(id)!r} would replace {id!r}; remove that, or use another id"
            )
        if is_chunk and not comes_as_chunk[id]:
            raise ChunkIdError(
                f"{id!r} is a chunk of {_source_of(id)!r}; add that again as a whole, or use another id"
            )
        replaced.update(filter(None, (own, chunk)))
    return sorted(replaced)


def _source_of(chunk_id: str) -> str:
    return chunk_id.rpartition("#")[0]
