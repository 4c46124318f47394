"""Commands about the store as a whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Annotated

from typer import Argument, BadParameter, Exit

import tfidf_store
from tfidf_store import CorruptStoreError, StoreError
from tfidf_store.cli import options
from tfidf_store.cli.analyzers import Fields, Words, settings_from
from tfidf_store.cli.failures import FAILED, complain
from tfidf_store.cli.names import Names
from tfidf_store.cli.output import notice, print_json, print_strings, size
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import Db, creating, existing_path, exists, reading, writing
from tfidf_store.cli.views.tables import print_fields
from tfidf_store.wording import counted


def init(*, words: Words, fields: Fields, ranking: options.Ranking = None, db: Db) -> None:
    """Create an empty store here, with an analyzer and a default ranking."""
    settings = settings_from(words, fields)
    db = db if db.collection else db.here()  # A collection joins the store that is in use.
    name, existed = f"{db.collection} in {db.path}" if db.collection else db.path, exists(db)
    with creating(db, analyzer=tfidf_store.Analyzer(**settings) if settings else None, ranking=ranking):
        notice(f"{name} is a store already" if existed else f"created {name}")


def embed(
    *,
    model: Annotated[
        str | None, options.option(None, "--model NAME", "A model on Hugging Face, or a folder with one.")
    ] = None,
    drop: Annotated[bool, options.option(None, "--drop", "Remove the model and its vectors.")] = False,
    db: Db,
) -> None:
    """Search by meaning too: give the store a model, and compute the vectors that it lacks."""
    if drop and model is not None:
        raise BadParameter("it removes the model, so leave out --model", param_hint="--drop")
    with writing(db) as store:
        if drop:
            store.drop_model()
            notice("the store has no model now")
            return
        with progress_bar("Embedding", "documents") as progress:
            computed = store.embed(model, progress)
        notice(f"embedded {counted(computed, 'passage')} with {store.stats().model}")


def stats(*, as_json: options.Json = False, db: Db) -> None:
    """Show the store's size, settings and folders."""
    with reading(db) as store:
        figures, folders, collections = store.stats(), store.folders(), store.collections()
        nearby = list(map(Names(store, db).of_file, map(store.file_id, folders)))
    analyzer, pending = figures.analyzer, figures.pending_vectors
    if as_json:
        about = {"path": db.real_path, "folders": folders, "collections": collections}
        settings = asdict(analyzer) | {"tokenizer": analyzer.tokenizer_name}
        print_json(vars(figures) | {"analyzer": settings} | about)
        return
    fields = [f"{key} × {weight}" for key, weight in (analyzer.fields or {}).items()]
    print_fields(
        {
            "documents": f"{figures.documents:,}",
            "tokens": f"{figures.tokens:,} distinct, {figures.total_length:,} in all",
            "mean length": f"{figures.mean_length:,.1f}",
            "size": f"{size(figures.bytes)} in {counted(figures.segments, 'segment')}",
            "store": db.path,
            "collections": ", ".join(collections) or [],
            "folders": nearby or ([] if figures.follows else "none"),
            "follows": f"{figures.follows}, {counted(figures.pending, 'row')} pending"
            if figures.follows
            else [],
            "format": figures.format,
            "kernel": figures.kernel,
            "ranking": figures.ranking,
            "model": figures.model or [],
            "passages": f"{figures.passages:,}" if figures.model else [],
            "vectors": f"pending for {counted(pending, 'document')}; run embed" if pending else [],
            "language": analyzer.language or "none",
            "stop words": f"{len(analyzer.stop_words):,}" if analyzer.stop_words else "none",
            "ngrams": str(analyzer.ngrams),
            "chars": str(analyzer.chars) if analyzer.chars else [],
            "vocabulary": f"fixed, of {len(analyzer.vocabulary):,}" if analyzer.vocabulary else "open",
            "fold accents": "yes" if analyzer.fold_accents else "no",
            "title weight": str(analyzer.title_weight),
            "fields": ", ".join(fields) or [],
            "tokenizer": analyzer.tokenizer_name or [],
        }
    )


def check(*, as_json: options.Json = False, db: Db) -> None:
    """Compare the whole index with the stored text."""
    with reading(db) as store, progress_bar("Checking", "documents") as progress:
        problems = store.check(progress=progress)
    print_strings(problems, as_json)
    if problems:
        cure = "embed" if all("; run embed" in problem for problem in problems) else "reindex"
        complain(f"found {counted(len(problems), 'problem')}; run {cure}, and restore a backup if any remain")
        raise Exit(FAILED)
    notice("no problems found")


def optimize(*, db: Db) -> None:
    """Merge the index, shrink the file, and erase what was removed."""
    with writing(db) as store:
        before = store.stats().bytes
        store.optimize()
        notice(f"optimized from {size(before)} to {size(store.stats().bytes)}")


def reindex(
    *,
    words: Words,
    fields: Fields,
    ranking: options.Ranking = None,
    tokenizer: Annotated[
        str | None, options.option(None, "--tokenizer none", "Give up the tokenizer that a program set.")
    ] = None,
    db: Db,
) -> None:
    """Build the index again, changing only the settings given."""
    if tokenizer not in (None, "none"):
        raise BadParameter("only a program can give a tokenizer; 'none' removes it", param_hint="--tokenizer")
    changes = settings_from(words, fields)
    if tokenizer:
        changes["tokenizer"] = None
    with _opened_for_repair(db) as store:
        with progress_bar("Reindexing", "documents") as progress:
            store.reindex(replace(store.analyzer, **changes) if changes else None, ranking, progress=progress)
        notice(f"reindexed {counted(len(store), 'document')}")


@contextmanager
def _opened_for_repair(db: Db) -> Iterator["tfidf_store.Store"]:
    """The usual advice for damage is to run the very command that has just failed."""
    try:
        with writing(db) as store:
            yield store
    except CorruptStoreError as error:
        if type(error) is not CorruptStoreError:  # It has advice of its own.
            raise
        raise StoreError(f"the store is damaged beyond repair ({error.cause}); restore a backup") from error


def backup(
    path: Annotated[str, Argument(metavar="PATH", help="A new file for the copy.")], *, db: Db
) -> None:
    """Write a consistent copy of the whole file, even while others write."""
    tfidf_store.backup_file(existing_path(db), path)
    notice(f"wrote {path}")
