"""Commands about stored documents."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Option

from tfidf_store import DocumentNotFoundError
from tfidf_store.cli import options
from tfidf_store.cli.failures import finish
from tfidf_store.cli.output import (
    JsonOutput,
    counted,
    notice,
    print_json,
    print_json_array,
    print_lines,
    print_text,
)
from tfidf_store.cli.stores import document_id, known_name, reading, writing
from tfidf_store.cli.values import filter_from, metadata_from

_STDOUT = "-"


def get(name: options.Id, as_json: options.Json = False, db: options.Db = options.DEFAULT_DB) -> None:
    """Print a document's text."""
    with reading(db) as store:
        document = store.get(document_id(store, name))
    if as_json:
        print_json(asdict(document))
    else:
        print_text(document.text)


def list_documents(
    where: options.Where = None, as_json: options.Json = False, db: options.Db = options.DEFAULT_DB
) -> None:
    """List the documents' ids, oldest first."""
    with reading(db) as store:
        if as_json:
            print_json_array(
                {"id": each.id, "title": each.title, "metadata": each.metadata, "source": each.source}
                for each in store.documents(filter_from(where))
            )
        else:
            print_lines(store.ids(where=filter_from(where)))


def export(
    file: Annotated[str, Argument(metavar="FILE", help="Where to write; - for standard output.")] = _STDOUT,
    where: options.Where = None,
    as_json: Annotated[bool, Option("--json", help="No effect: the output is JSON Lines.")] = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Write the documents as JSON Lines that import reads back."""
    with reading(db) as store:
        number = store.export(JsonOutput() if file == _STDOUT else file, where=filter_from(where))
    if file != _STDOUT:
        notice(f"wrote {counted(number, 'document')} to {file}")


def set_metadata(
    name: options.Id,
    entries: Annotated[list[str], Argument(metavar="KEY=VALUE", help="Or a JSON object; {} clears it.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Replace a document's metadata, without reindexing."""
    metadata = metadata_from(entries, "the metadata")
    with writing(db) as store:
        store.set_metadata(known_name(store, name) or name, metadata)


def remove(
    names: Annotated[
        list[str] | None, Argument(metavar="ID_OR_PATH", help="Ids, or else files or folders.")
    ] = None,
    where: options.Where = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Remove documents from the store. Their files stay."""
    if not names and not where:
        raise BadParameter("name the documents to remove, or choose them with --where")
    allowed = filter_from(where)
    with reading(db) if dry_run else writing(db) as store:
        known = [name for name in names or () if store.ids(name)]
        # An empty name, as from an unset variable, must not stand for the current folder.
        paths = [name for name in names or () if name and name not in known and store.ids_from(name)]
        unknown = [name for name in names or () if name not in known and name not in paths]
        is_by_id = known or not names  # With every name unknown, the filter must not be left to choose alone.
        ids = store.ids(*known, where=allowed) if is_by_id else []
        ids = list(dict.fromkeys(ids + store.ids_from(*paths, where=allowed)))
        number = len(ids)
        if not dry_run:
            with store.transaction():
                number = store.remove(*known, where=allowed) if is_by_id else 0
                number += store.remove_files(*paths, where=allowed)
    if as_json:
        print_json({"removed": number, "ids": ids, "unknown": unknown})
    elif dry_run:
        print_lines(ids)
        notice(f"{counted(number, 'document')} would be removed")
    elif number or not unknown:
        print(f"{counted(number, 'document')} removed")
    finish([str(DocumentNotFoundError(name)) for name in unknown])
