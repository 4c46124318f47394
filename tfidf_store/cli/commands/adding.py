"""Commands that bring documents in. They create the store if there is none."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import tfidf_store
from tfidf_store import InvalidInputError, UnreadableFileError
from tfidf_store.cli import options
from tfidf_store.cli.arguments import with_wildcards_expanded
from tfidf_store.cli.failures import finish
from tfidf_store.cli.output import counted, print_json
from tfidf_store.cli.progress import BYTES, progress_bar
from tfidf_store.cli.stores import creating
from tfidf_store.cli.texts import STDIN, read_text
from tfidf_store.cli.values import metadata_from
from tfidf_store.cli.views.reports import print_report

if TYPE_CHECKING:
    from tfidf_store import Report

Overlap = Annotated[
    int | None, Option(metavar="WORDS", min=0, help="Begin a chunk with this many words of the last.")
]
Reset = Annotated[bool, Option("--reset", help="Use only the options given now, not the saved ones.")]


def add(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Files, folders, or - for standard input.")],
    id: Annotated[str | None, Option("--id", metavar="ID", help="The id for standard input.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="A title for standard input.")] = None,
    meta: options.Meta = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
    chunk: options.Chunk = None,
    overlap: Overlap = None,
    encoding: options.Encoding = None,
    reset: Reset = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Add files and folders, or bring them up to date."""
    metadata = metadata_from(meta)
    if paths == [STDIN] and id is not None:
        text = read_text(STDIN, encoding)
        with creating(db) as store:
            report = tfidf_store.Report()
            report.note_change(
                id,
                "updated" if id in store or store.ids(where={"$id": f"{id}#1", "$source": id}) else "added",
            )
            store.add(text, id=id, title=title, metadata=metadata, chunk=chunk, overlap=overlap)
        print_report(report, as_json)
        return
    if STDIN in paths or id is not None or title is not None:
        raise BadParameter("standard input goes alone, as in add - --id ID; --id and --title are only for it")
    with creating(db) as store:
        with progress_bar("Adding", "files") as progress:
            report = store.add_files(
                *with_wildcards_expanded(paths),
                include=include or None,
                exclude=exclude or None,
                metadata=metadata,
                chunk=chunk,
                overlap=overlap,
                encoding=encoding,
                reset=reset,
                progress=progress,
            )
        _conclude(report, as_json)


def sync(
    folder: Annotated[str, Argument(metavar="FOLDER", help="The folder to mirror.")],
    meta: options.Meta = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
    chunk: options.Chunk = None,
    overlap: Overlap = None,
    encoding: options.Encoding = None,
    reset: Reset = False,
    force: Annotated[
        bool, Option("--force", help="Go on though a folder looks unmounted or renamed.")
    ] = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Mirror a folder, with the options that it was added with."""
    metadata = metadata_from(meta)
    with creating(db, is_trial=dry_run) as store:
        with progress_bar("Syncing", "files") as progress:
            report = store.sync(
                folder,
                include=include or None,
                exclude=exclude or None,
                metadata=metadata,
                chunk=chunk,
                overlap=overlap,
                encoding=encoding,
                reset=reset,
                force=force,
                dry_run=dry_run,
                progress=progress,
            )
        _conclude(report, as_json, dry_run)


def import_records(
    files: Annotated[list[str], Argument(metavar="FILE", help="Files, or - for standard input.")],
    id: Annotated[str | None, Option("--id", metavar="FIELD", help="The field with the id.")] = None,
    text: Annotated[list[str] | None, Option(metavar="FIELD", help="A field with text. Repeatable.")] = None,
    title: Annotated[str | None, Option(metavar="FIELD", help="The field with the title.")] = None,
    meta: options.Meta = None,
    chunk: options.Chunk = None,
    overlap: Overlap = None,
    encoding: options.Encoding = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where unclear.")] = None,
    dates: Annotated[str | None, Option(metavar="dmy|mdy", help="Day or month first, where unclear.")] = None,
    replace: Annotated[bool, Option("--replace", help="Let a record take an id that is in use.")] = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Add the records of JSON Lines, JSON, CSV or TSV files, gzipped or not."""
    metadata = metadata_from(meta)
    imported: dict[str, int] = {}
    failed: dict[str, str] = {}
    with creating(db) as store:
        for file in with_wildcards_expanded(files):
            try:
                with progress_bar("Importing", BYTES) as progress:
                    imported[file] = store.import_records(
                        sys.stdin.buffer if file == STDIN else file,
                        id=id,
                        text=text or None,
                        title=title,
                        metadata=metadata,
                        chunk=chunk,
                        overlap=overlap,
                        encoding=encoding,
                        decimal=decimal,
                        dates=dates,
                        replace=replace,
                        progress=progress,
                    )
            except (UnreadableFileError, InvalidInputError) as error:
                failed[file] = str(error)
            except KeyboardInterrupt as interrupt:
                if imported:
                    interrupt.add_note(f"Kept the {counted(len(imported), 'file')} imported before it.")
                raise
        if as_json:
            print_json({"imported": sum(imported.values()), "files": imported, "failed": failed})
        elif imported:
            print(f"{counted(sum(imported.values()), 'record')} imported")
        finish(list(dict.fromkeys(failed.values())))


def _conclude(report: "Report", as_json: bool, dry_run: bool = False) -> None:
    print_report(report, as_json, dry_run)
    finish([f"{path}: {reason}" for path, reason in report.failed.items()])
