"""Statements that read one field of many documents."""

from sqlalchemy import LargeBinary, bindparam, case, cast, func, select

from tfidf_store.tables.schema import documents, files, home, metadata
from tfidf_store.tables.statements import LISTED, has, owns

_d, _m, _f = documents.c, metadata.c, files.c

# Two values in all cost far less than a row for each document.
_numbers = cast(func.group_concat(_m.document), LargeBinary)
_is_between = _m.document.between(bindparam("low"), bindparam("high"))
_numbers_between = select(_numbers).where(_is_between).correlate(None).scalar_subquery()
METADATA_BETWEEN = select(
    case((func.count() != bindparam("count"), _numbers_between)),
    cast(func.group_concat(_m.json, bindparam("newline")), LargeBinary),
).where(_is_between)
METADATA_LISTED = select(
    _numbers, cast(func.group_concat(_m.json, func.char(10)), LargeBinary)
).outerjoin_from(LISTED, metadata, _m.document == LISTED.c.value)

FILES = (
    select(_f.id, _f.modified)
    .outerjoin_from(LISTED, documents, _d.number == LISTED.c.value)
    .outerjoin(files, has(files, "id", _d.source) & owns(files))
)
HOME_FOLDER = select(home.c.folder)
