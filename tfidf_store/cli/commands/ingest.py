"""Commands that bring documents in. They create the store if there is none."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, BadParameter, Exit

import tfidf_store
from tfidf_store import InvalidInputError, Report, UnreadableFileError
from tfidf_store.cli import options
from tfidf_store.cli.analyzers import Words, settings_from
from tfidf_store.cli.arguments import with_wildcards_expanded
from tfidf_store.cli.failures import FAILED, finish
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import option
from tfidf_store.cli.output import notice, print_json, with_flags
from tfidf_store.cli.progress import BYTES, progress_bar
from tfidf_store.cli.stores import Db, creating, exists
from tfidf_store.cli.stores import reading as existing
from tfidf_store.cli.texts import STDIN, read_text
from tfidf_store.cli.values import metadata_from
from tfidf_store.cli.views.reports import Detail, print_report
from tfidf_store.wording import counted

if TYPE_CHECKING:
    from tfidf_store import Store

_READING, _FOLDERS, _FIELDS = "Reading", "Folders", "Fields"

Language = Annotated[str | None, option(_READING, "--language NAME", "A new store stems words in it.")]


class Reading(NamedTuple):
    meta: Annotated[
        list[str] | None, option(_READING, "--meta KEY=VALUE", "Metadata, or a JSON object. Repeatable.")
    ] = None
    chunk: Annotated[int | None, option(_READING, "--chunk WORDS", "Split texts into chunks.", min=1)] = None
    overlap: Annotated[
        int | None, option(_READING, "--overlap WORDS", "Begin a chunk with the end of the last.", min=0)
    ] = None
    encoding: Annotated[str | None, option(_READING, "--encoding NAME", "Do not detect the encoding.")] = None

    def for_store(self) -> dict[str, Any]:
        given = self._asdict()
        return {"metadata": metadata_from(given.pop("meta")), **given}


class Choosing(NamedTuple):
    include: Annotated[list[str] | None, option(_FOLDERS, "--include GLOB", "Only these. Repeatable.")] = None
    exclude: Annotated[
        list[str] | None, option(_FOLDERS, "--exclude GLOB", "Not these, as in .gitignore. Repeatable.")
    ] = None
    reset: Annotated[bool, option(_FOLDERS, "--reset", "Forget the options that were saved.")] = False

    def for_store(self) -> dict[str, Any]:
        return {"include": self.include or None, "exclude": self.exclude or None, "reset": self.reset}


@contextmanager
def _opening(db: Db, language: str | None, is_dry_run: bool = False) -> Iterator["Store"]:
    """Make a store in the language. One that exists must have it already, whatever its other settings."""
    analyzer = None if language is None else tfidf_store.Analyzer(**settings_from(Words(language)))
    with creating(
        db, is_dry_run=is_dry_run, analyzer=analyzer if analyzer and not exists(db) else None
    ) as store:
        if analyzer and analyzer.language != store.analyzer.language:
            raise InvalidInputError(
                f"the store's language is {store.analyzer.language or 'none'}; "
                f"leave --language out, or change it first with: reindex --language {language}"
            )
        yield store


def add(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Files, folders, or - for standard input.")],
    *,
    id: Annotated[str | None, option("Standard input", "--id ID", "Its id.")] = None,
    title: Annotated[str | None, option("Standard input", "--title TEXT", "Its title.")] = None,
    reading: Reading,
    language: Language = None,
    choosing: Choosing,
    detail: Detail,
    db: Db,
) -> None:
    """Add files and folders, or bring them up to date."""
    given = reading.for_store()
    if paths == [STDIN] and id is not None:
        text, report = read_text(STDIN, given.pop("encoding")), Report()
        with _opening(db, language) as store:
            is_there = id in store or store.ids(where={"$id": f"{id}#1", "$source": id})
            report.note_change(id, "updated" if is_there else "added")
            store.add(text, id=id, title=title, **given)
        print_report(report, detail, str)
        return
    if STDIN in paths or id is not None or title is not None:
        raise BadParameter("standard input goes alone, as in add - --id ID; --id and --title are only for it")
    with _opening(db, language) as store:
        with progress_bar("Adding", "files", then_embeds=True) as progress:
            paths = with_wildcards_expanded(paths)
            report = store.add_files(*paths, **given, **choosing.for_store(), progress=progress)
        print_report(report, detail, Names(store, db).of_file)
        if report.failed:
            raise Exit(FAILED)


def sync(
    folder: Annotated[
        str | None, Argument(metavar="FOLDER", help="The folder, if not all that were added.")
    ] = None,
    *,
    reading: Reading,
    language: Language = None,
    choosing: Choosing,
    watch: Annotated[bool, option(None, "--watch", "Go on syncing as files change, until Ctrl-C.")] = False,
    force: Annotated[bool, option(None, "--force", "Go on though a folder looks unmounted.")] = False,
    dry_run: options.DryRun = False,
    detail: Detail,
    db: Db,
) -> None:
    """Mirror folders, with the options that they were added with, or a followed table."""
    if watch and (force or dry_run):
        raise BadParameter("it goes with neither --force nor --dry-run", param_hint="--watch")
    given = reading.for_store() | choosing.for_store()
    if folder is None:
        existing(db, is_dry_run=dry_run).close()
    with _opening(db, language, dry_run) as store:
        noun = "row" if store.follows else "file"
        with progress_bar("Syncing", f"{noun}s", then_embeds=True) as progress:
            report = store.sync(folder, **given, force=force, dry_run=dry_run, progress=progress)
        if folder is None and not (store.folders() or store.follows) and report == Report():
            notice("no folder has been added; name one")
        name_of = str if store.follows else Names(store, db).of_file
        print_report(report, detail, name_of, dry_run, noun=noun)
        if watch:
            from tfidf_store.cli.watch import sync_on_changes

            with suppress(KeyboardInterrupt):
                for later in sync_on_changes(store, folder, report, db.real_path, name_of):
                    print_report(later, detail, name_of, is_watched=True, noun=noun)
        elif report.failed.keys() - report.skipped_before:
            raise Exit(FAILED)


def import_records(
    files: Annotated[list[str], Argument(metavar="FILE", help="Files, or - for standard input.")],
    *,
    id: Annotated[str | None, option(_FIELDS, "--id FIELD", "The field with the id.")] = None,
    text: Annotated[list[str] | None, option(_FIELDS, "--text FIELD", "One with text. Repeatable.")] = None,
    title: Annotated[str | None, option(_FIELDS, "--title FIELD", "The field with the title.")] = None,
    decimal: Annotated[
        str | None, option(_FIELDS, "--decimal .|,", "The decimal mark, where unclear.")
    ] = None,
    dates: Annotated[
        str | None, option(_FIELDS, "--dates dmy|mdy", "Day or month first, where unclear.")
    ] = None,
    reading: Reading,
    language: Language = None,
    replace: Annotated[bool, option(None, "--replace", "Let a record take an id that is in use.")] = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Add the records of JSON Lines, JSON, CSV or TSV files, gzipped or not."""
    given: dict[str, Any] = reading.for_store() | {"id": id, "text": text or None, "title": title}
    given |= {"decimal": decimal, "dates": dates, "replace": replace}
    imported: dict[str, int] = {}
    failed: dict[str, str] = {}
    with _opening(db, language) as store:
        for file in with_wildcards_expanded(files):
            try:
                with progress_bar("Importing", BYTES, then_embeds=True) as progress:
                    source = sys.stdin.buffer if file == STDIN else file
                    imported[file] = store.import_records(source, **given, progress=progress)
            except (UnreadableFileError, InvalidInputError) as error:
                failed[file] = with_flags(str(error))
            except KeyboardInterrupt as interrupt:
                if imported:
                    interrupt.add_note(f"Kept the {counted(len(imported), 'file')} imported before it.")
                raise
        if as_json:
            print_json({"imported": sum(imported.values()), "files": imported, "failed": failed})
        elif imported:
            print(f"{counted(sum(imported.values()), 'record')} imported")
        finish(list(dict.fromkeys(failed.values())))
