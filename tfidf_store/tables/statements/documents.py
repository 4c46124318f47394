"""Statements on documents and their metadata."""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    LargeBinary,
    Select,
    bindparam,
    case,
    cast,
    delete,
    func,
    select,
    update,
)

from tfidf_store.tables.schema import documents, metadata
from tfidf_store.tables.statements import LISTED, has, insert_into, is_in_own_range, is_own

_d, _m = documents.c, metadata.c
_listed_documents = LISTED.outerjoin(documents, _d.number == LISTED.c.value)


def as_bytes(column: ColumnElement[Any]) -> ColumnElement[bytes]:
    """Bytes can be tested against a checksum, and decoded only if they are wanted."""
    return cast(column, LargeBinary)


def row(id: ColumnElement[Any] = _d.id, checksum: ColumnElement[int] = _d.checksum) -> Select[Any]:
    """Select a whole document, in the order that `checksums.is_sound` expects."""
    return (
        select(id, as_bytes(_d.source), _d.line, _d.page, as_bytes(_d.title), as_bytes(_m.json))
        .add_columns(as_bytes(_d.text), _d.is_chunk, _d.overlap, as_bytes(_d.name))
        .add_columns(checksum, _d.number, _m.checksum, as_bytes(_d.headings))
    )


def _rows(is_wanted: ColumnElement[bool]) -> Select[Any]:
    return row().outerjoin_from(LISTED, documents, is_wanted).outerjoin(metadata, _m.document == _d.number)


ROWS = _rows(_d.number == LISTED.c.value)
ROWS_BY_ID = _rows(has(documents, "id", LISTED.c.value))

IDS = select(_d.id).select_from(_listed_documents)
SOURCES = select(_d.source).select_from(_listed_documents)
NAMES = select(_d.name).select_from(_listed_documents)
ORIGINALS = select(func.coalesce(_d.original, _d.number)).select_from(_listed_documents)
SET_KEYS = select(_d.set_keys).select_from(_listed_documents)
WHOLES = select(case((_d.is_chunk, _d.source), else_=_d.id)).select_from(_listed_documents)
METADATA = select(_m.document, as_bytes(_m.json), _m.checksum).outerjoin_from(
    LISTED, metadata, _m.document == LISTED.c.value
)

WITH_IDS = select(_d.number).outerjoin_from(LISTED, documents, has(documents, "id", LISTED.c.value))
WITH_SOURCES = select(_d.number).outerjoin_from(LISTED, documents, has(documents, "source", LISTED.c.value))
NUMBER = select(_d.number).where(has(documents, "id", bindparam("id")))
NUMBERS = select(_d.number).where(is_in_own_range(_d.number)).order_by(_d.number)
LAST_NUMBER = select(func.max(_d.number)).where(is_in_own_range(_d.number))
COUNT = select(func.count()).where(is_own(documents))

ADD = insert_into(documents)
ADD_METADATA = insert_into(metadata)
SET_ORIGINAL = update(documents).values(original=bindparam("was")).where(_d.number == bindparam("now"))
SAVE_SET_KEYS = (
    update(documents)
    .values(set_keys=bindparam("listed_keys"))
    .where(_d.number == bindparam("now"), _d.name.is_not(None))
    .where(_d.set_keys.is_distinct_from(bindparam("listed_keys")))
)
DELETE_BETWEEN = (
    delete(documents).where(_d.number.between(bindparam("low"), bindparam("high"))),
    delete(metadata).where(_m.document.between(bindparam("low"), bindparam("high"))),
)
DELETE = delete(documents).where(_d.number.in_(select(LISTED.c.value)))
DELETE_METADATA = delete(metadata).where(_m.document.in_(select(LISTED.c.value)))
