"""Statements on the log."""

from sqlalchemy import (
    LargeBinary,
    bindparam,
    case,
    cast,
    delete,
    func,
    null,
    or_,
    select,
    true,
    union_all,
    update,
)

from tfidf_store.tables.format import BEHIND
from tfidf_store.tables.schema import log
from tfidf_store.tables.statements import BASE, insert_into, is_below_own_end, is_in_own_range
from tfidf_store.tables.statements.followed import is_behind

_l = log.c
_is_newest = _l.number == select(func.max(_l.number)).where(
    is_in_own_range(_l.number)
).scalar_subquery().correlate(None)
_is_later = (_l.number > bindparam("after")) & is_below_own_end(_l.number)

NEWEST_STAMP = union_all(select(case((is_behind, BEHIND), else_=_l.stamp)).where(_is_newest), select(null()))
HEAD = select(_l.number, _l.stamp, _l.backlog, _l.next_document, _l.next_token).where(_is_newest)
STAMP = select(_l.stamp).where(_l.number == bindparam("number"))
LATER = (
    select(_l.number, _l.stamp, _l.next_token, _l.document, _l.change, _l.length, _l.new_tokens, _l.stream)
    .where(_is_later)
    .order_by(_l.number)
)
NEW_TOKENS = select(_l.new_tokens).where(_is_later, _l.new_tokens.is_not(None))
EDITED = select(_l.document).where(_is_later, _l.change == 0, _l.document.is_not(None))
ADDED = select(_l.document, _l.number).where(_is_later, _l.change == 1).order_by(_l.number)
TOKENS = select(_l.tokens).where(_l.number == bindparam("number"))
REMOVED_TOKENS = select(cast(_l.tokens, LargeBinary)).where(_is_later, _l.change == -1)

_held = func.json_each(_l.tokens).table_valued("value")
_sums = (
    select(_held.c.value, func.sum(_l.change).label("change"))
    .select_from(log.join(_held, true()))
    .where(_is_later)
    .group_by(_held.c.value)
    .subquery()
)
FREQUENCY_CHANGES = select(*map(func.json_group_array, _sums.c))

APPEND = insert_into(log)
TRIM = delete(log).where(_l.number >= BASE, _l.number <= bindparam("number"))
STRIP = (
    update(log)
    .prefix_with("OR FAIL")
    .where(_is_later, or_(_l.tokens.is_not(None), _l.new_tokens.is_not(None)))
    .values(new_tokens=null(), tokens=null(), stream=null())
)
