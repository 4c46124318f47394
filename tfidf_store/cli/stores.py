"""Opening the store as a command needs it, and finding the documents that a user names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import tfidf_store
from tfidf_store import DocumentNotFoundError, InvalidInputError, StoreVersionError
from tfidf_store.cli.output import counted

if TYPE_CHECKING:
    from tfidf_store import Analyzer, Store


def reading(db: str) -> "Store":
    """Open a store to read it. One from an older release is upgraded first."""
    try:
        return tfidf_store.Store(db, readonly=True)
    except StoreVersionError:
        tfidf_store.Store(db).close()
        return tfidf_store.Store(db, readonly=True)


@contextmanager
def writing(db: str) -> Iterator["Store"]:
    """Open a store that must exist, to change it."""
    reading(db).close()
    with creating(db) as store:
        yield store


@contextmanager
def creating(
    db: str, analyzer: "Analyzer | None" = None, ranking: str | None = None, *, is_trial: bool = False
) -> Iterator["Store"]:
    """Open a store or make one. A new one that is still empty does not outlast a failure or a trial."""
    path = path_of(db)
    is_new, is_unwanted = not os.path.exists(path), False
    store = tfidf_store.Store(db, analyzer=analyzer, ranking=ranking)
    try:
        yield store
        is_unwanted = is_new and is_trial and not len(store)
    except BaseException as error:
        is_unwanted = is_new and not len(store)
        if isinstance(error, KeyboardInterrupt) and not hasattr(error, "__notes__"):
            error.add_note("Any unfinished write was undone.")
        raise
    finally:
        store.close()
        # The WAL outlives our connections only if another process has opened the store meanwhile.
        if is_unwanted and os.path.exists(path) and not os.path.exists(f"{path}-wal"):
            os.remove(path)


def path_of(db: str) -> str:
    return os.path.realpath(os.path.expanduser(db))


def known_name(store: "Store", name: str) -> str | None:
    """Return the id that a user means: the name itself, or else the id of the file that it is."""
    if not name:  # As from an unset variable.
        return None
    return name if store.ids(name) else next(filter(store.ids, [store.file_id(name)]), None)


def document_id(store: "Store", name: str) -> str:
    """Return the id of the one document that a user means."""
    known = known_name(store, name)
    if known is None:
        raise DocumentNotFoundError(name)
    first, *others = store.ids(known)
    if others:
        parts = counted(len(others) + 1, "document")
        raise InvalidInputError(f"{name} is stored as {parts}; name one, such as {first!r}")
    return first
