"""The tokens that have been flushed: their numbers and document frequencies."""

import json
from collections.abc import Sequence
from typing import Any

from tfidf_store.database.sql import Sql, to_json
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables.compiled import tokens as statements
from tfidf_store.tables.format import first_number
from tfidf_store.tables.inserts import insert_rows

_TOKEN_STOP = 1 << 29
_LAST_CHARACTER = "\U0010ffff"


def numbers(sql: Sql, wanted: Sequence[str]) -> list[int | None]:
    """Return each token's number, or None if it has none."""
    found: list[int | None] = json.loads(sql.rows_for(statements.NUMBERS, wanted)[0][0])
    _possible(list(filter(None, found)))
    return found


def names(sql: Sql, wanted: Sequence[int]) -> dict[int, str]:
    """Return the token that has each of these numbers."""
    found: dict[int, str] = dict(sql.rows_for(statements.NAMES, wanted))
    _texts(list(found.values()))
    return found


def starting_with(sql: Sql, prefix: str) -> tuple[list[str], list[int]]:
    """Return the tokens that have the prefix and are no n-grams, and their numbers."""
    found, numbered = _arrays(sql, statements.WORDS_BETWEEN, low=prefix, high=prefix + _LAST_CHARACTER)
    return _texts(found), _possible(numbered)


def has_any_starting_with(sql: Sql, prefix: str) -> bool:
    return bool(sql.rows(statements.ANY_BETWEEN, low=prefix, high=prefix + _LAST_CHARACTER))


def everything(sql: Sql) -> tuple[list[str], list[int]]:
    """Return all tokens, and their numbers."""
    found, numbered = _arrays(sql, statements.EVERYTHING)
    return _texts(found), _possible(numbered)


def in_order(sql: Sql) -> tuple[list[str], list[int]]:
    """Return what `everything` does, as the index of names has it, which leaves a sort little to do."""
    found, numbered = _arrays(sql, statements.IN_ORDER)
    return _texts(found), _possible(numbered)


def dfs(sql: Sql) -> tuple[list[int], list[int]]:
    """Return all tokens' numbers, and their df at the last flush."""
    return _arrays(sql, statements.DFS)


def frequencies(sql: Sql) -> dict[str, int]:
    """Return each live token's df, as the view that any SQLite client sees sums it."""
    return dict(sql.rows(statements.FREQUENCIES))


def add(sql: Sql, new_numbers: list[int], new_names: list[str], new_dfs: list[int]) -> None:
    keys = list(map(first_number(sql.collection).__add__, new_numbers)) if sql.collection else new_numbers
    insert_rows(sql, statements.ADD, number=keys, token=new_names, df=new_dfs)


def add_to_df(sql: Sql, changed: list[int], change: int) -> None:
    sql.rows(statements.ADD_TO_DF, listed=to_json(changed), change=change)


def remove(sql: Sql, gone: list[int]) -> None:
    sql.rows_for(statements.DELETE, gone)


def _arrays(sql: Sql, statement: str, **values: str) -> tuple[list[Any], list[Any]]:
    """Many short rows come much sooner as two JSON arrays."""
    [(left, right)] = sql.rows(statement, **values)
    return json.loads(left), json.loads(right)


def _texts(names: list[Any]) -> list[str]:
    if not set(map(type, names)) <= {str}:
        raise CorruptStoreError("a token is not text")
    return names


def _possible(numbers: list[Any]) -> list[Any]:
    if numbers and not 0 <= min(numbers) <= max(numbers) < _TOKEN_STOP:
        raise CorruptStoreError("a token has an impossible number")
    return numbers
