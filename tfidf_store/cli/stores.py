"""Finding the store, and opening it as a command needs it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

import tfidf_store
from tfidf_store import NotAStoreError, StoreError, StoreVersionError
from tfidf_store.cli.output import notice
from tfidf_store.cli.progress import progress_bar

if TYPE_CHECKING:
    from tfidf_store import Store

DEFAULT_NAME = "tfidf-store.db"


class Db(NamedTuple):
    """The store that a command works on."""

    db: Annotated[
        str | None,
        Option(
            "--db",
            envvar="TFIDF_STORE_DB",
            metavar="PATH",
            help=f"The store's file. Else $TFIDF_STORE_DB, else {DEFAULT_NAME} here or above.",
        ),
    ] = None
    collection: Annotated[
        str | None,
        Option("--collection", envvar="TFIDF_STORE_COLLECTION", metavar="NAME", help="A collection in it."),
    ] = None

    @property
    def path(self) -> str:
        return _nearest_store() if self.db is None else self.db

    @property
    def real_path(self) -> str:
        return os.path.realpath(os.path.expanduser(self.path))

    @property
    def is_above(self) -> bool:
        """Whether it was found by looking upward."""
        return self.db is None and self.path != DEFAULT_NAME

    def here(self) -> "Db":
        """Return the store that was named, or else the one in this folder, whatever lies above."""
        return self._replace(db=DEFAULT_NAME) if self.is_above else self

    def open(self, **options: Any) -> "Store":
        with progress_bar("Upgrading", "documents") as progress:
            return tfidf_store.Store(self.path, collection=self.collection, progress=progress, **options)


def existing_path(db: Db) -> str:
    if db.db is None and not os.path.exists(db.path):
        raise NotAStoreError("there is no store here or above; make one with add or init, or give --db")
    return db.path


def reading(db: Db, *, is_dry_run: bool = False, serves_all: bool = False) -> "Store":
    """Open a store to read it. One from an older release is upgraded first, though never by a dry run."""
    existing_path(db)
    try:
        store = db.open(readonly=True)
        if is_dry_run or not _may_catch_up(db, store, serves_all):
            return store
        store.close()
        return db.open()
    except StoreVersionError as error:
        if is_dry_run:
            advice = "a dry run upgrades nothing, so back the store up, and run stats to upgrade it"
            raise StoreVersionError(str(error).replace("open it once with write access", advice)) from error
    db.open().close()
    return db.open(readonly=True)


def _may_catch_up(db: Db, store: "Store", serves_all: bool) -> bool:
    """A read applies a followed table's changes, but only Litestream may write to its replica."""
    names = [None, *store.collections()] if serves_all else [db.collection]
    return any(_follows(store, name) for name in names) and not os.path.exists(f"{db.real_path}-txid")


def _follows(store: "Store", collection: str | None) -> bool:
    with suppress(StoreError):  # The command is the one to report that.
        return store.collection(collection).follows is not None
    return False


@contextmanager
def writing(db: Db, *, is_dry_run: bool = False) -> Iterator["Store"]:
    """Open a store that must exist, to change it."""
    reading(db, is_dry_run=is_dry_run).close()
    with creating(db) as store:
        yield store


@contextmanager
def creating(db: Db, *, is_dry_run: bool = False, **settings: Any) -> Iterator["Store"]:
    """Open a store or collection, or make it. A failure or a dry run deletes a new, empty one."""
    if db.is_above and sys.stderr.isatty():
        notice(f"using {db.path}")
    path = db.real_path
    if is_dry_run:
        with suppress(NotAStoreError):
            reading(db, is_dry_run=True).close()
    is_new_file, is_new, is_unwanted = not os.path.exists(path), not exists(db), False
    store = db.open(**settings)
    try:
        yield store
        is_unwanted = is_new and is_dry_run and not len(store)
    except BaseException as error:
        is_unwanted = is_new and not len(store)
        if isinstance(error, KeyboardInterrupt) and not hasattr(error, "__notes__"):
            error.add_note("Any unfinished write was undone.")
        raise
    finally:
        if is_unwanted and db.collection and not is_new_file:
            store.drop_collection(db.collection)
        store.close()
        # The WAL outlives our connections only if another process has opened the store meanwhile.
        if is_unwanted and is_new_file and os.path.exists(path) and not os.path.exists(f"{path}-wal"):
            os.remove(path)


def exists(db: Db) -> bool:
    if db.collection is None:
        return os.path.exists(db.real_path)
    with suppress(NotAStoreError), reading(db):
        return True
    return False


def _nearest_store() -> str:
    """Look upward, as far as this file system goes. Another user's store could be a trap."""
    if os.path.lexists(DEFAULT_NAME):
        if not _is_own(DEFAULT_NAME):
            raise NotAStoreError(f"{DEFAULT_NAME} belongs to another user; to use it, name it with --db")
        return DEFAULT_NAME
    folder = os.getcwd()
    while not os.path.ismount(folder) and folder != (folder := os.path.dirname(folder)):
        if os.path.isfile(path := os.path.join(folder, DEFAULT_NAME)) and _is_own(path):
            return os.path.relpath(path)
    return DEFAULT_NAME


def _is_own(path: str) -> bool:
    if sys.platform == "win32":
        # Python gives no owners there, so we trust only the home folder and this one.
        home = os.path.join(os.path.expanduser("~"), "")
        return path == DEFAULT_NAME or os.path.normcase(path).startswith(os.path.normcase(home))
    return all(
        os.lstat(each).st_uid == os.geteuid()
        for each in (path, os.path.realpath(path))
        if os.path.lexists(each)
    )
