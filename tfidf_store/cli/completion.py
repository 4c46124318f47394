"""What the shell offers on Tab, beyond commands, options and paths."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from typer import Context

from tfidf_store import StoreError
from tfidf_store.cli.stores import Db

if TYPE_CHECKING:
    from tfidf_store import Store

FILE_FIELDS = ("modified", "type", "folder")
RANKINGS = ("relevance", "pivoted", "tfidf", "classic", "sklearn", "bm25")

_MOST_WORDS = 30


def words(context: Context, incomplete: str) -> list[str]:
    """Offer the store's commonest words."""
    return _offered(context, lambda store: store.complete(incomplete, _MOST_WORDS) if incomplete else [])


def keys(context: Context, incomplete: str) -> list[str]:
    """Offer the metadata keys that a shell takes without quotes."""
    known = _offered(context, lambda store: store.metadata_keys())
    return [key for key in known if key.startswith(incomplete) and re.fullmatch(r"[\w.-]+", key)]


def fields(context: Context, incomplete: str) -> list[str]:
    """Offer those, and the fields of files."""
    own = (name for name in FILE_FIELDS if name.startswith(incomplete))
    return list(dict.fromkeys([*keys(context, incomplete), *own]))


def _offered(context: Context, ask: Callable[["Store"], Iterable[str]]) -> list[str]:
    """A key press never upgrades a store, or prints an error."""
    db = Db(*map(context.params.get, Db._fields))
    with suppress(StoreError, OSError), db.open(readonly=True) as store:
        return list(ask(store))
    return []
