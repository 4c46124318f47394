"""Statements by which `check` and `reindex` read all documents, and the log."""

from typing import Any

from sqlalchemy import ColumnElement, Integer, LargeBinary, bindparam, case, cast, func, select

from tfidf_store.tables.schema import documents, log, metadata
from tfidf_store.tables.statements import is_below_own_end, is_in_own_range

_d, _m = documents.c, metadata.c
_joined = documents.outerjoin(metadata, _m.document == _d.number)
# A checksum takes 0 for nothing, so that is how it is read.
_integers = {name: func.nullif(_d[name], 0) for name in ("line", "page", "is_chunk", "overlap")}
_strings = {"id": _d.id, "title": _d.title, "source": _d.source, "name": _d.name, "json": _m.json}
_values: dict[str, ColumnElement[Any]] = {"text": _d.text, **_strings, **_integers}


def _size(name: str) -> ColumnElement[int]:
    return func.length(cast(_values[name], LargeBinary))


def _size_if_readable(name: str) -> ColumnElement[int]:
    """Return NULL for a value of the wrong type. A text is only ever read as bytes."""
    kind = "integer" if name in _integers else "text"
    sizes = {kind: _size(name), "null": 0}
    return _size(name) if name == "text" else case(sizes, value=func.typeof(_values[name]))


_next = (
    select(_d.number, *(_size(name).label(name) for name in _values))
    .select_from(_joined)
    .where(_d.number > bindparam("number"), is_below_own_end(_d.number))
    .order_by(_d.number)
    .limit(bindparam("count"))
    .subquery()
)
OUTLINE = select(
    func.count(),
    func.max(_next.c.number),
    func.json_object(*(part for name in _values for part in (name, func.sum(_next.c[name])))),
)

_checksum_of_nothing = _d.number.op("&")(0xFFFFFFFF)  # The CRC of metadata starts from the number.
BETWEEN = (
    select(_d.number, cast(_d.checksum, Integer).label("checksum"))
    .add_columns(func.coalesce(cast(_m.checksum, Integer), _checksum_of_nothing).label("json_checksum"))
    .add_columns(*(value.label(name) for name, value in _values.items()))
    .add_columns(*(_size_if_readable(name).label(f"{name}_size") for name in _values))
    .select_from(_joined)
    .where(_d.number.between(bindparam("low"), bindparam("high")))
)

METADATA_COUNT = select(func.count()).where(is_in_own_range(_m.document))
LOGGED_TOKENS = select(log.c.stream, log.c.tokens).where(
    log.c.number > bindparam("after"), is_below_own_end(log.c.number), log.c.change == 1
)
