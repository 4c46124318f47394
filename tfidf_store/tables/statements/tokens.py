"""Statements on the tokens that have been flushed."""

from sqlalchemy import bindparam, column, delete, func, select, table, update

from tfidf_store.tables.schema import tokens
from tfidf_store.tables.statements import LISTED

_t = tokens.c
_is_listed = _t.number.in_(select(LISTED.c.value))
_is_in_range = _t.token >= bindparam("low"), _t.token < bindparam("high")
_as_arrays = select(func.json_group_array(_t.token), func.json_group_array(_t.number))

NUMBERS = select(_t.number).outerjoin_from(LISTED, tokens, _t.token == LISTED.c.value)
NAMES = select(_t.number, _t.token).join_from(LISTED, tokens, _t.number == LISTED.c.value)
WORDS_BETWEEN = _as_arrays.where(*_is_in_range, func.instr(_t.token, " ") == 0)
EVERYTHING = _as_arrays
DFS = select(func.json_group_array(_t.number), func.json_group_array(_t.df))
FREQUENCIES = select(table("tfidf_frequencies", column("token"), column("df")))
DELETE = delete(tokens).where(_is_listed)
ADD_TO_DF = update(tokens).where(_is_listed).values(df=_t.df + bindparam("change"))
