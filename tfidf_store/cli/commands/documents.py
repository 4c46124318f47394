"""Commands about stored documents."""

from contextlib import nullcontext
from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter

from tfidf_store import DocumentNotFoundError
from tfidf_store.cli import options
from tfidf_store.cli.failures import finish
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import OUTPUT, Filters, option
from tfidf_store.cli.output import (
    JsonOutput,
    notice,
    print_ended_by_null,
    print_json,
    print_json_array,
    print_lines,
    print_text,
)
from tfidf_store.cli.stores import Db, reading, writing
from tfidf_store.cli.values import metadata_from
from tfidf_store.wording import counted

_STDOUT = "-"


def get(
    name: options.Id,
    *,
    context: Annotated[
        int | None,
        option(None, "-C --context N", "With N chunks before a chunk, and N after.", min=0, max=10_000),
    ] = None,
    whole: Annotated[bool, option(None, "--whole", "The whole text that a chunk is part of.")] = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Print a document's text. One that is stored in chunks is put together."""
    with reading(db) as store:
        id = Names(store, db).known(name) or name
        is_alone = id in store and context is None and not whole
        document = store.get(id) if is_alone else store.joined(id, around=None if whole else context)
    if as_json:
        print_json(asdict(document))
    else:
        print_text(document.text)


def list_documents(
    *, filters: Filters, null: options.Null = False, as_json: options.Json = False, db: Db
) -> None:
    """List the documents, oldest first."""
    with reading(db) as store:
        where = filters.for_store(store)
        if as_json:
            print_json_array(
                {"id": each.id, "title": each.title, "metadata": each.metadata, "source": each.source}
                for each in store.documents(where)
            )
        else:
            (print_ended_by_null if null else print_lines)(
                Names(store, db).of(store.ids(where=where)).values()
            )


def export(
    file: Annotated[
        str, Argument(metavar="FILE", help="Where to write, if not to standard output.")
    ] = _STDOUT,
    *,
    filters: Filters,
    as_json: Annotated[bool, option(OUTPUT, "--json", "No effect: the output is JSON Lines.")] = False,
    db: Db,
) -> None:
    """Write the documents as JSON Lines that import reads back, or as a .json, .csv or .tsv file."""
    with reading(db) as store:
        number = store.export(JsonOutput() if file == _STDOUT else file, where=filters.for_store(store))
    if file != _STDOUT:
        notice(f"wrote {counted(number, 'document')} to {file}")


def set_metadata(
    name: options.Id,
    entries: Annotated[
        list[str] | None, Argument(metavar="KEY=VALUE", help="Or a JSON object; {} clears it.")
    ] = None,
    *,
    merge: Annotated[bool, option(None, "--merge", "Keep the keys that are not given.")] = False,
    unset: Annotated[
        list[str] | None, option(None, "--unset KEY", "Remove a key, and keep the rest. Repeatable.")
    ] = None,
    db: Db,
) -> None:
    """Replace or change a document's metadata."""
    if not (entries or unset):
        raise BadParameter("give KEY=VALUE, or --unset KEY")
    metadata = metadata_from(entries, "the metadata")
    with writing(db) as store:
        id = Names(store, db).known(name) or name
        if merge or unset:
            store.update_metadata(id, metadata, remove=unset or ())
        else:
            store.set_metadata(id, metadata)


def remove(
    names: Annotated[
        list[str] | None, Argument(metavar="ID_OR_PATH", help="Ids, or else files or folders.")
    ] = None,
    *,
    filters: Filters,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Remove documents from the store. Their files stay."""
    if bool(names) == any(filters):  # Were both allowed, an empty list of names would mean all that pass.
        raise BadParameter("either name the documents to remove, or choose them with --where and --in")
    with reading(db, is_dry_run=True) if dry_run else writing(db) as store:
        allowed, naming = filters.for_store(store), Names(store, db)
        known, paths, unknown = naming.classify(names or ())
        ids = store.ids(*known, where=allowed) if known or allowed else []
        ids = list(dict.fromkeys(ids + store.ids_from(*paths)))
        with nullcontext() if dry_run else store.transaction():
            number = store.remove(*known, where=allowed, dry_run=dry_run)
            number = len(ids) if dry_run else number + store.remove_files(*paths)
        if as_json:
            print_json({"removed": number, "ids": ids, "unknown": unknown})
        elif dry_run:
            print_lines(naming.of(ids).values())
            notice(f"{counted(number, 'document')} would be removed")
        elif number or not unknown:
            print(f"{counted(number, 'document')} removed")
    finish([str(DocumentNotFoundError(name)) for name in unknown])
