"""Warm top-10 search with operators and filters."""

from collections.abc import Iterator, Sequence

from tfidf_store import Document, Store

from ..bench import Bench
from ..race import race_rows
from ..results import OURS, Row, skipped
from ..workload import TENANTS, Query, draw_runs, make_query, read_queries, shuffled, with_typos

RIVALS = [OURS, "tantivy"]
TANTIVY_LONGEST_WORD_BYTES = 39
PROBES = {
    "fuzzy": ("rockat~", ["in text", "in title"]),
    "proximity": ('"rocket pad"~3', ["in text"]),
    "one-field": ("title:rocket", ["in title"]),
}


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
    for operator, query_sets in operator_queries(bench).items():
        if is_understood(operator):
            engines = bench.entrants(bench.chosen(RIVALS), "titled" if operator == "one-field" else "plain")
            labelled = {f"{operator}, {label}": queries for label, queries in query_sets.items()}
            yield from race_rows(engines, labelled, bench.options.passes)
        else:
            yield skipped(operator, "this version does not have the operator")


def operator_queries(bench: Bench) -> dict[str, dict[str, list[Query]]]:
    count, runs = len(bench.queries), short_worded(bench.query_sets["3-word"])
    words = draw_runs(bench.records, 1, 4 * count)
    titles = [record._replace(text=record.title) for record in shuffled(bench.records, 20 * count)]

    def in_titles(length: int) -> list[Query]:
        return [make_query(run.text, "title") for run in short_worded(draw_runs(titles, length, count))]

    return {
        "fuzzy": {"1 word": with_typos(words)[:count], "1 of 3 words": with_typos(runs)},
        "proximity": {"2 words": [make_query(" ".join(run.words[::2]), "proximity") for run in runs]},
        "one-field": {"1 word": in_titles(1), "2-word phrase": in_titles(2)},
    }


def short_worded(queries: Sequence[Query]) -> list[Query]:
    """tantivy drops longer words, and refuses a query that is left with none."""
    return [q for q in queries if all(len(word.encode()) <= TANTIVY_LONGEST_WORD_BYTES for word in q.words)]


def is_understood(operator: str) -> bool:
    """No string is a syntax error, so only the hits tell whether the store knows an operator."""
    query, expected = PROBES[operator]
    with Store(":memory:") as store:
        store.add_many(
            [Document("rocket on its pad", id="in text"), Document("a", id="in title", title="rocket")]
        )
        return sorted(hit.id for hit in store.search(query)) == expected
