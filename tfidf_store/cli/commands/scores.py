"""Commands that compare vectors: a document's with a query's, or with other documents'."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter

import tfidf_store
from tfidf_store.cli import options
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import MATCHING, OUTPUT, Filters, Matching, option
from tfidf_store.cli.output import (
    is_terminal,
    notice,
    print_json,
    print_json_array,
    print_rows,
)
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import Db, reading
from tfidf_store.cli.texts import STDIN, read_text
from tfidf_store.cli.views.hits import Format, places_of, print_hits
from tfidf_store.cli.views.lines import BOLD, DIM, GAP, PLAIN, print_line, width
from tfidf_store.cli.views.tables import padded
from tfidf_store.wording import counted, figure, title_or_opening


def explain(
    words: options.Query, name: options.Id, *, matching: Matching, as_json: options.Json = False, db: Db
) -> None:
    """Work out a document's score for a query, word by word."""
    from tfidf_store.cli.views.explanation import print_explanation

    with reading(db) as store:
        names = Names(store, db)
        id = names.document(name)
        explanation = store.explain(" ".join(words or ()), id, **matching.for_store(store))
        if as_json:
            print_json(asdict(explanation))
        else:
            ranking = tfidf_store.ranking_from(matching["ranking"] or store.ranking)
            print_explanation(explanation, names.of([id])[id], ranking)


def similar(
    name: options.AnyId = None,
    *,
    text: options.Text = None,
    filters: Filters,
    ranking: options.Ranking = None,
    meaning: options.Meaning = 0,
    min_score: options.MinScore = None,
    limit: options.Limit = 10,
    format: Format,
    db: Db,
) -> None:
    """Find the documents nearest to one of them, or to a new text."""
    if (name is None) == (text is None):
        raise BadParameter("give either an ID or --text")
    with reading(db) as store:
        names = Names(store, db)
        hits = store.similar(
            None if name is None else names.document(name),
            text=read_text(STDIN) if text == STDIN else text,
            limit=limit,
            where=filters.for_store(store),
            min_score=min_score,
            ranking=ranking,
            meaning=meaning,
        )
        places = places_of(hits, store, names)
    if not hits and limit:
        notice("no similar documents")
    print_hits(places, format)


def similarity(
    first: Annotated[str, Argument(metavar="A", help="A document's id, or the path to its file.")],
    second: Annotated[str, Argument(metavar="B", help="Another.")],
    *,
    explain: Annotated[bool, option(OUTPUT, "--explain", "Work the cosine out, word by word.")] = False,
    limit: options.Limit = 20,
    ranking: options.Ranking = None,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Show the cosine of two documents."""
    from tfidf_store.cli.views.explanation import print_similarity

    with reading(db) as store:
        explanation = store.explain_similarity(
            *map(Names(store, db).document, (first, second)), ranking=ranking
        )
    if as_json:
        print_json(asdict(explanation) if explain else explanation.score)
    elif explain:
        print_similarity(explanation, (first, second), limit)
    else:
        print(figure(explanation.score))


def duplicates(
    *,
    threshold: Annotated[float, option(MATCHING, "--threshold COSINE", "How alike two must be.")] = 0.9,
    ranking: options.Ranking = None,
    filters: Filters,
    pairs: Annotated[bool, option(OUTPUT, "--pairs", "List each pair with its score, not groups.")] = False,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Find groups of documents that are nearly the same."""
    with reading(db) as store, progress_bar("Comparing", "steps") as progress:
        found = store.duplicates(
            threshold, where=filters.for_store(store), ranking=ranking, progress=progress
        )
        groups = found.groups()
        names = Names(store, db).of(id for group in groups for id in group)
        is_for_programs = as_json or (pairs and not is_terminal())
        titled = () if is_for_programs else store.documents({"$id": {"$in": list(names)}})
        titles = {each.id: title_or_opening(each.title, each.text) for each in titled}
    if not found:
        notice(f"no two documents have a cosine of {threshold:g} or more")
    if as_json:
        print_json_array(found if pairs else groups)
    elif pairs and is_terminal():
        for id_a, id_b, score in found:
            print_line((figure(score), BOLD))
            _print_members([id_a, id_b], names, titles)
    elif pairs:
        print_rows((names[id_a], names[id_b], figure(score)) for id_a, id_b, score in found)
    else:
        _print_groups(groups, names, titles)


_MOST_ON_A_TERMINAL = 20


def _print_groups(groups: list[list[str]], names: dict[str, str], titles: dict[str | None, str]) -> None:
    for place, ids in enumerate(groups):
        if place:
            print()
        print_line((counted(len(ids), "document"), BOLD))
        listed = ids[:_MOST_ON_A_TERMINAL] if is_terminal() else ids
        _print_members(listed, names, titles)
        if len(listed) < len(ids):
            print_line((f"{GAP}and {len(ids) - len(listed):,} more; --json lists all", DIM))


def _print_members(ids: list[str], names: dict[str, str], titles: dict[str | None, str]) -> None:
    widest = max(width(names[id]) for id in ids)
    for id in ids:
        print_line((GAP + padded(names[id], widest) + GAP, PLAIN), (titles.get(id, ""), DIM))
