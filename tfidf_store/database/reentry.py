"""Calls on a store from inside one of its writes, as by a generator of documents or a progress callback."""

import sqlite3
from collections.abc import Callable

from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError

under_way: dict[sqlite3.Connection, tuple[int, Callable[[], None]]] = {}
"""For each connection in the middle of a write, its collection and what makes that one's index whole."""


def before_reading_index(sql: Sql) -> None:
    collection, make_whole = under_way.get(sql.driver, (None, None))
    if make_whole and collection == sql.collection:
        make_whole()


def before_writing(sql: Sql) -> None:
    if sql.driver in under_way:
        raise InvalidInputError(
            "cannot write to the store from inside another write, as in add_many's iterable or a progress "
            "callback; make the two calls one after the other in a transaction()"
        )
