"""Choosing documents by their ids, their files or a filter, to list or remove them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

from tfidf_store.collection import Collection
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest import home
from tfidf_store.ingest.paths import AnyPath, is_there, real_path, span_of, typed_path
from tfidf_store.models import Where
from tfidf_store.query.filters import parse_filter
from tfidf_store.search.filters.metadata_keys import refuse_unknown_keys
from tfidf_store.search.filters.passing import passing_numbers
from tfidf_store.tables import documents, origins, ownership
from tfidf_store.writing.writer import Writer


class ByIds:
    """Documents, and texts that are stored as chunks."""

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
        """A file that is gone has no documents, but may have labels."""
        origins.forget_emptied(sql, self._ids)

    def spans(self, sql: Sql) -> origins.Spans:
        return list(map(span_of, self._ids))


class ByPaths:
    """All that was read or imported from some files, or from the files under some folders."""

    def __init__(self, paths: Iterable[AnyPath], database: str | None) -> None:
        self._paths = [(real_path(path), typed_path(path)) for path in paths]
        self._real = [real for real, _ in self._paths]
        self._database = database

    def documents(self, sql: Sql) -> list[int]:
        spans = self.spans(sql)
        return sorted({*origins.read_from(sql, spans), *origins.imported_from(sql, spans)})

    def forget(self, sql: Sql) -> None:
        origins.forget(sql, self.spans(sql))

    def is_known(self, sql: Sql) -> bool:
        paths = home.paths_of(sql, self._database, self._real)
        return any(home.is_on_record(sql, paths, path) for pair in self._paths for path in pair)

    def spans(self, sql: Sql) -> origins.Spans:
        """A path that leads through a link means what was added there before the link, if anything was."""
        paths = home.paths_of(sql, self._database, self._real)
        meant = [
            typed if typed != real and home.is_on_record(sql, paths, typed) else real
            for real, typed in self._paths
        ]
        return [span for path in meant for span in paths.spans(path)]


Choice = ByIds | ByPaths


def _remove(writer: Writer, numbers: list[int], database: str | None, *, forgetting: Choice | None) -> None:
    """Remove documents, and the record of the files and folders that go with them."""
    sql = writer.sql
    if not origins.are_any(sql):
        writer.remove(numbers)
        return
    sources = origins.sources_of(sql, numbers)
    writer.remove(numbers)
    spans = [*map(span_of, sources), *(forgetting.spans(sql) if forgetting else ())]
    with _keeping_inner_labels(sql, spans, database):
        if forgetting:
            forgetting.forget(sql)
        origins.forget_emptied(sql, sources)


def forget_what_is_gone(sql: Sql, database: str | None) -> None:
    """Forget the labels and options of the files and folders that are gone and have no documents."""
    paths = home.paths_of(sql, database)
    origins.forget_files(
        sql, [id for id in origins.without_documents(sql) if not is_there(paths.path_of(id))]
    )
    missing = [id for id in origins.saved_folders(sql) if not is_there(paths.path_of(id))]
    origins.forget_folders(
        sql, [id for id in missing if not origins.times(sql, paths.spans(paths.path_of(id)))]
    )


@contextmanager
def _keeping_inner_labels(sql: Sql, spans: origins.Spans, database: str | None) -> Iterator[None]:
    """Keep the labels and patterns of what lies in an added folder, whose next sync will bring it back."""
    folders_before, identities = origins.saved_folders(sql), origins.folder_identities(sql)
    named = origins.own_options(sql, spans)
    yield
    lost = {id: folders_before[id] for id in folders_before.keys() - origins.saved_folders(sql).keys()}
    lost |= {id: named[id] for id in named.keys() - origins.saved_files(sql, list(named)).keys()}
    if not lost:
        return

    from tfidf_store.ingest.options import Options
    from tfidf_store.ingest.sync.folders import Folders

    paths = home.paths_of(sql, database)
    folders = Folders(sql, paths, database)
    for id, options in lost.items():
        if Options.from_json(options).restricts and folders.covers(paths.path_of(id)):
            if id in named:
                origins.save_files(sql, [origins.File(id, options=options)])
            else:
                origins.save_folder(sql, id, options, identities[id])


def ids(collection: Collection, choice: Choice | None, where: Where | None) -> list[str]:
    """Without a filter the index is not read, so this works while it is damaged."""
    if where is None:
        with collection.current_tables() as (sql, left_out):
            numbers = choice.documents(sql) if choice else documents.all_numbers(sql)
            return [id for id in documents.field_values(sql, "id", numbers) if id not in left_out]
    with collection.read() as context:
        among = choice.documents(context.sql) if choice else None
        found = documents.field_values(context.sql, "id", passing_numbers(context, where, among))
        return [id for id in found if id not in context.snapshot.left_out]


def remove(collection: Collection, choice: Choice | None, where: Where | None, dry_run: bool) -> int:
    if where is not None:
        parse_filter(where, allow_empty=False)
    with nullcontext() if dry_run else collection.write() as writer:
        with nullcontext(writer.sql) if writer else collection.tables() as sql:
            numbers = choice.documents(sql) if choice else []
        if where is not None:
            with collection.read() as context:
                refuse_unknown_keys(context, where)
                numbers = passing_numbers(context, where, numbers if choice else None)
        if writer:
            _remove(writer, numbers, collection.file, forgetting=choice if where is None else None)
    return len(numbers)
