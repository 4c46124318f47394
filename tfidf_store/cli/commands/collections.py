"""Commands about whole collections."""

import sys
from typing import Annotated

import typer

from tfidf_store.cli import options
from tfidf_store.cli.failures import finish
from tfidf_store.cli.output import notice, safe
from tfidf_store.cli.stores import Db, reading, writing
from tfidf_store.cli.views.tables import print_figures
from tfidf_store.wording import counted

Yes = Annotated[bool, options.option(None, "-y --yes", "Do not ask first.")]


def collections(*, as_json: options.Json = False, db: Db) -> None:
    """List the file's named collections, with their numbers of documents."""
    with reading(db._replace(collection=None)) as store:
        sizes = {name: len(store.collection(name)) for name in store.collections()}
    if not sizes:
        notice("no named collections; add --collection NAME makes one")
    print_figures(("collection", "documents"), sizes, as_json)


def drop_collection(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The collection to drop.")],
    *,
    yes: Yes = False,
    db: Db,
) -> None:
    """Remove a collection, with its documents and settings."""
    with writing(db._replace(collection=name)) as store:
        _confirm(f"Drop {name} and its {counted(len(store), 'document')} from {db.path}?", yes)
        print(f"{counted(store.drop_collection(name), 'document')} removed")


def clear(*, yes: Yes = False, db: Db) -> None:
    """Remove every document, and forget the saved folders. Settings and files stay."""
    with writing(db) as store:
        _confirm(f"Remove {counted(len(store), 'document')} from {db.collection or db.path}?", yes)
        print(f"{counted(store.clear(), 'document')} removed")


def _confirm(question: str, is_agreed: bool) -> None:
    """Ask a person at a terminal. A script has said what it wants."""
    if sys.stdin.isatty() and not is_agreed:
        print(safe(question), "[y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            finish(["nothing was removed"])
