"""Settled tokens: their numbers and document frequencies."""

import json
from collections.abc import Sequence

from sqlalchemy import bindparam, column, delete, func, select, table, update

from tfidf_store.database.sql import LISTED, Sql, Statement, column_of, to_json
from tfidf_store.tables.schema import tokens

_LAST_CHARACTER = "\U0010ffff"

_is_word = func.instr(tokens.c.token, " ") == 0
_NUMBERS = Statement(
    lambda: select(func.coalesce(tokens.c.number, LISTED.c.value)).outerjoin_from(
        LISTED, tokens, tokens.c.token == LISTED.c.value
    )
)
_NAMES = Statement(
    lambda: select(tokens.c.number, tokens.c.token).join_from(
        LISTED, tokens, tokens.c.number == LISTED.c.value
    )
)
_BETWEEN = Statement(
    lambda: select(tokens.c.token, tokens.c.number).where(
        tokens.c.token >= bindparam("low"), tokens.c.token < bindparam("high"), _is_word
    )
)
_as_arrays = select(func.json_group_array(tokens.c.token), func.json_group_array(tokens.c.number))
_ALL_TOKENS = Statement(lambda: _as_arrays)
_ALL_WORDS = Statement(lambda: _as_arrays.where(_is_word))
_SETTLED = Statement(lambda: select(tokens.c.number, tokens.c.df))
_FREQUENCIES = Statement(lambda: select(table("tfidf_frequencies", column("token"), column("df"))))
_DELETE = Statement(lambda: delete(tokens).where(tokens.c.number.in_(select(LISTED.c.value))))
_ADD_TO_DF = Statement(
    lambda: (
        update(tokens)
        .where(tokens.c.number.in_(select(LISTED.c.value)))
        .values(df=tokens.c.df + bindparam("change"))
    )
)


def numbers_or_names(sql: Sql, names: Sequence[str]) -> list[int | str]:
    """Return each token's number, or its name if it is not settled."""
    return column_of(sql.rows_for(_NUMBERS, names))


def names(sql: Sql, wanted: list[int]) -> dict[int, str]:
    """Return the token that has each of these numbers."""
    return dict(sql.rows_for(_NAMES, wanted))


def starting_with(sql: Sql, prefix: str) -> list[tuple[str, int]]:
    """Return the tokens that have the prefix and are no n-grams, with their numbers."""
    return sql.rows(_BETWEEN, low=prefix, high=prefix + _LAST_CHARACTER)


def everything(sql: Sql, with_ngrams: bool) -> tuple[list[str], list[int]]:
    """Return all tokens, and their numbers."""
    [(listed_names, listed_numbers)] = sql.rows(_ALL_TOKENS if with_ngrams else _ALL_WORDS)
    return json.loads(listed_names), json.loads(listed_numbers)


def settled_dfs(sql: Sql) -> list[tuple[int, int]]:
    """Return each token's number and settled df."""
    return sql.rows(_SETTLED)


def frequencies(sql: Sql) -> dict[str, int]:
    """Return each live token's df, as the view that any SQLite client sees sums it."""
    return dict(sql.rows(_FREQUENCIES))


def add(sql: Sql, new_numbers: list[int], new_names: list[str], dfs: list[int]) -> None:
    sql.insert(tokens, number=new_numbers, token=new_names, df=dfs)


def add_to_df(sql: Sql, changed: list[int], change: int) -> None:
    sql.rows(_ADD_TO_DF, listed=to_json(changed), change=change)


def remove(sql: Sql, dead: list[int]) -> None:
    sql.rows_for(_DELETE, dead)
