"""The table of commands, and the way from a command line to one of them."""

from collections.abc import Callable
from typing import Annotated

import typer
from typer.core import TyperCommand

from tfidf_store import __version__
from tfidf_store.cli import options
from tfidf_store.cli.arguments import QueryCommand, command_first
from tfidf_store.cli.commands import adding, documents, model, searching, upkeep
from tfidf_store.cli.failures import exit_code_of
from tfidf_store.cli.output import PROGRAM, prepare_streams

SECTIONS: dict[str, dict[str, Callable[..., None]]] = {
    "Add": {"add": adding.add, "sync": adding.sync, "import": adding.import_records},
    "Search": {
        "search": searching.search,
        "count": searching.count,
        "facets": searching.facets,
        "complete": searching.complete,
        "suggest": searching.suggest,
    },
    "Documents": {
        "get": documents.get,
        "list": documents.list_documents,
        "export": documents.export,
        "set-metadata": documents.set_metadata,
        "remove": documents.remove,
    },
    "The vector-space model": {
        "explain": model.explain,
        "keywords": model.keywords,
        "vector": model.vector,
        "similar": model.similar,
        "similarity": model.similarity,
        "duplicates": model.duplicates,
        "vocabulary": model.vocabulary,
        "postings": model.postings,
        "analyze": model.analyze,
    },
    "The store": {
        "init": upkeep.init,
        "stats": upkeep.stats,
        "check": upkeep.check,
        "optimize": upkeep.optimize,
        "reindex": upkeep.reindex,
        "backup": upkeep.backup,
        "mcp": upkeep.mcp,
    },
}
_TAKE_A_QUERY = {"search", "count", "facets", "suggest", "explain", "analyze"}


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit code."""
    prepare_streams()
    return exit_code_of(lambda: _invoke(command_first(arguments) or ["--help"]))


def build_app(wanted: str | None = None) -> typer.Typer:
    """Typer takes milliseconds to read each command's options, so the one that is wanted comes alone."""
    app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(_program)
    is_known = any(wanted in commands for commands in SECTIONS.values())
    for section, commands in SECTIONS.items():
        for name, function in commands.items():
            if name == wanted or not is_known:
                kind = QueryCommand if name in _TAKE_A_QUERY else TyperCommand
                app.command(name, cls=kind, rich_help_panel=section)(function)
    return app


def _invoke(arguments: list[str]) -> None:
    """Typer's own way of running an app would swallow Ctrl-C, along with its note of what was kept."""
    program = typer.main.get_command(build_app(arguments[0]))
    with program.make_context(PROGRAM, arguments) as context:
        program.invoke(context)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(PROGRAM, __version__)
        raise typer.Exit


def _program(
    db: options.Db = options.DEFAULT_DB,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Durable, exact TF-IDF and BM25 search in one SQLite file.

    To begin: tfidf-store add FOLDER, then tfidf-store search WORDS.
    """
