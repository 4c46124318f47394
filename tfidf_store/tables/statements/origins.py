"""Statements on where documents came from, and on which documents an id stands for."""

from typing import Any

from sqlalchemy import (
    Delete,
    Select,
    Table,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    null,
    select,
    union_all,
    update,
)

from tfidf_store.tables.schema import documents, files, folders, home, imports, mounts
from tfidf_store.tables.statements import LISTED, has, insert_into, is_own, owns

_SAMPLE_SIZE = 50

_d, _f, _i, _name = documents.c, files.c, imports.c, LISTED.c.value
_chunks = documents.alias()
_is_its_chunk = has(documents, "source", _name) & _d.is_chunk
_original = (
    select(func.coalesce(_d.original, _d.number)).where(_d.number == bindparam("number")).scalar_subquery()
)


def _in_spans(table: Table, *columns: Any) -> Select[Any]:
    low, high = (func.json_extract(LISTED.c.value, end) for end in ("$[0]", "$[1]"))
    # SQLite's planner takes a collection for a few rows, and would scan it unless the join is an outer one.
    is_in_span = is_own(table) & (table.c.id >= low) & (table.c.id < high)
    return select(*columns).outerjoin_from(LISTED, table, is_in_span).where(func.ifnull(table.c.id, "") != "")


def _delete_listed(table: Table) -> Delete:
    return delete(table).where(is_own(table), table.c.id.in_(select(LISTED.c.value)))


ARE_ANY = select(exists(folders.select()) | exists(files.select()) | exists(imports.select()))
LAST_NUMBERS = union_all(*(select(func.max(table.c.last)).where(is_own(table)) for table in (files, imports)))
SOME_FILES = (
    _in_spans(files, _f.id).limit(_SAMPLE_SIZE),
    _in_spans(imports, imports.c.id).where(imports.c.is_file).limit(_SAMPLE_SIZE),
)
FORGET = tuple(
    delete(table).where(is_own(table), table.c.id.in_(_in_spans(table, table.c.id).correlate(None)))
    for table in (folders, files, mounts)
)

HOME = select(home)
ADD_HOME = insert_into(home)
DELETE_HOME = delete(home)
MOUNTS = _in_spans(mounts, mounts.c.id)
ADD_MOUNTS = insert_into(mounts)
DELETE_MOUNTS = _delete_listed(mounts)

FOLDERS = select(folders.c.id, folders.c.options).where(is_own(folders))
FOLDER_IDENTITIES = select(folders.c.id, folders.c.identity).where(is_own(folders))
SAVE_FOLDER = insert(folders).prefix_with("OR REPLACE")
DELETE_FOLDERS = _delete_listed(folders)

# Naming the source lets its index do the counting, so no document's text is touched.
_live = select(func.count()).where(has(documents, "source", _f.id), owns(files)).scalar_subquery()
STAMPS = _in_spans(
    files, _f.id, case((_f.problem.is_(None) & (_live > _f.last - _f.first), _f.stamp)), _f.recipe
)
TIMES = _in_spans(files, _f.id, _f.modified).where(exists().where(owns(files)))
OWN_OPTIONS = _in_spans(files, _f.id, _f.options).where(func.ifnull(_f.options, "") != "")
FILES = select(*list(_f)[1:]).where(is_own(files), _f.id.in_(select(_name)))
LOOKALIKES = select(*list(_f)[1:]).where(
    is_own(files), func.coalesce(_f.identity, _f.modified).in_(select(_name)) | _f.size.in_(select(_name))
)
WITHOUT_DOCUMENTS = select(_f.id).where(is_own(files), ~exists().where(owns(files)))
ADD_FILES = insert_into(files)
FORGET_MARKS = (
    update(files)
    .values(identity="", size=null(), fingerprint=null(), recipe=null())
    .where(has(files, "id", bindparam("file")), _f.identity.is_not_distinct_from(bindparam("was")))
)
DELETE_FILES = _delete_listed(files)
FORGET_EMPTIED_FILES = _delete_listed(files).where(~exists().where(owns(files)))
OWNED = (
    select(_name, _d.number)
    .outerjoin_from(LISTED, files, has(files, "id", _name))
    .outerjoin(documents, owns(files))
)
READ_FROM = _in_spans(files, _d.number).outerjoin(documents, owns(files))

SAVE_IMPORT = insert(imports).prefix_with("OR REPLACE")
IMPORTED = (
    select(_d.number)
    .outerjoin_from(LISTED, imports, has(imports, "id", _name))
    .outerjoin(documents, owns(imports))
)
IMPORTER = select(imports.c.id).where(is_own(imports), _original.between(imports.c.first, imports.c.last))
IMPORTED_FROM = _in_spans(imports, _d.number).outerjoin(documents, owns(imports) & imports.c.is_file)
FORGET_EMPTIED_IMPORTS = _delete_listed(imports).where(~exists().where(owns(imports)))

HOLDERS = (
    select(_name, _d.number, _d.is_chunk, _chunks.c.number)
    .outerjoin_from(LISTED, documents, has(documents, "id", _name))
    .outerjoin(_chunks, has(_chunks, "source", _name) & _chunks.c.is_chunk)
    .where(_d.number.is_not(None) | _chunks.c.number.is_not(None))
)
TAKEN = select(_name).where(
    exists().where(has(documents, "id", _name))
    | exists().where(_is_its_chunk)
    | exists().where(has(imports, "id", _name), owns(imports)),
    ~exists().where(has(files, "id", _name), owns(files)),
)
SOURCES = select(func.coalesce(_d.source, _d.id)).join_from(LISTED, documents, _d.number == _name).distinct()
FILES_OF = (
    select(_d.id, _d.source, _d.line, _i.id.is_not(None), _f.modified, _f.problem.is_not(None))
    .outerjoin_from(LISTED, documents, has(documents, "id", LISTED.c.value))
    .outerjoin(files, has(files, "id", _d.source) & owns(files))
    .outerjoin(imports, has(imports, "id", _d.source) & owns(imports) & _i.is_file)
    .where(func.coalesce(_f.id, _i.id).is_not(None))
)


IMPORTS = select(imports.c.id).where(is_own(imports), imports.c.id.in_(select(LISTED.c.value)))
