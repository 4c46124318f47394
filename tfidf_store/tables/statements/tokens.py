"""Statements on the tokens that have been flushed."""

from sqlalchemy import bindparam, column, delete, func, select, table, update

from tfidf_store.tables.schema import settings, tokens
from tfidf_store.tables.statements import BASE, COLLECTION, LISTED, has, insert_into, is_in_own_range, is_own

_t = tokens.c
_is_listed = _t.number.in_(select(BASE + LISTED.c.value))
_number, _is_ours = _t.number - BASE, is_in_own_range(_t.number)
_is_in_range = is_own(tokens), _t.token >= bindparam("low"), _t.token < bindparam("high")
_as_arrays = select(func.json_group_array(_t.token), func.json_group_array(_number))
_view = table("tfidf_collection_frequencies", column("collection"), column("token"), column("df")).c

NUMBERS = select(func.json_group_array(_number)).outerjoin_from(
    LISTED, tokens, has(tokens, "token", LISTED.c.value)
)
NAMES = select(_number, _t.token).join_from(LISTED, tokens, _t.number == BASE + LISTED.c.value)
WORDS_BETWEEN = _as_arrays.where(*_is_in_range, func.instr(_t.token, " ") == 0)
ANY_BETWEEN = select(_t.number).where(*_is_in_range).limit(1)
EVERYTHING = _as_arrays.where(_is_ours)
IN_ORDER = _as_arrays.where(is_own(tokens))
DFS = select(func.json_group_array(_number), func.json_group_array(_t.df)).where(_is_ours)
FREQUENCIES = select(_view.token, _view.df).where(
    _view.collection == select(settings.c.name).where(settings.c.collection == COLLECTION).scalar_subquery()
)
ADD = insert_into(tokens)
DELETE = delete(tokens).where(_is_listed)
# OR FAIL has the same reason as in `insert_into`.
ADD_TO_DF = update(tokens).prefix_with("OR FAIL").where(_is_listed).values(df=_t.df + bindparam("change"))
