"""The table of commands, and the way from a command line to one of them."""

import os
from importlib import import_module
from typing import Annotated

import typer

import tfidf_store
from tfidf_store.cli.arguments import QueryCommand, command_first
from tfidf_store.cli.failures import exit_code_of
from tfidf_store.cli.groups import flattened
from tfidf_store.cli.help import Command, Program
from tfidf_store.cli.output import PROGRAM, prepare_streams
from tfidf_store.cli.stores import Db

SECTIONS = {
    "Add": {"add": "ingest.add", "sync": "ingest.sync", "import": "ingest.import_records"},
    "An app's tables": {"follow": "tables.follow", "unfollow": "tables.unfollow"},
    "Search": {
        "search": "search.search",
        "count": "search.count",
        "facets": "search.facets",
        "complete": "search.complete",
        "suggest": "search.suggest",
        "sql": "sql.sql",
    },
    "Documents": {
        "get": "documents.get",
        "list": "documents.list_documents",
        "export": "documents.export",
        "set-metadata": "documents.set_metadata",
        "remove": "documents.remove",
    },
    "Scores": {
        "explain": "scores.explain",
        "similar": "scores.similar",
        "similarity": "scores.similarity",
        "duplicates": "scores.duplicates",
        "match": "match.match",
    },
    "Words and weights": {
        "analyze": "weights.analyze",
        "vocabulary": "weights.vocabulary",
        "postings": "weights.postings",
        "term": "weights.term",
        "keywords": "weights.keywords",
        "vector": "weights.vector",
        "table": "weights.table",
    },
    "The store": {
        "init": "upkeep.init",
        "embed": "upkeep.embed",
        "stats": "upkeep.stats",
        "check": "upkeep.check",
        "optimize": "upkeep.optimize",
        "reindex": "upkeep.reindex",
        "backup": "upkeep.backup",
        "clear": "collections.clear",
        "collections": "collections.collections",
        "drop-collection": "collections.drop_collection",
    },
    "Serve": {"serve": "servers.serve", "mcp": "servers.mcp"},
}
"""Each command's module in `commands`, and its function."""

_TAKE_A_QUERY = {"search", "count", "facets", "suggest", "explain", "analyze"}
_COMPLETION_REQUEST = "_TFIDF_STORE_COMPLETE"


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit code."""
    prepare_streams()
    return exit_code_of(lambda: _invoke(command_first(arguments) or ["--help"]))


def build_app(wanted: str | None = None) -> typer.Typer:
    """Importing a command and reading its options takes milliseconds, so a wanted one comes alone."""
    app = typer.Typer(add_completion=not wanted, context_settings={"help_option_names": ["-h", "--help"]})
    if not wanted:
        app.callback(cls=Program)(flattened(_program))
    for section, commands in SECTIONS.items():
        for name in commands.keys() & {wanted} if wanted else commands:
            module, function = commands[name].split(".")
            command = getattr(import_module(f"{__package__}.commands.{module}"), function)
            kind = QueryCommand if name in _TAKE_A_QUERY else Command
            app.command(name, cls=kind, rich_help_panel=section)(flattened(command))
    return app


def _invoke(arguments: list[str]) -> None:
    """Typer's own way of running an app would swallow Ctrl-C, along with its note of what was kept."""
    name = arguments[0] if any(arguments[0] in commands for commands in SECTIONS.values()) else None
    program = typer.main.get_command(build_app(name))
    if name is None and os.environ.get(_COMPLETION_REQUEST):
        program.main(prog_name=PROGRAM)
    called, rest = (f"{PROGRAM} {name}", arguments[1:]) if name else (PROGRAM, arguments)
    with program.make_context(called, rest) as context:
        program.invoke(context)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"{PROGRAM} {tfidf_store.__version__} ({tfidf_store.Stats.kernel} kernel)")
        raise typer.Exit


def _program(
    *,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
    db: Db,
) -> None:
    """Durable, exact TF-IDF and BM25 search in one SQLite file.

    To begin: tfidf-store add FOLDER, then tfidf-store search WORDS.
    """
