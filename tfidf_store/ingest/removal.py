"""Removing documents by the name of a document, a source, a file or a folder."""

from collections.abc import Iterable

from tfidf_store.errors import InvalidInputError
from tfidf_store.index.writer import Writer
from tfidf_store.ingest.places import Places
from tfidf_store.storage import documents, origins
from tfidf_store.storage.sql import Sql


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
        self._spans = [span for name in self._names for span in places.spans(name)]

    def documents(self, sql: Sql) -> list[int]:
        """Return the documents that the names stand for, oldest first."""
        by_name = documents.named(sql, self._names) + origins.imported(sql, self._names)
        by_place = origins.read_from(sql, self._spans) + origins.imported_from(sql, self._spans)
        return sorted({*by_name, *by_place})

    def forget(self, sql: Sql) -> None:
        """Forget the options of the folders that are named, and what was known about their files."""
        origins.forget(sql, self._spans)


def remove_documents(writer: Writer, numbers: list[int]) -> None:
    """Remove documents, and leave no trace of a file that has none left."""
    sources = origins.sources_of(writer.sql, numbers)
    writer.remove(numbers)
    origins.forget_emptied(writer.sql, sources)
