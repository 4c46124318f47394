"""Statements on the log."""

from sqlalchemy import LargeBinary, bindparam, case, cast, delete, func, null, or_, select, union_all, update

from tfidf_store.tables.schema import log
from tfidf_store.tables.statements import BASE, is_below_own_end, is_in_own_range

_l = log.c
_is_newest = _l.number == select(func.max(_l.number)).where(
    is_in_own_range(_l.number)
).scalar_subquery().correlate(None)
_is_later = (_l.number > bindparam("after")) & is_below_own_end(_l.number)

NEWEST_STAMP = union_all(select(_l.stamp).where(_is_newest), select(null()))
HEAD = select(_l.number, _l.stamp, _l.backlog, _l.next_document, _l.next_token).where(_is_newest)
STAMP = select(_l.stamp).where(_l.number == bindparam("number"))
_removed_tokens = case((_l.change == -1, cast(_l.tokens, LargeBinary)))
LATER = (
    select(_l.number, _l.stamp, _l.next_token, _l.document, _l.change, _l.length, _l.new_tokens)
    .add_columns(_l.stream, _removed_tokens)
    .where(_is_later)
    .order_by(_l.number)
)
NEW_TOKENS = select(_l.new_tokens).where(_is_later, _l.new_tokens.is_not(None))
EDITED = select(_l.document).where(_is_later, _l.change == 0, _l.document.is_not(None))
ADDED = select(_l.document, _l.number).where(_is_later, _l.change == 1).order_by(_l.number)
TOKENS = select(_l.tokens).where(_l.number == bindparam("number"))

TRIM = delete(log).where(_l.number >= BASE, _l.number <= bindparam("number"))
STRIP = (
    update(log)
    .prefix_with("OR FAIL")
    .where(_is_later, or_(_l.tokens.is_not(None), _l.new_tokens.is_not(None)))
    .values(new_tokens=null(), tokens=null(), stream=null())
)
