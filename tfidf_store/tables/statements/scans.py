"""Statements by which `check` and `reindex` read all documents, and the log."""

from sqlalchemy import and_, bindparam, case, func, select

from tfidf_store.tables.schema import documents, log, metadata
from tfidf_store.tables.statements import is_below_own_end, is_in_own_range
from tfidf_store.tables.statements.documents import as_bytes, row

_d, _m = documents.c, metadata.c
_joined = documents.outerjoin(metadata, _m.document == _d.number)
_text, _title, _json, _headings = (
    func.ifnull(func.length(as_bytes(each)), 0) for each in (_d.text, _d.title, _m.json, _d.headings)
)
# A name that has become a BLOB keeps its bytes, but no lookup finds it.
_can_be_found = and_(*(func.typeof(each) != "blob" for each in (_d.id, _d.source)))

SIZES = (
    select(_d.number, _text + _title + _json + _headings)
    .select_from(_joined)
    .where(_d.number > bindparam("after"), is_below_own_end(_d.number))
    .order_by(_d.number)
    .limit(bindparam("count"))
)
BETWEEN = (
    row(id=as_bytes(_d.id), checksum=case((_can_be_found, _d.checksum)))
    .select_from(_joined)
    .where(_d.number.between(bindparam("low"), bindparam("high")))
    .order_by(_d.number)
)

METADATA_COUNT = select(func.count()).where(is_in_own_range(_m.document))
LOGGED_TOKENS = select(log.c.stream, log.c.tokens).where(
    log.c.number > bindparam("after"), is_below_own_end(log.c.number), log.c.change == 1
)
