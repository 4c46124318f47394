"""Commands that answer a query."""

import json
from typing import Annotated

from typer import Argument, Option

from tfidf_store.cli import options
from tfidf_store.cli.output import notice, print_json, print_json_array, print_lines, print_strings
from tfidf_store.cli.stores import reading
from tfidf_store.cli.values import filter_from
from tfidf_store.cli.views.hits import print_hits
from tfidf_store.cli.views.tables import print_table


def search(
    words: options.Query,
    limit: options.Limit = 10,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N hits.")] = 0,
    where: options.Where = None,
    ranking: options.Ranking = None,
    all_words: options.AllWords = False,
    literal: options.Literal = False,
    min_score: options.MinScore = None,
    expand: options.Expand = False,
    order_by: Annotated[
        str | None, Option(metavar="KEY", help="Order by a metadata key; -KEY for descending.")
    ] = None,
    per_source: Annotated[
        int | None, Option(min=1, metavar="N", help="Show at most N chunks of each source.")
    ] = None,
    ids_only: options.IdsOnly = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Find documents, best first."""
    query, allowed = " ".join(words or ()), filter_from(where)
    with reading(db) as store:
        hits = store.search(
            query,
            limit=limit,
            offset=offset,
            where=allowed,
            ranking=ranking,
            match="all" if all_words else "any",
            literal=literal,
            min_score=min_score,
            order_by=order_by,
            per_source=per_source,
            expand=expand,
        )
        if not hits and limit:
            respelt = None if offset else store.suggest(query, where=allowed)
            notice(f"no hits; did you mean: {respelt}" if respelt else "no hits")
    print_hits(hits, ids_only, as_json)


def count(
    words: options.Query = None,
    where: options.Where = None,
    ranking: options.Ranking = None,
    all_words: options.AllWords = False,
    literal: options.Literal = False,
    min_score: options.MinScore = None,
    expand: options.Expand = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Count the documents that match, or all of them."""
    with reading(db) as store:
        number = store.count(
            " ".join(words) if words else None,
            where=filter_from(where),
            ranking=ranking,
            match="all" if all_words else "any",
            literal=literal,
            min_score=min_score,
            expand=expand,
        )
    print_json(number)


def facets(
    key: Annotated[str, Argument(metavar="KEY", help="A metadata key, or $source.")],
    words: options.Query = None,
    where: options.Where = None,
    all_words: options.AllWords = False,
    literal: options.Literal = False,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Count the matching documents by the values of a metadata key."""
    with reading(db) as store:
        counts = store.facets(
            key,
            " ".join(words) if words else None,
            where=filter_from(where),
            match="all" if all_words else "any",
            literal=literal,
        ).items()
    if as_json:
        print_json_array({"value": value, "count": number} for value, number in counts)
    else:
        rows = [(value if isinstance(value, str) else json.dumps(value), number) for value, number in counts]
        print_table(("value", "documents"), rows)


def complete(
    prefix: Annotated[str, Argument(metavar="PREFIX", help="The beginning of a word.")],
    limit: options.Limit = 10,
    where: options.Where = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """List the words that begin with a prefix, commonest first."""
    with reading(db) as store:
        print_strings(store.complete(prefix, limit, where=filter_from(where)), as_json)


def suggest(
    words: options.Query,
    where: options.Where = None,
    as_json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Respell a query's unknown words."""
    with reading(db) as store:
        respelt = store.suggest(" ".join(words or ()), where=filter_from(where))
    if as_json:
        print_json(respelt)
    elif respelt:
        print_lines([respelt])
