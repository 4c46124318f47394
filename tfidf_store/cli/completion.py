"""What the shell offers on Tab, beyond commands, options and paths."""

from contextlib import suppress

from typer import Context

from tfidf_store import StoreError
from tfidf_store.cli.stores import Db

RANKINGS = ("pivoted", "tfidf", "classic", "sklearn", "bm25")

_MOST_WORDS = 30


def words(context: Context, incomplete: str) -> list[str]:
    """Offer the store's commonest words. A key press never upgrades a store, or prints an error."""
    db = Db(*map(context.params.get, Db._fields))
    with suppress(StoreError, OSError), db.open(readonly=True) as store:
        return store.complete(incomplete, _MOST_WORDS) if incomplete else []
    return []
