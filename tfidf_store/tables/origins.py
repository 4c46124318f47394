"""Where documents came from: the folders that were added, each file as last read, and each import."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from tfidf_store.database.sql import Row, Sql, column_of, to_json
from tfidf_store.tables.compiled import origins as statements
from tfidf_store.tables.inserts import insert_rows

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
    identity: str | None = None
    """What the file system knows it by, under any name. None if it was last read before format 0003."""
    size: int | None = None
    fingerprint: bytes | None = None
    """A hash of its bytes."""
    labels: str | None = None
    """The keys that were set by hand, while it has no documents to hold them."""

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)


class Home(NamedTuple):
    folder: str
    """Where relative ids start, or "" if all ids are absolute."""
    store_folder: str
    """Where the store lay when that was last known to be so."""
    store_folder_inode: str | None
    """That folder's device and inode, by which it is known after a rename."""


def are_any(sql: Sql) -> bool:
    """Say whether any collection has a folder, file or import on record."""
    return bool(sql.rows(statements.ARE_ANY)[0][0])


def saved_folders(sql: Sql) -> dict[str, str]:
    """Return each folder's options."""
    return dict(sql.rows(statements.FOLDERS))


def folder_identities(sql: Sql) -> dict[str, str | None]:
    """Return what the file system knew each folder by, when it was last walked."""
    return dict(sql.rows(statements.FOLDER_IDENTITIES))


def save_folder(sql: Sql, id: str, options: str, identity: str | None) -> None:
    sql.rows(statements.SAVE_FOLDER, id=id, options=options, identity=identity)


def forget_folders(sql: Sql, ids: list[str]) -> None:
    sql.rows_for(statements.DELETE_FOLDERS, ids)


def stamps(sql: Sql, spans: Spans) -> dict[str, tuple[int | None, int | None]]:
    """Return each file's stamp and recipe. It has no stamp if it had a problem or has lost a document."""
    return {id: (stamp, recipe) for id, stamp, recipe in sql.rows(statements.STAMPS, listed=to_json(spans))}


def times(sql: Sql, spans: Spans) -> dict[str, int | None]:
    """Return the modification time of each file that has documents."""
    return dict(sql.rows(statements.TIMES, listed=to_json(spans)))


def some_files(sql: Sql, spans: Spans) -> list[str]:
    """Return a sample of the files that were read or imported."""
    return [id for statement in statements.SOME_FILES for (id,) in sql.rows(statement, listed=to_json(spans))]


def home(sql: Sql) -> Home | None:
    for folder, store_folder, inode in sql.rows(statements.HOME):
        return Home(os.fsdecode(folder), os.fsdecode(store_folder), inode)
    return None


def save_home(sql: Sql, saved: Home) -> None:
    sql.rows(statements.DELETE_HOME)
    sql.rows(
        statements.ADD_HOME,
        folder=os.fsencode(saved.folder),
        store_folder=os.fsencode(saved.store_folder),
        store_folder_inode=saved.store_folder_inode,
    )


def mounts(sql: Sql, spans: Spans) -> list[str]:
    """Return the folders that were mount points when they were last walked."""
    return column_of(sql.rows(statements.MOUNTS, listed=to_json(spans)))


def change_mounts(sql: Sql, mounted: list[str], unmounted: list[str]) -> None:
    sql.rows_for(statements.DELETE_MOUNTS, mounted + unmounted)
    insert_rows(sql, statements.ADD_MOUNTS, id=mounted)


def own_options(sql: Sql, spans: Spans) -> dict[str, str]:
    """Return the options of the files that were added by name."""
    return dict(sql.rows(statements.OWN_OPTIONS, listed=to_json(spans)))


def saved_files(sql: Sql, ids: list[str]) -> dict[str, File]:
    return {row[0]: File(*row) for row in sql.rows_for(statements.FILES, ids)}


def lookalikes(sql: Sql, marks: list[str | int]) -> list[File]:
    """Return the files whose identity or size is listed, or whose time is if they have no identity."""
    return [File(*row) for row in sql.rows(statements.LOOKALIKES, listed=to_json(marks))]


def without_documents(sql: Sql) -> list[str]:
    return column_of(sql.rows(statements.WITHOUT_DOCUMENTS))


def save_files(sql: Sql, saved: list[File]) -> None:
    if saved:
        forget_files(sql, [file.id for file in saved])
        insert_rows(
            sql, statements.ADD_FILES, **dict(zip(File._fields, zip(*saved, strict=True), strict=True))
        )


def forget_marks(sql: Sql, renamed: File) -> None:
    """Let a file be known by its new name alone, unless another has been saved under its old one."""
    sql.rows(statements.FORGET_MARKS, file=renamed.id, was=renamed.identity)


def forget_files(sql: Sql, ids: list[str]) -> None:
    sql.rows_for(statements.DELETE_FILES, ids)


def holders(sql: Sql, names: list[str]) -> dict[str, set[int]]:
    """Return, for each name that is in use, the documents that have it as their id, and its chunks."""
    found: dict[str, set[int]] = {}
    for name, own, _, chunk in sql.rows_for(statements.HOLDERS, names):
        found.setdefault(name, set()).update(filter(None, (own, chunk)))
    return found


def owned(sql: Sql, ids: list[str]) -> dict[str, set[int]]:
    """Return the live documents of each of these files that has any."""
    found: dict[str, set[int]] = {}
    for id, number in sql.rows_for(statements.OWNED, ids):
        if number:
            found.setdefault(id, set()).add(number)
    return found


def save_import(sql: Sql, id: str, numbers: range, *, is_file: bool) -> None:
    sql.rows(statements.SAVE_IMPORT, id=id, first=numbers.start, last=numbers.stop - 1, is_file=is_file)


def imported(sql: Sql, ids: list[str]) -> list[int]:
    """Return the live documents of these imports."""
    return _numbers(sql.rows_for(statements.IMPORTED, ids))


def importer(sql: Sql, number: int) -> str | None:
    """Return the import that a document came from, if any."""
    return next(iter(column_of(sql.rows(statements.IMPORTER, number=number))), None)


def taken(sql: Sql, ids: list[str]) -> set[str]:
    """Return those of the files that have no documents of their own, while something else uses their id."""
    return set(column_of(sql.rows_for(statements.TAKEN, ids)))


def read_from(sql: Sql, spans: Spans) -> list[int]:
    """Return the live documents that were read from these files."""
    return _numbers(sql.rows(statements.READ_FROM, listed=to_json(spans)))


def imported_from(sql: Sql, spans: Spans) -> list[int]:
    """Return the live documents that were imported from these files."""
    return _numbers(sql.rows(statements.IMPORTED_FROM, listed=to_json(spans)))


def sources_of(sql: Sql, numbers: list[int]) -> list[str]:
    """Return the documents' sources. One that has none stands for itself."""
    return column_of(sql.rows_for(statements.SOURCES, numbers))


def forget_emptied(sql: Sql, ids: list[str]) -> None:
    """Forget those of the files and imports that have no document left."""
    sql.rows(statements.FORGET_EMPTIED_FILES, listed=to_json(ids))
    sql.rows(statements.FORGET_EMPTIED_IMPORTS, listed=to_json(ids))


def forget(sql: Sql, spans: Spans) -> None:
    """Forget folders, and the files in them."""
    for statement in statements.FORGET:
        sql.rows(statement, listed=to_json(spans))


def last_number(sql: Sql) -> int:
    """Return the highest number that a file or an import has had."""
    return max(number or 0 for number in column_of(sql.rows(statements.LAST_NUMBERS)))


def _numbers(rows: list[Row]) -> list[int]:
    """Return the documents that an outer join has found."""
    return list(filter(None, column_of(rows)))


def files_of(sql: Sql, ids: list[str]) -> list[Row]:
    """Return each document's id, file and line, whether it was imported, and the file's time and failure."""
    return sql.rows_for(statements.FILES_OF, ids)
