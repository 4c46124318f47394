"""Commands about the store as a whole."""

import os
from dataclasses import asdict, replace
from typing import Annotated

from typer import Argument, Exit

import tfidf_store
from tfidf_store.cli import options
from tfidf_store.cli.analyzers import settings_from
from tfidf_store.cli.failures import FAILED, complain
from tfidf_store.cli.output import counted, notice, print_json, print_strings
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import creating, path_of, reading, writing
from tfidf_store.cli.views.numbers import size
from tfidf_store.cli.views.tables import print_fields


def init(
    language: options.Language = None,
    stop_words: options.StopWords = None,
    ngrams: options.Ngrams = None,
    vocabulary: options.Vocabulary = None,
    fold_accents: options.FoldAccents = None,
    title_weight: options.TitleWeight = None,
    ranking: options.Ranking = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Create an empty store with an analyzer and a default ranking."""
    settings = settings_from(
        language=language,
        stop_words=stop_words,
        ngrams=ngrams,
        vocabulary=vocabulary,
        fold_accents=fold_accents,
        title_weight=title_weight,
    )
    existed = os.path.exists(path_of(db))
    with creating(db, tfidf_store.Analyzer(**settings) if settings else None, ranking):
        notice(f"{db} is a store already" if existed else f"created {db}")


def stats(as_json: options.Json = False, db: options.Db = options.DEFAULT_DB) -> None:
    """Show the store's size and settings."""
    with reading(db) as store:
        figures = store.stats()
    if as_json:
        print_json(asdict(figures))
        return
    analyzer = figures.analyzer
    print_fields(
        {
            "documents": f"{figures.documents:,}",
            "tokens": f"{figures.tokens:,} distinct, {figures.total_length:,} in all",
            "mean length": f"{figures.mean_length:,.1f}",
            "size": f"{size(figures.bytes)} in {counted(figures.segments, 'segment')}",
            "format": figures.format,
            "ranking": figures.ranking,
            "language": analyzer.language or "none",
            "stop words": f"{len(analyzer.stop_words):,}" if analyzer.stop_words else "none",
            "ngrams": str(analyzer.ngrams),
            "vocabulary": f"fixed, of {len(analyzer.vocabulary):,}" if analyzer.vocabulary else "open",
            "fold accents": "yes" if analyzer.fold_accents else "no",
            "title weight": str(analyzer.title_weight),
        }
    )


def check(as_json: options.Json = False, db: options.Db = options.DEFAULT_DB) -> None:
    """Compare the whole index with the stored text."""
    with reading(db) as store, progress_bar("Checking", "documents") as progress:
        problems = store.check(progress=progress)
    print_strings(problems, as_json)
    if problems:
        complain(f"found {counted(len(problems), 'problem')}; run reindex to repair, or restore a backup")
        raise Exit(FAILED)
    notice("no problems found")


def optimize(db: options.Db = options.DEFAULT_DB) -> None:
    """Merge the index, shrink the file, and erase what was removed."""
    with writing(db) as store:
        before = store.stats().bytes
        store.optimize()
        notice(f"optimized from {size(before)} to {size(store.stats().bytes)}")


def reindex(
    language: options.Language = None,
    stop_words: options.StopWords = None,
    ngrams: options.Ngrams = None,
    vocabulary: options.Vocabulary = None,
    fold_accents: options.FoldAccents = None,
    title_weight: options.TitleWeight = None,
    ranking: options.Ranking = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Build the index again, changing only the settings given."""
    changes = settings_from(
        language=language,
        stop_words=stop_words,
        ngrams=ngrams,
        vocabulary=vocabulary,
        fold_accents=fold_accents,
        title_weight=title_weight,
    )
    with writing(db) as store:
        with progress_bar("Reindexing", "documents") as progress:
            store.reindex(replace(store.analyzer, **changes) if changes else None, ranking, progress=progress)
        notice(f"reindexed {counted(len(store), 'document')}")


def backup(
    path: Annotated[str, Argument(metavar="PATH", help="A new file for the copy.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Write a consistent copy, even while others write."""
    with reading(db) as store:
        store.backup(path)
    notice(f"wrote {path}")


def mcp(db: options.Db = options.DEFAULT_DB) -> None:
    """Serve the store, read-only, to an MCP client on stdio."""
    from tfidf_store.integrations.mcp import create_server

    with reading(db) as store:
        create_server(store).run()
