"""Where documents came from: the folders that were added, each file as last read, and each import."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    select,
    union_all,
    update,
)

from tfidf_store.database.sql import Sql, column_of, to_json
from tfidf_store.tables.schema import documents, files, folders, imports
from tfidf_store.tables.schema import home as home_table
from tfidf_store.tables.schema import mounts as mounts_table
from tfidf_store.tables.statements import LISTED, Statement

Spans = Sequence[tuple[str, str]]
"""Ranges of ids, each from its first up to but not including its second."""


class File(NamedTuple):
    """A file as it was last read. The defaults are those of one that has no documents."""

    id: str
    first: int = 1
    last: int = 0
    stamp: int = 0
    """Stands for its status, and for the options that it was read with."""
    digest: bytes | None = None
    """Stands for the documents that it gave."""
    options: str | None = None
    """Its own, if it was added by name. Otherwise it follows its folder."""
    problem: str | None = None
    is_failure: bool = False
    modified: int | None = None
    """Its modification time, in nanoseconds since 1970."""
    recipe: int | None = None
    """Stands for the version of its reader, and for how its name was made."""
    has_set_metadata: bool | None = None

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)


class Home(NamedTuple):
    folder: str
    """Where relative ids start, or "" if all ids are absolute."""
    store_folder: str
    """Where the store lay when that was last known to be so."""


_SAMPLE_SIZE = 50

_d, _f = documents.c, files.c


def _in_spans(table: Table, *columns: Any) -> Select[Any]:
    low, high = (func.json_extract(LISTED.c.value, end) for end in ("$[0]", "$[1]"))
    return select(*columns).join_from(LISTED, table, (table.c.id >= low) & (table.c.id < high))


def _owns(table: Table) -> ColumnElement[bool]:
    return _d.number.between(table.c.first, table.c.last)


def _stamps() -> Select[Any]:
    # Naming the source lets its index do the counting, so no document's text is touched.
    live = select(func.count()).where(_d.source == _f.id, _owns(files)).scalar_subquery()
    is_whole = _f.problem.is_(None) & (live > _f.last - _f.first)
    return _in_spans(files, _f.id, case((is_whole, _f.stamp)), _f.recipe)


def _taken() -> Select[Any]:
    name = LISTED.c.value
    is_in_use = (
        exists().where(_d.id == name)
        | exists().where(_d.source == name, _d.is_chunk)
        | exists().where(imports.c.id == name, _owns(imports))
    )
    return select(name).where(is_in_use, ~exists().where(_f.id == name, _owns(files)))


def _some_ids(table: Table) -> str:
    return Statement(lambda: _in_spans(table, table.c.id).limit(_SAMPLE_SIZE))


def _forget_emptied(table: Table) -> str:
    is_listed = table.c.id.in_(select(LISTED.c.value))
    return Statement(lambda: delete(table).where(is_listed, ~exists().where(_owns(table))))


def _forget_in_spans(table: Table) -> str:
    return Statement(
        lambda: delete(table).where(table.c.id.in_(_in_spans(table, table.c.id).correlate(None)))
    )


_ARE_ANY = Statement(
    lambda: select(exists(folders.select()) | exists(files.select()) | exists(imports.select()))
)
_FOLDERS = Statement(lambda: select(folders))
_SAVE_FOLDER = Statement(lambda: insert(folders).prefix_with("OR REPLACE"))
_STAMPS = Statement(_stamps)
_OWN_OPTIONS = Statement(lambda: _in_spans(files, _f.id, _f.options).where(_f.options.is_not(None)))
_FILES = Statement(lambda: select(files).join_from(LISTED, files, _f.id == LISTED.c.value))
_DELETE_FILES = Statement(lambda: delete(files).where(_f.id.in_(select(LISTED.c.value))))
_HOLDERS = Statement(
    lambda: union_all(
        *(
            select(LISTED.c.value, _d.number).join_from(LISTED, documents, holds)
            for holds in (_d.id == LISTED.c.value, (_d.source == LISTED.c.value) & _d.is_chunk)
        )
    )
)
_SAVE_IMPORT = Statement(lambda: insert(imports).prefix_with("OR REPLACE"))
_IMPORTED = Statement(
    lambda: (
        select(_d.number)
        .join_from(LISTED, imports, imports.c.id == LISTED.c.value)
        .join(documents, _owns(imports))
    )
)
_IMPORTER = Statement(
    lambda: select(imports.c.id).where(bindparam("number").between(imports.c.first, imports.c.last))
)
_TAKEN = Statement(_taken)
_READ_FROM = Statement(lambda: _in_spans(files, _d.number).join(documents, _owns(files)))
_IMPORTED_FROM = Statement(
    lambda: _in_spans(imports, _d.number).join(documents, _owns(imports)).where(imports.c.is_file)
)
_SOURCES = Statement(
    lambda: (
        select(func.coalesce(_d.source, _d.id))
        .join_from(LISTED, documents, _d.number == LISTED.c.value)
        .distinct()
    )
)
_FORGET_EMPTIED_FILES = _forget_emptied(files)
_FORGET_EMPTIED_IMPORTS = _forget_emptied(imports)
_FORGET = [_forget_in_spans(table) for table in (folders, files, mounts_table)]
_TIMES = Statement(lambda: _in_spans(files, _f.id, _f.modified).where(exists().where(_owns(files))))
_SOME_IDS = [_some_ids(table) for table in (folders, files, imports)]
_NOTE_SET_METADATA = Statement(
    lambda: (
        update(files)
        .values(has_set_metadata=True)
        .where(_f.id == bindparam("source"), bindparam("number").between(_f.first, _f.last))
    )
)
_HOME = Statement(lambda: select(home_table))
_DELETE_HOME = Statement(lambda: delete(home_table))
_MOUNTS = Statement(lambda: _in_spans(mounts_table, mounts_table.c.id))
_DELETE_MOUNTS = Statement(lambda: delete(mounts_table).where(mounts_table.c.id.in_(select(LISTED.c.value))))
_LAST_NUMBERS = Statement(lambda: union_all(*(select(func.max(table.c.last)) for table in (files, imports))))


def are_any(sql: Sql) -> bool:
    """Say whether any folder, file or import is on record."""
    return bool(sql.rows(_ARE_ANY)[0][0])


def saved_folders(sql: Sql) -> dict[str, str]:
    """Return each folder's options."""
    return dict(sql.rows(_FOLDERS))


def save_folder(sql: Sql, id: str, options: str) -> None:
    sql.rows(_SAVE_FOLDER, id=id, options=options)


def stamps(sql: Sql, spans: Spans) -> dict[str, tuple[int | None, int | None]]:
    """Return each file's stamp and recipe. It has no stamp if it had a problem or has lost a document."""
    return {id: (stamp, recipe) for id, stamp, recipe in sql.rows(_STAMPS, listed=to_json(spans))}


def times(sql: Sql, spans: Spans) -> dict[str, int | None]:
    """Return the modification time of each file that has documents."""
    return dict(sql.rows(_TIMES, listed=to_json(spans)))


def some_ids(sql: Sql, spans: Spans) -> list[str]:
    """Return a sample of the folders, files and imports."""
    return [id for statement in _SOME_IDS for (id,) in sql.rows(statement, listed=to_json(spans))]


def note_set_metadata(sql: Sql, number: int, source: str | None) -> None:
    """Note that a document no longer has the metadata that its file gave it, if it came from one."""
    if source is not None:
        sql.rows(_NOTE_SET_METADATA, source=source, number=number)


def home(sql: Sql) -> Home | None:
    return next((Home(*map(os.fsdecode, row)) for row in sql.rows(_HOME)), None)


def save_home(sql: Sql, saved: Home) -> None:
    sql.rows(_DELETE_HOME)
    sql.insert_row(home_table.name, saved._fields, list(map(os.fsencode, saved)))


def mounts(sql: Sql, spans: Spans) -> list[str]:
    """Return the folders that were mount points when they were last walked."""
    return column_of(sql.rows(_MOUNTS, listed=to_json(spans)))


def change_mounts(sql: Sql, mounted: list[str], unmounted: list[str]) -> None:
    sql.rows_for(_DELETE_MOUNTS, mounted + unmounted)
    sql.insert(mounts_table.name, id=mounted)


def own_options(sql: Sql, spans: Spans) -> dict[str, str]:
    """Return the options of the files that were added by name."""
    return dict(sql.rows(_OWN_OPTIONS, listed=to_json(spans)))


def saved_files(sql: Sql, ids: list[str]) -> dict[str, File]:
    return {row[0]: File(*row) for row in sql.rows_for(_FILES, ids)}


def save_files(sql: Sql, saved: list[File]) -> None:
    forget_files(sql, [file.id for file in saved])
    sql.insert(files.name, **dict(zip(File._fields, zip(*saved, strict=True), strict=False)))


def forget_files(sql: Sql, ids: list[str]) -> None:
    sql.rows_for(_DELETE_FILES, ids)


def holders(sql: Sql, names: list[str]) -> dict[str, set[int]]:
    """Return, for each name that is in use, the documents that have it as their id, and its chunks."""
    found: dict[str, set[int]] = {}
    for name, number in sql.rows_for(_HOLDERS, names):
        found.setdefault(name, set()).add(number)
    return found


def save_import(sql: Sql, id: str, numbers: range, *, is_file: bool) -> None:
    sql.rows(_SAVE_IMPORT, id=id, first=numbers.start, last=numbers.stop - 1, is_file=is_file)


def imported(sql: Sql, ids: list[str]) -> list[int]:
    """Return the live documents of these imports."""
    return column_of(sql.rows_for(_IMPORTED, ids))


def importer(sql: Sql, number: int) -> str | None:
    """Return the import that a document came from, if any."""
    return next(iter(column_of(sql.rows(_IMPORTER, number=number))), None)


def taken(sql: Sql, ids: list[str]) -> set[str]:
    """Return those of the files that have no documents of their own, while something else uses their id."""
    return set(column_of(sql.rows_for(_TAKEN, ids)))


def read_from(sql: Sql, spans: Spans) -> list[int]:
    """Return the live documents that were read from these files."""
    return column_of(sql.rows(_READ_FROM, listed=to_json(spans)))


def imported_from(sql: Sql, spans: Spans) -> list[int]:
    """Return the live documents that were imported from these files."""
    return column_of(sql.rows(_IMPORTED_FROM, listed=to_json(spans)))


def sources_of(sql: Sql, numbers: list[int]) -> list[str]:
    """Return the documents' sources. One that has none stands for itself."""
    return column_of(sql.rows_for(_SOURCES, numbers))


def forget_emptied(sql: Sql, ids: list[str]) -> None:
    """Forget those of the files and imports that have no document left."""
    sql.rows(_FORGET_EMPTIED_FILES, listed=to_json(ids))
    forget_emptied_imports(sql, ids)


def forget_emptied_imports(sql: Sql, ids: list[str]) -> None:
    sql.rows(_FORGET_EMPTIED_IMPORTS, listed=to_json(ids))


def forget(sql: Sql, spans: Spans) -> None:
    """Forget folders, and the files in them."""
    for statement in _FORGET:
        sql.rows(statement, listed=to_json(spans))


def last_number(sql: Sql) -> int:
    """Return the highest number that a file or an import has had."""
    return max(number or 0 for number in column_of(sql.rows(_LAST_NUMBERS)))
