"""Commands that answer a query."""

import json
import os
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter

from tfidf_store.cli import completion, options
from tfidf_store.cli.failures import finish
from tfidf_store.cli.names import Names
from tfidf_store.cli.options import PAGE, Filters, Matching, Paging, field_named, option
from tfidf_store.cli.output import (
    is_terminal,
    notice,
    print_json,
    print_json_array,
    print_lines,
    print_strings,
)
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.stores import Db, reading, writing
from tfidf_store.cli.values import edges_from
from tfidf_store.cli.views import hits as view
from tfidf_store.cli.views.tables import print_aligned, print_table
from tfidf_store.wording import counted

if TYPE_CHECKING:
    from tfidf_store import Hit, Store

_FACET_VALUES = 10


def search(
    words: options.Query = None,
    *,
    filters: Filters,
    matching: Matching,
    paging: Paging,
    total: Annotated[bool, option(PAGE, "--total", "Also count all the matches.")] = False,
    facet: Annotated[
        list[str] | None,
        option(
            PAGE,
            "--facet KEY[=EDGES]",
            "Also count them by a key, or in ranges: price=10,50.",
            autocompletion=completion.fields,
        ),
    ] = None,
    sync: Annotated[bool, option(None, "--sync", "Sync the store's files first.")] = False,
    format: view.Format,
    db: Db,
) -> None:
    """Find documents, best first. With no words, browse."""
    if facet and not (format.as_json or format.is_for_reading):
        raise BadParameter(
            "its counts would mix with the hits; leave it out, or use --json", param_hint="--facet"
        )
    query, failures = _query(words, filters), _sync(db) if sync else []
    with reading(db) as store:
        asked: dict[str, Any] = (
            matching.for_store(store) | paging.for_store(store) | {"where": filters.for_store(store)}
        )
        wanted = {
            field_named(store, key): {"ranges": edges_from(edges)} if edges else {"limit": _FACET_VALUES}
            for key, _, edges in (each.partition("=") for each in facet or ())
        }
        page = store.search_page(query, facets=[wanted], **asked) if total or wanted else None
        if format.wants_files and not paging["per_source"]:
            hits = _first_of_each_source(store, query, asked)
        else:
            hits = page.hits if page else store.search(query, **asked)
        names = Names(store, db)
        places = view.places_of(hits, store, names)
        if page and format.as_json:
            counts = {key: _as_json(values) for key, values in page.facets.items()}
            print_json(
                page.to_dict() | {"hits": [view.as_json(place, format) for place in places], "facets": counts}
            )
            finish(failures)
            return
        view.print_hits(places, format, has_scores=query is not None)
        for key, values in page.facets.items() if page else ():
            if values:
                print()
                print_aligned((key.lstrip("$"), "documents"), _rows(key, values, names))

        notes = [] if hits or not paging["limit"] else ["no hits"]
        if page and page.total:
            notes.append(f"{counted(page.total, 'hit')} in all")
        # Beside hits, a respelling is for people only. A word being typed is not misspelt.
        is_doubtful = not hits or (is_terminal() and not (matching["prefix"] or matching["typos"]))
        if (
            query
            and is_doubtful
            and not paging["offset"]
            and (respelt := store.suggest(query, where=asked["where"]))
        ):
            notes.append(f"did you mean: {respelt}")
    if notes:
        notice("; ".join(notes), is_apart=bool(hits))
    finish(failures)


def _sync(db: Db) -> list[str]:
    """Return the new failures, which must not keep the hits back. Stdout is left to the hits."""
    from tfidf_store.cli.views.reports import summary

    with writing(db) as store:
        with progress_bar("Syncing", "files", then_embeds=True) as progress:
            report = store.sync(progress=progress)
        if report.changes:
            notice(f"synced: {summary(report)}")
        name_of = Names(store, db).of_file
        return [
            f"{name_of(id)}: {why}" for id, why in report.failed.items() if id not in report.skipped_before
        ]


def _first_of_each_source(store: "Store", query: str | None, asked: dict[str, Any]) -> "list[Hit]":
    """An imported file's records may fill a page, so the search goes on without the sources found so far."""
    stop, where = asked["offset"] + asked["limit"], asked["where"]
    firsts: dict[str, Hit] = {}
    while len(firsts) < stop:
        page: dict[str, Any] = asked | {"where": where, "limit": stop, "offset": 0, "per_source": 1}
        hits = store.search(query, **page)
        for hit in hits:
            firsts.setdefault(hit.source or hit.id, hit)
        if len(hits) < stop:
            break
        unseen = {"$source": {"$nin": list(firsts)}, "$id": {"$nin": list(firsts)}}
        where = {"$and": [asked["where"], unseen]} if asked["where"] else unseen
    return list(firsts.values())[asked["offset"] : stop]


def count(
    words: options.Query = None,
    *,
    filters: Filters,
    matching: Matching,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Count the documents that match, or all of them."""
    with reading(db) as store:
        print_json(
            store.count(_query(words, filters), where=filters.for_store(store), **matching.for_store(store))
        )


def facets(
    key: Annotated[
        str | None,
        Argument(
            metavar="KEY", help="A metadata key, type, folder or $source.", autocompletion=completion.fields
        ),
    ] = None,
    words: options.Query = None,
    *,
    filters: Filters,
    matching: Matching,
    limit: options.AnyLimit = None,
    ranges: Annotated[
        str | None, option(PAGE, "--ranges EDGES", "Count in ranges of numbers or dates: 10,50.")
    ] = None,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """Count the matching documents by the values of a key. With no key, list the keys."""
    if key is None and (any(filters) or ranges):
        raise BadParameter("filters and --ranges need a KEY")
    with reading(db) as store:
        if key is None:
            counts: Mapping[Any, int] = dict(list(store.metadata_keys().items())[:limit])
        else:
            key = field_named(store, key)
            counts = store.facets(
                key,
                _query(words, filters),
                where=filters.for_store(store),
                limit=limit,
                ranges=edges_from(ranges) if ranges else None,
                **matching.for_store(store),
            )
        if as_json:
            print_json_array(_as_json(counts))
        else:
            print_table(((key or "key").lstrip("$"), "documents"), _rows(key, counts, Names(store, db)))


def complete(
    prefix: Annotated[str, Argument(metavar="PREFIX", help="The beginning of a word.")],
    *,
    filters: Filters,
    limit: options.Limit = 10,
    as_json: options.Json = False,
    db: Db,
) -> None:
    """List the words that begin with a prefix, commonest first."""
    with reading(db) as store:
        print_strings(store.complete(prefix, limit, where=filters.for_store(store)), as_json)


def suggest(words: options.Query, *, filters: Filters, as_json: options.Json = False, db: Db) -> None:
    """Respell a query's unknown words."""
    with reading(db) as store:
        respelt = store.suggest(_query(words, filters) or "", where=filters.for_store(store))
    if as_json:
        print_json(respelt)
    elif respelt:
        print_lines([respelt])


def _query(words: list[str] | None, filters: Filters) -> str | None:
    """Those who know grep put a folder after the words."""
    if not filters.folders and (folder := next(filter(os.path.isdir, words or ()), None)):
        notice(f"{folder} is taken as a word; to search in that folder, use --in {shlex.quote(folder)}")
    return " ".join(words) if words else None


def _as_json(counts: Mapping[Any, int]) -> list[dict[str, Any]]:
    return [{"value": value, "count": number} for value, number in counts.items()]


def _rows(key: str | None, counts: Mapping[Any, int], names: Names) -> list[tuple[str, int]]:
    shown = names.of_file if key == "$folder" else str
    return [(shown(value) if isinstance(value, str) else json.dumps(value), n) for value, n in counts.items()]
