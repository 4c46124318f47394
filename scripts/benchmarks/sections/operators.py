"""Warm top-10 search with operators and filters."""

from collections.abc import Iterator, Sequence

from ..bench import Bench
from ..race import Passes, race_rows
from ..report import OURS, Row
from ..workload import TENANTS, Query, as_kind, draw_runs, make_query, shuffled, with_typos


def filters(bench: Bench) -> Iterator[Row]:
    query_sets = {
        f"filtered to {share}": [query._replace(tenant=tenant) for query in bench.queries]
        for tenant, share in TENANTS.items()
    }
    engines = bench.engines(OURS, "tantivy", "fts5", variant="tagged", ranking="pivoted")
    return race_rows(engines, query_sets, bench.options.passes)


def operators(bench: Bench) -> Iterator[Row]:
    runs = bench.query_sets["3-word"]
    query_sets = {
        "3 required words": as_kind(runs, "all"),
        "proximity, 2 words": [make_query(" ".join(run.words[::2]), "proximity") for run in runs],
    }
    yield from race_rows(bench.engines(OURS, "tantivy"), query_sets, bench.options.passes)
    yield from fuzzy(bench, runs)
    yield from one_field(bench)


def fuzzy(bench: Bench, runs: Sequence[Query]) -> Iterator[Row]:
    count = len(bench.queries)

    def misspelt(queries: Sequence[Query], passes: int) -> Passes:
        return [each[:count] for each in with_typos(queries, passes)]

    # The engines are opened anew for each set, as the two may share a misspelling.
    for label, queries in {"1 word": draw_runs(bench.records, 1, 4 * count), "1 of 3 words": runs}.items():
        engines = bench.engines(OURS, "tantivy")
        yield from race_rows(engines, {f"fuzzy, {label}": queries}, bench.options.passes, vary=misspelt)


def one_field(bench: Bench) -> Iterator[Row]:
    count = len(bench.queries)
    titles = [record._replace(text=record.title) for record in shuffled(bench.records, 20 * count)]

    def in_titles(length: int) -> list[Query]:
        return as_kind(draw_runs(titles, length, count), "title")

    query_sets = {"one-field, 1 word": in_titles(1), "one-field, 2-word phrase": in_titles(2)}
    return race_rows(bench.engines(OURS, "tantivy", variant="titled"), query_sets, bench.options.passes)
