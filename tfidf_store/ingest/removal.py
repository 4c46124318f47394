"""Choosing documents by their ids or by the paths of their files, and removing them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest import home
from tfidf_store.ingest.paths import AnyPath, is_within, real_path, typed_path
from tfidf_store.tables import documents, origins, ownership
from tfidf_store.writing.writer import Writer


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
        origins.forget_emptied_imports(sql, self._ids)


class ByPaths:
    """All that was read or imported from some files, or from the files under some folders."""

    def __init__(self, paths: Iterable[AnyPath], database: str | None) -> None:
        self._paths = [(real_path(path), typed_path(path)) for path in paths]
        self._database = database

    def documents(self, sql: Sql) -> list[int]:
        spans = self._spans(sql)
        return sorted({*origins.read_from(sql, spans), *origins.imported_from(sql, spans)})

    def forget(self, sql: Sql) -> None:
        origins.forget(sql, self._spans(sql))

    def _spans(self, sql: Sql) -> origins.Spans:
        """A path that leads through a link means what was added there before the link, if anything was."""
        paths = home.paths_of(sql, self._database)

        def was_added(path: str) -> bool:
            spans, folders = paths.spans(path), map(paths.path_of, origins.saved_folders(sql))
            has_documents = origins.times(sql, spans) or origins.imported_from(sql, spans)
            return bool(has_documents) or any(is_within(folder, path) for folder in folders)

        meant = [typed if typed != real and was_added(typed) else real for real, typed in self._paths]
        return [span for path in meant for span in paths.spans(path)]


Choice = ByIds | ByPaths


def remove(writer: Writer, numbers: list[int], database: str | None, *, forgetting: Choice | None) -> None:
    """Remove documents, and the record of the files and folders that go with them."""
    sql = writer.sql
    if not origins.are_any(sql):
        writer.remove(numbers)
        return
    sources = origins.sources_of(sql, numbers)
    writer.remove(numbers)
    with _keeping_inner_labels(sql, sources, database):
        if forgetting:
            forgetting.forget(sql)
        origins.forget_emptied(sql, sources)


@contextmanager
def _keeping_inner_labels(sql: Sql, sources: list[str], database: str | None) -> Iterator[None]:
    """Keep the labels and patterns of what lies in an added folder, whose next sync will bring it back."""
    folders_before = origins.saved_folders(sql)
    named = {id: file.options for id, file in origins.saved_files(sql, sources).items() if file.options}
    yield
    lost = {id: folders_before[id] for id in folders_before.keys() - origins.saved_folders(sql).keys()}
    lost |= {id: named[id] for id in named.keys() - origins.saved_files(sql, list(named)).keys()}
    if not lost:
        return

    from tfidf_store.ingest.folders import Folders
    from tfidf_store.ingest.options import Options

    paths = home.paths_of(sql, database)
    folders = Folders(sql, paths, database)
    for id, options in lost.items():
        if Options.from_json(options).restricts and folders.covers(paths.path_of(id)):
            if id in named:
                origins.save_files(sql, [origins.File(id, options=options)])
            else:
                origins.save_folder(sql, id, options)
