"""Removing documents by the name of a document, a source, a file or a folder."""

from collections.abc import Iterable

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.writer import Writer
from tfidf_store.ingest.places import Places
from tfidf_store.tables import documents, origins


class Names:
    def __init__(self, names: Iterable[str], places: Places) -> None:
        self._names = []
        for name in names:
            if not isinstance(name, str):
                raise InvalidInputError(
                    f"an id must be a string, not {type(name).__name__}; unpack a list with *"
                )
            if name and documents.is_storable_name(name):
                self._names.append(name)
        self._places = places
        self._has_origins = True

    def documents(self, sql: Sql) -> list[int]:
        """Return the documents that the names stand for, oldest first."""
        numbers = documents.named(sql, self._names)
        self._has_origins = origins.are_any(sql)
        if not self._has_origins:
            return numbers
        spans = self._spans()
        by_place = origins.read_from(sql, spans) + origins.imported_from(sql, spans)
        return sorted({*numbers, *origins.imported(sql, self._names), *by_place})

    def remove(self, writer: Writer, numbers: list[int], *, is_all: bool) -> None:
        """Remove some or all of those documents, and the record of files and folders that go with them."""
        if not self._has_origins:
            writer.remove(numbers)
            return
        if is_all:
            origins.forget(writer.sql, self._spans())
        sources = origins.sources_of(writer.sql, numbers)
        writer.remove(numbers)
        origins.forget_emptied(writer.sql, sources)

    def _spans(self) -> origins.Spans:
        return [span for name in self._names for span in self._places.spans(name)]
