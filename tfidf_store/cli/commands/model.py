"""Commands that show the vector-space model."""

import os
from dataclasses import asdict, replace
from typing import Annotated

from typer import Argument, BadParameter, Option

import tfidf_store
from tfidf_store.cli import options
from tfidf_store.cli.analyzers import settings_from
from tfidf_store.cli.output import notice, print_json, print_json_array, print_rows, print_strings
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import document_id, reading
from tfidf_store.cli.texts import STDIN, read_text
from tfidf_store.cli.values import filter_from, number_from
from tfidf_store.cli.views.explanation import print_explanation
from tfidf_store.cli.views.groups import print_groups
from tfidf_store.cli.views.hits import print_hits
from tfidf_store.cli.views.numbers import figure
from tfidf_store.cli.views.tables import print_figures


def explain(
    words: options.Query,
    name: options.Id,
    ranking: options.Ranking = None,
    literal: options.Literal = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Work out a document's score for a query, word by word."""
    with reading(db) as store:
        id = document_id(store, name)
        explanation = store.explain(" ".join(words or ()), id, ranking=ranking, literal=literal)
        used = tfidf_store.BM25() if explanation.ranking == "bm25" else ranking or store.ranking
    if as_json:
        print_json(asdict(explanation))
    else:
        print_explanation(explanation, used if isinstance(used, tfidf_store.BM25) else None)


def keywords(
    name: options.Id,
    limit: options.Limit = 10,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Show a document's heaviest words."""
    with reading(db) as store:
        weights = dict(store.keywords(document_id(store, name), limit))
    print_figures(("word", "weight"), weights, as_json)


def vector(
    name: options.Id,
    ranking: options.Ranking = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Show the weight of each of a document's tokens."""
    with reading(db) as store:
        weights = store.vector(document_id(store, name), ranking=ranking)
    print_figures(("token", "weight"), weights, as_json)


def similar(
    name: Annotated[str | None, Argument(metavar="ID", help="A document's id, or its file's path.")] = None,
    text: Annotated[str | None, Option(help="A new text to use instead; - for standard input.")] = None,
    limit: options.Limit = 10,
    where: options.Where = None,
    min_score: options.MinScore = None,
    ranking: options.Ranking = None,
    ids_only: options.IdsOnly = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Find the documents nearest to one of them, or to a new text."""
    if (name is None) == (text is None):
        raise BadParameter("give either an ID or --text")
    with reading(db) as store:
        hits = store.similar(
            None if name is None else document_id(store, name),
            text=read_text(STDIN) if text == STDIN else text,
            limit=limit,
            where=filter_from(where),
            min_score=min_score,
            ranking=ranking,
        )
    if not hits and limit:
        notice("no similar documents")
    print_hits(hits, ids_only, as_json)


def similarity(
    first: options.Id,
    second: options.Id,
    ranking: options.Ranking = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Show the cosine of two documents."""
    with reading(db) as store:
        cosine = store.similarity(document_id(store, first), document_id(store, second), ranking=ranking)
    print(cosine if as_json else figure(cosine))


def duplicates(
    threshold: Annotated[float, Option(metavar="COSINE", help="How alike two documents must be.")] = 0.9,
    pairs: Annotated[bool, Option("--pairs", help="List each pair with its score, not groups.")] = False,
    ranking: options.Ranking = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Find groups of documents that are nearly the same."""
    with reading(db) as store, progress_bar("Comparing", "steps") as progress:
        found = store.duplicates(threshold, ranking=ranking, progress=progress)
    if not found:
        notice(f"no two documents have a cosine of {threshold:g} or more")
    if pairs and as_json:
        print_json_array(found)
    elif pairs:
        print_rows((id_a, id_b, figure(score)) for id_a, id_b, score in found)
    elif as_json:
        print_json_array(found.groups())
    else:
        print_groups(found.groups())


def vocabulary(
    min_df: Annotated[str, Option(metavar="N", help="The fewest documents, or a share such as 0.01.")] = "1",
    max_df: Annotated[str, Option(metavar="N", help="The most documents, or a share such as 0.5.")] = "1.0",
    max_features: Annotated[int | None, Option(min=1, metavar="N", help="Only the N commonest.")] = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """List the tokens, with the number of documents that hold each."""
    least, most = number_from(min_df, "--min-df"), number_from(max_df, "--max-df")
    with reading(db) as store:
        dfs = store.vocabulary(min_df=least, max_df=most, max_features=max_features)
    print_figures(("token", "df"), dfs, as_json)


def postings(
    token: Annotated[str, Argument(metavar="TOKEN", help="A word, or an n-gram in quotes.")],
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """List the documents that hold a token, with its count in each."""
    with reading(db) as store:
        counts = store.postings(token)
    if not counts:
        notice(f"no document holds {token!r}")
    print_figures(("id", "count"), counts, as_json)


def analyze(
    words: Annotated[list[str], Argument(metavar="WORD", help="A text, or - for standard input.")],
    language: options.Language = None,
    stop_words: options.StopWords = None,
    ngrams: options.Ngrams = None,
    vocabulary: options.Vocabulary = None,
    fold_accents: options.FoldAccents = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Show a text's tokens, by the store's analyzer or by another."""
    analyzer = tfidf_store.Analyzer()
    if db != options.DEFAULT_DB or os.path.exists(db):
        with reading(db) as store:
            analyzer = store.analyzer
    changes = settings_from(
        language=language,
        stop_words=stop_words,
        ngrams=ngrams,
        vocabulary=vocabulary,
        fold_accents=fold_accents,
    )
    text = read_text(STDIN) if words == [STDIN] else " ".join(words)
    print_strings(replace(analyzer, **changes).tokens(text), as_json)
