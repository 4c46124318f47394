"""Commands about an app's own tables."""

import os
from contextlib import suppress
from typing import Annotated, Any

from typer import Argument, Exit

import tfidf_store
from tfidf_store import NotAStoreError
from tfidf_store.cli.failures import FAILED
from tfidf_store.cli.options import option
from tfidf_store.cli.output import notice
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import Db, creating, reading, writing
from tfidf_store.cli.views.reports import Detail, print_report
from tfidf_store.wording import counted

_COLUMNS, _QUERY = "Columns", "A query"


def follow(
    table: Annotated[str, Argument(metavar="TABLE", help="A table in the database that --db names.")],
    *,
    id: Annotated[str, option(_COLUMNS, "--id COLUMN", "The key.")] = "id",
    text: Annotated[list[str] | None, option(_COLUMNS, "--text COLUMN", "One with text. Repeatable.")] = None,
    title: Annotated[str | None, option(_COLUMNS, "--title COLUMN", "The one with the title.")] = None,
    metadata: Annotated[
        list[str] | None, option(_COLUMNS, "--metadata COLUMN", "One to filter by. Repeatable.")
    ] = None,
    select: Annotated[str | None, option(_QUERY, "--select SQL", "Take the columns from this query.")] = None,
    also: Annotated[
        list[str] | None,
        option(_QUERY, "--also TABLE[=COLUMN]", "Another table that it reads, and its column with the key."),
    ] = None,
    detail: Detail,
    db: Db,
) -> None:
    """Index a table of an app's database, and stay in step with it."""
    others = {name: column or None for name, _, column in (each.partition("=") for each in also or ())}
    given: dict[str, Any] = {"id": id, "text": text or "text", "title": title, "metadata": metadata or ()}
    had_store = _has_store(db)
    try:
        with (
            creating(db, install=True) as store,
            progress_bar("Indexing", "rows", then_embeds=True) as progress,
        ):
            report = store.follow(table, **given, select=select, also=others, progress=progress)
    except BaseException:
        if not had_store and _has_store(db):
            tfidf_store.Store.drop(db.path)
        raise
    print_report(report, detail, str, noun="row")
    if report.failed:
        raise Exit(FAILED)


def _has_store(db: Db) -> bool:
    if not os.path.exists(db.real_path):
        raise NotAStoreError(f"there is no database at {db.path}; name the app's with --db")
    with suppress(NotAStoreError), reading(db._replace(collection=None)):
        return True
    return False


def unfollow(*, db: Db) -> None:
    """Stop following a table, and remove its triggers and documents. The table stays."""
    with writing(db) as store:
        if store.follows is None:
            notice("no table is followed")
        print(f"{counted(store.unfollow(), 'document')} removed")
