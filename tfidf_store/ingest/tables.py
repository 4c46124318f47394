"""Beginning to follow an app's table, syncing with it, and ending that."""

from collections.abc import Mapping, Sequence
from typing import Any

from tfidf_store.collection import Collection
from tfidf_store.errors import InvalidInputError
from tfidf_store.follow import changes
from tfidf_store.ingest.report import Report
from tfidf_store.models import Progress
from tfidf_store.tables import documents, followed, triggers
from tfidf_store.tables.followed import Source


def checked_source(
    table: str,
    id: str,
    text: str | Sequence[str],
    title: str | None,
    metadata: str | Sequence[str],
    select: str | None,
    also: Mapping[str, str | None] | None,
) -> Source:
    if not isinstance(also := {} if also is None else also, Mapping):
        raise InvalidInputError(
            "also maps tables to the columns that hold the key, as {'comments': 'issue_id'}"
        )
    if also and select is None:
        raise InvalidInputError("also names the tables that a select reads; give the select too")
    _names("table", [table])
    _names("id", [id])
    for role, name in (("title", title), ("select", select), *(("also", key) for key in also.values())):
        _names(role, [] if name is None else [name])
    if not (texts := _names("text", text)):
        raise InvalidInputError("text names no column; give at least one")
    select = select and select.strip().rstrip(";")
    others = {name: also[name] for name in _names("also", list(also))}
    return Source(table, id, texts, title, _names("metadata", metadata), select, others)


def _names(role: str, given: Any) -> list[str]:
    names: list[str] = list(given) if isinstance(given, list | tuple) else [given]
    for name in names:
        if not (name and documents.is_storable_name(name)):
            raise InvalidInputError(f"{role} takes names from the database as strings, not {name!r:.80}")
    return names


def follow(collection: Collection, source: Source, progress: Progress | None) -> Report:
    with collection.tables() as sql:
        is_same = followed.source_of(sql) == source
    if is_same:
        return sync_table(collection, progress=progress)
    with collection.write(is_setup=True) as writer:
        before = followed.source_of(writer.sql)
        if before and before.table.lower() != source.table.lower():
            raise InvalidInputError(
                f"this collection follows the table {before.table!r}; use another collection, or unfollow it"
            )
        if not before and documents.count(writer.sql):
            raise InvalidInputError(
                "this collection has documents, which the table's would replace; clear it, or use another"
            )
        followed.save(writer.sql, source, None)
        applied = changes.apply(writer, progress, refuses_bad_keys=True)
    return _report(collection, applied)


def sync_table(
    collection: Collection, force: bool = False, dry_run: bool = False, progress: Progress | None = None
) -> Report:
    """Apply the changed rows, waiting for other writers as any write does. `force` compares every row."""
    if dry_run:
        raise InvalidInputError("a followed table has no dry run; stats counts its changed rows")
    with collection.tables() as sql:
        is_due = force or followed.is_behind(sql)
    if not is_due:
        return _report(collection, {})
    with collection.write(is_setup=True) as writer:
        if force and (source := followed.source_of(writer.sql)):
            followed.save(writer.sql, source, None)
        applied = changes.apply(writer, progress)
    return _report(collection, applied)


def _report(collection: Collection, applied: changes.Changes) -> Report:
    report = Report()
    for id, change in applied.items():
        report.note_change(id, change)
    with collection.tables() as sql:
        report.unchanged = max(documents.count(sql) - report.added - report.updated, 0)
        for id, problem in followed.failed(sql).items():
            report.note_skipped(id, problem, is_failure=True)
    return report


def unfollow(collection: Collection) -> int:
    """The documents go too, as nothing would keep them true to the table."""
    with collection.database.writing(collection.number, is_setup=True) as sql:
        return collection.clear() if triggers.uninstall(sql) else 0
