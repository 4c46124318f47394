"""A page of an app's own rows, under the app's own conditions, whichever library states them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any
from uuid import UUID

from tfidf_store import Hits, InvalidInputError, Page, Store
from tfidf_store.options import MatchOptions

_FEW_IDS = 200
"""Asking about this many costs no more than asking whether there are as many rows."""
_ROWS_PER_ID = 3
"""Listing so many rows costs as much as asking about one id."""
_KEYS_PER_STATEMENT = 1000
"""Every database takes a list this long."""
_MOST_RESPELLED_WORDS = 20
_WORD_OPTIONS = MatchOptions.__annotations__.keys() - {"where", "boost", "min_score"}


class Rows(ABC):
    """The rows that meet the app's conditions. A row's id is its key as text."""

    key_type: type
    is_sqlite: bool

    @abstractmethod
    def has_more_than(self, count: int) -> bool: ...

    @abstractmethod
    def key_in(self, keys: str | list[Any]) -> Any:
        """Return the condition that a row's key is in a list or, for SQLite, in a JSON array."""

    @abstractmethod
    def select_ids(self, *conditions: Any) -> Iterable[str]: ...

    @abstractmethod
    def select_around_ids(self, before: str, after: str, listed: str | None) -> str:
        """Run `SELECT {before} {the select of ids} {after}` on SQLite, and return its one value.

        If ids are `listed`, as JSON, they are the parameter `:ids`, and the key must equal `listed.value`.
        """

    @abstractmethod
    def select_rows(self, condition: Any) -> Iterable[tuple[str, Any]]:
        """Return each row after its id."""

    def ids(self, among: Sequence[str] | None) -> frozenset[str]:
        """Return the ids of all the rows, or of those among some."""
        if among is not None and not among:
            return frozenset()
        if not self.is_sqlite:
            parts = [self.select_ids()] if among is None else map(self.select_ids, self.conditions(among))
        elif among is None:  # One JSON array is read several times quicker than as many rows.
            parts = [json.loads(self.select_around_ids("json_group_array(tfidf_id) FROM (", ")", None))]
        else:  # Given IN, SQLite may try every id with every row of a joined table.
            each_alone = "json_group_array((", ")) FROM json_each(:ids) AS listed"
            parts = [json.loads(self.select_around_ids(*each_alone, self._as_json(among)))]
        ids = frozenset(filter(None, chain.from_iterable(parts)))  # NULL stands for an id that no row has.
        return frozenset(each for id in ids for each in self._spellings(id)) if self.key_type is UUID else ids

    def load(self, ids: Sequence[str]) -> dict[str, Any]:
        pairs = [pair for condition in self.conditions(ids) for pair in self.select_rows(condition)]
        return {each: row for id, row in pairs for each in self._spellings(id)}

    def conditions(self, ids: Sequence[str]) -> list[Any]:
        """Return conditions that between them choose the rows with these ids."""
        if not ids:
            return []
        if self.is_sqlite:
            return [self.key_in(self._as_json(ids))]
        keys, size = list(self._keys(ids)), _KEYS_PER_STATEMENT
        return [self.key_in(keys[start : start + size]) for start in range(0, len(keys), size)]

    def _as_json(self, ids: Sequence[str]) -> str:
        """SQLite converts text to the key's type by itself. It holds a UUID as hex."""
        return json.dumps([id.replace("-", "") for id in ids] if self.key_type is UUID else ids)

    def _keys(self, ids: Sequence[str]) -> Iterator[Any]:
        """A document that is no row's may have an id that the database would refuse."""
        for id in ids:
            with suppress(ValueError):
                key = self.key_type(id)
                if self.key_type is not int or key.bit_length() < 64:
                    yield key

    def _spellings(self, id: str) -> list[str]:
        return [UUID(id).hex, str(UUID(id))] if self.key_type is UUID else [id]


def search_rows(store: Store, rows: Rows, query: str | None, options: dict[str, Any]) -> Page:
    """The store is only ever told what it may show, so a document that is added meanwhile stays hidden."""
    allowed, are_all = _allowed(store, rows, query, options)
    if query and not are_all and (unknown := _unmatched_words(store, query, allowed)):
        # A respelling may come from a row that the query does not match.
        near = " ".join(f"{word} {word}~" for word in unknown)
        allowed |= _allowed(store, rows, near, {"meaning": 0})[0]
    among = {"$id": {"$in": allowed}}
    where = among if options.get("where") is None else {"$and": [among, options["where"]]}
    options = {**options, "where": where}
    page = store.search_page(query, **options)
    loaded = rows.load([hit.id for hit in page.hits])
    if rows.ids([hit.id for hit in page.hits if hit.id not in loaded]):
        raise InvalidInputError(
            "loading leaves out rows that the conditions allow, so the total would count hidden rows; "
            "where an eager join restricts the rows, write that join in the statement"
        )
    hits = Hits(hit for hit in page.hits if hit.id in loaded)  # A row may have been deleted just now.
    for hit in hits:
        vars(hit)["row"] = loaded[hit.id]
    return replace(page, hits=hits)


def _allowed(
    store: Store, rows: Rows, query: str | None, options: Mapping[str, Any]
) -> tuple[frozenset[str], bool]:
    """Return the ids of the rows that match or, if that is less work, of all. Say whether they are all."""
    if query is not None and not options.get("expand"):  # What `expand` adds depends on the rows.
        words = {name: options[name] for name in options.keys() & _WORD_OPTIONS}
        count = store.count(query, **words)
        if count <= _FEW_IDS or rows.has_more_than(_ROWS_PER_ID * count):
            return rows.ids(store.matches(query, **words)), False
    return rows.ids(None), True


def _unmatched_words(store: Store, query: str, ids: frozenset[str]) -> list[str]:
    words = list(dict.fromkeys(store.analyzer.spellings(query)))[:_MOST_RESPELLED_WORDS]
    where = {"$id": {"$in": ids}}
    return [word for word in words if not store.count(word, literal=True, meaning=0, where=where)]


def in_transaction_of(store: Store, connection: Any) -> Store:
    """Return the store as the app's connection sees it, if it is in that connection's database."""
    with suppress(InvalidInputError):
        return store.using(connection)
    return store
