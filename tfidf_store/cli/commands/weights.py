"""Commands that show tokens, and their weights in documents."""

import math
from dataclasses import asdict, replace
from typing import Annotated, Any, NamedTuple

from typer import Argument, BadParameter

import tfidf_store
from tfidf_store.cli import options
from tfidf_store.cli.analyzers import Words, settings_from
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import FILTERS, OUTPUT, Filters, option
from tfidf_store.cli.output import is_terminal, notice, print_json, print_rows, print_strings
from tfidf_store.cli.stores import Db, exists, reading
from tfidf_store.cli.texts import STDIN, read_text
from tfidf_store.cli.values import number_from
from tfidf_store.cli.views.tables import print_aligned, print_figures, print_table

Token = Annotated[str, Argument(metavar="WORD", help="A word, or an n-gram in quotes.")]


class Limits(NamedTuple):
    min_df: Annotated[str, option("Tokens", "--min-df N", "The fewest documents, or a share: 0.01.")] = "1"
    max_df: Annotated[str, option("Tokens", "--max-df N", "The most documents, or a share: 0.5.")] = "1.0"
    max_features: Annotated[int | None, option("Tokens", "--max-features N", "The N commonest.", min=1)] = (
        None
    )

    def for_store(self) -> dict[str, Any]:
        least, most = number_from(self.min_df, "--min-df"), number_from(self.max_df, "--max-df")
        return {"min_df": least, "max_df": most, "max_features": self.max_features}


def analyze(
    words: Annotated[list[str], Argument(metavar="WORD", help="A text, or - for standard input.")],
    *,
    changes: Words,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Show a text's tokens, by the store's analyzer or by another."""
    analyzer = tfidf_store.Analyzer()
    if any(db) or exists(db):
        with reading(db) as store:
            analyzer = store.analyzer
    text = read_text(STDIN) if words == [STDIN] else " ".join(words)
    print_strings(replace(analyzer, **settings_from(changes)).tokens(text), as_json)


def vocabulary(
    *,
    limits: Limits,
    ranking: options.Ranking = None,
    idf: Annotated[bool, option(OUTPUT, "--idf", "Give the idf in JSON too, as the table does.")] = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """List the tokens, with the df and idf of each."""
    with reading(db) as store:
        dfs, documents = store.vocabulary(**limits.for_store()), len(store)
        chosen = tfidf_store.ranking_from(ranking or store.ranking)
    idfs = {df: chosen.idf_of(documents, df) if df else 0.0 for df in set(dfs.values())}
    if as_json:
        print_json({token: {"df": df, "idf": idfs[df]} for token, df in dfs.items()} if idf else dfs)
    else:
        print_table(("token", "df", "idf"), ((token, df, idfs[df]) for token, df in dfs.items()))


def postings(token: Token, *, as_json: options.Json = False, db: Db) -> None:
    """List the documents that hold a token, with its count in each."""
    with reading(db) as store:
        counts = store.postings(token)
        if not as_json:
            counts = {name: counts[id] for id, name in Names(store, db).of(counts).items()}
    if not counts:
        notice(f"no document holds {token!r}")
    print_figures(("id", "count"), counts, as_json)


def term(
    token: Token,
    *,
    ranking: options.Ranking = None,
    limit: options.Limit = 20,
    curve: Annotated[bool, option(OUTPUT, "--curve", "Show where it lies on the idf curve.")] = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Show a word's count, tf, idf and weight in each document that holds it."""
    from tfidf_store.cli.views.term import print_term

    with reading(db) as store:
        found = store.term(token, ranking=ranking, limit=limit)
        if as_json:
            print_json(asdict(found))
        else:
            names = Names(store, db).of(each.id for part in found.parts or [found] for each in part.weights)
            print_term(found, names, tfidf_store.ranking_from(ranking or store.ranking), curve)


def keywords(
    name: options.AnyId = None,
    *,
    text: options.Text = None,
    filters: Filters,
    against: Annotated[
        list[str] | None,
        option(FILTERS, "--against FILTER", "The group to compare with, if not all the rest."),
    ] = None,
    limit: options.Limit = 10,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Show the heaviest words of a document or a text, or those that set a group apart."""
    if (name is not None) + (text is not None) + any(filters) != 1 or (against and not any(filters)):
        raise BadParameter("give an ID, or --text, or filters that choose a group")
    with reading(db) as store:
        weights = store.keywords(
            None if name is None else Names(store, db).document(name),
            limit,
            text=read_text(STDIN) if text == STDIN else text,
            where=filters.for_store(store),
            against=Filters(against).for_store(store),
        )
    print_figures(("word", "weight"), dict(weights), as_json)


def vector(
    name: options.Id, *, ranking: options.Ranking = None, as_json: options.Json = False, db: Db
) -> None:
    """Show the weight of each of a document's tokens."""
    with reading(db) as store:
        weights = store.vector(Names(store, db).document(name), ranking=ranking)
        dimensions = store.stats().tokens
    print_figures(("token", "weight"), weights, as_json)
    if dimensions and not as_json:
        used, norm = sum(map(bool, weights.values())), math.hypot(*weights.values())
        sparsity = f"{1 - used / dimensions:.1%} sparse"
        notice(
            f"{used:,} of {dimensions:,} dimensions are not 0 ({sparsity}); norm {norm:.4f}", is_apart=True
        )


def table(
    names: Annotated[list[str] | None, Argument(metavar="ID", help="The documents, if not all.")] = None,
    *,
    cells: Annotated[str, option(OUTPUT, "--cells KIND", "count, tf or weight.")] = "weight",
    filters: Filters,
    limits: Limits,
    ranking: options.Ranking = None,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Write a small store out in full: a row for each document, and a column for each token."""
    with reading(db) as store:
        naming = Names(store, db)
        ids = list(map(naming.document, names)) if names else None
        found = store.table(
            cells, ids=ids, ranking=ranking, where=filters.for_store(store), **limits.for_store()
        )
        named = naming.of(found.ids)
    rows = [(named[id], *(cell or 0 for cell in row)) for id, row in zip(found.ids, found.rows, strict=True)]
    if as_json:
        print_json(vars(found))
    elif is_terminal():
        print_aligned(("id", *found.tokens), rows, has_bars=False)
    else:
        print_rows([("id", *found.tokens)])
        print_table((), rows)
