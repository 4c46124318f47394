"""Warm top-10 search with operators and filters."""

from collections.abc import Iterator, Sequence

from ..bench import Bench
from ..race import Passes, race_rows
from ..results import OURS, Row
from ..workload import TENANTS, Query, draw_runs, make_query, read_queries, shuffled, with_typos

RIVALS = [OURS, "tantivy"]
TANTIVY_LONGEST_WORD_BYTES = 39


def phrases(bench: Bench) -> Iterator[Row]:
    options, runs = bench.options, short_worded(bench.query_sets["3-word"])
    query_sets = {
        "web phrases": read_queries(options.phrases or options.queries, "phrase"),
        "web required words": read_queries(options.all_words or options.queries, "all"),
        # Few of the web's are in these corpora, and all of these are.
        "3-word phrases": [make_query(run.text, "phrase") for run in runs],
        "3 required words": [make_query(run.text, "all") for run in runs],
    }
    return race_rows(bench.entrants(bench.chosen(RIVALS, ["fts5"])), query_sets, options.passes)


def filters(bench: Bench) -> Iterator[Row]:
    query_sets = {
        f"filtered to {share}": [query._replace(tenant=tenant) for query in bench.queries]
        for tenant, share in TENANTS.items()
    }
    engines = bench.entrants(bench.chosen(RIVALS, ["fts5"]), "tagged")
    return race_rows(engines, query_sets, bench.options.passes)


def operators(bench: Bench) -> Iterator[Row]:
    runs = short_worded(bench.query_sets["3-word"])
    yield from fuzzy(bench, runs)
    pairs = [make_query(" ".join(run.words[::2]), "proximity") for run in runs]
    engines = bench.entrants(bench.chosen(RIVALS))
    yield from race_rows(engines, {"proximity, 2 words": pairs}, bench.options.passes)
    yield from one_field(bench)


def fuzzy(bench: Bench, runs: Sequence[Query]) -> Iterator[Row]:
    count = len(bench.queries)

    def misspelt(queries: Sequence[Query], passes: int) -> Passes:
        return [each[:count] for each in with_typos(queries, passes)]

    # The engines are opened anew for each set, as the two may share a misspelling.
    for label, queries in {"1 word": draw_runs(bench.records, 1, 4 * count), "1 of 3 words": runs}.items():
        engines = bench.entrants(bench.chosen(RIVALS))
        yield from race_rows(engines, {f"fuzzy, {label}": queries}, bench.options.passes, misspelt)


def one_field(bench: Bench) -> Iterator[Row]:
    count = len(bench.queries)
    titles = [record._replace(text=record.title) for record in shuffled(bench.records, 20 * count)]

    def in_titles(length: int) -> list[Query]:
        return [make_query(run.text, "title") for run in short_worded(draw_runs(titles, length, count))]

    query_sets = {"one-field, 1 word": in_titles(1), "one-field, 2-word phrase": in_titles(2)}
    return race_rows(bench.entrants(bench.chosen(RIVALS), "titled"), query_sets, bench.options.passes)


def short_worded(queries: Sequence[Query]) -> list[Query]:
    """tantivy drops longer words, and refuses a query that is left with none."""
    return [q for q in queries if all(len(word.encode()) <= TANTIVY_LONGEST_WORD_BYTES for word in q.words)]
