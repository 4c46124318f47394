"""Statements on what a collection follows, and on the rows that wait to be indexed."""

from sqlalchemy import bindparam, case, cast, column, delete, exists, func, or_, select, table, update
from sqlalchemy.types import LargeBinary

from tfidf_store.tables.schema import documents, failed_rows, followed, metadata, queue
from tfidf_store.tables.statements import LISTED, has, insert_into, is_own

_f, _d, _key = followed.c, documents.c, queue.c.key
_schema_version = select(table("pragma_schema_version", column("schema_version"))).scalar_subquery()
_has_new_schema = _f.schema_version.is_distinct_from(_schema_version)
is_behind = exists().where(is_own(followed), or_(_has_new_schema, exists().where(is_own(queue))))

IS_BEHIND = select(is_behind)
SAVED = select(_f.source, _f.definitions, _has_new_schema).where(is_own(followed))
SOURCE = select(_f.source).where(is_own(followed))
SAVE = insert_into(followed)
FORGET = delete(followed).where(is_own(followed))
SCHEMA_VERSION = select(_schema_version)
CARRY_SCHEMA_VERSION = (
    update(followed).values(schema_version=_schema_version).where(_f.schema_version == bindparam("was"))
)

QUEUED = select(
    case({"text": cast(_key, LargeBinary), "blob": func.hex(_key)}, value=func.typeof(_key), else_=_key)
).where(is_own(queue))
CLEAR_QUEUE = delete(queue).where(is_own(queue))

FAILED = select(failed_rows.c.id, failed_rows.c.problem).where(is_own(failed_rows))
ADD_FAILED = insert_into(failed_rows)
CLEAR_FAILED = delete(failed_rows).where(is_own(failed_rows))
FORGET_FAILED = CLEAR_FAILED.where(failed_rows.c.id.in_(select(LISTED.c.value)))

IDS = select(_d.id).where(is_own(documents))
STORED = (
    select(_d.id, _d.number, _d.title, _d.text, func.coalesce(metadata.c.json, ""))
    .outerjoin_from(LISTED, documents, has(documents, "id", LISTED.c.value))
    .outerjoin(metadata, metadata.c.document == _d.number)
)
