"""Choosing documents by their ids or by the paths of their files, and removing them."""

from collections.abc import Iterable

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.writer import Writer
from tfidf_store.ingest import home
from tfidf_store.ingest.paths import AnyPath, real_path
from tfidf_store.tables import documents, origins, ownership


class ByIds:
    """Documents, chunked texts, imported files and sources. None of them is ever a folder."""

    def __init__(self, ids: Iterable[str]) -> None:
        for id in ids:
            if not isinstance(id, str):
                raise InvalidInputError(
                    f"an id must be a string, not {type(id).__name__}; unpack a list with *"
                )
        self._ids = documents.storable_names(ids)

    def documents(self, sql: Sql) -> list[int]:
        return ownership.named(sql, self._ids)

    def forget(self, sql: Sql) -> None:
        origins.forget_emptied(sql, self._ids)


class ByPaths:
    """All that was read or imported from some files, or from the files under some folders."""

    def __init__(self, paths: Iterable[AnyPath], database: str | None) -> None:
        self._paths = [real_path(path) for path in paths]
        self._database = database

    def documents(self, sql: Sql) -> list[int]:
        spans = self._spans(sql)
        return sorted({*origins.read_from(sql, spans), *origins.imported_from(sql, spans)})

    def forget(self, sql: Sql) -> None:
        origins.forget(sql, self._spans(sql))

    def _spans(self, sql: Sql) -> origins.Spans:
        paths = home.paths_of(sql, self._database)
        return [span for path in self._paths for span in paths.spans(path)]


Choice = ByIds | ByPaths


def remove(writer: Writer, numbers: list[int], *, forgetting: Choice | None) -> None:
    """Remove documents, and the record of the files and folders that go with them."""
    if not origins.are_any(writer.sql):
        writer.remove(numbers)
        return
    sources = origins.sources_of(writer.sql, numbers)
    writer.remove(numbers)
    if forgetting:
        forgetting.forget(writer.sql)
    origins.forget_emptied(writer.sql, sources)
