"""The benchmark's sections. Each is a function from a bench to rows, imported only if it runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from ..bench import Bench
from ..report import OURS, Row


@dataclass(frozen=True)
class Section:
    module: str
    """It has a function of the section's name."""
    summary: str
    needs: tuple[str, ...] = ()
    has_mean: bool = False
    per_corpus: bool = True
    """If not, it runs on the last corpus alone."""


SECTIONS = {
    "page": Section("search", "ten hits with their snippets", has_mean=True),
    "total": Section("search", "the same, with the number of matches", has_mean=True),
    "phrases": Section("search", "the same for phrases, without the number", has_mean=True),
    "first": Section("search", "the page, on the first pass in a new process", has_mean=True),
    "pivoted": Section("search", 'ids and scores alone, under "pivoted"', has_mean=True),
    "bm25": Section("search", "ids and scores alone, under BM25", has_mean=True),
    "batch": Section("search", "search_many against PISA", (OURS, "pisa")),
    "threads": Section("search", "two threads against one"),
    "filters": Section("operators", "filtered search"),
    "rows": Section("rows", "a page of rows under a permission join, with its total", (OURS, "fts5")),
    "follow": Section("follow", "a followed table: a search, and many updates before one", (OURS, "fts5")),
    "operators": Section("operators", "required words, proximity, typos and fields"),
    "grown": Section("grown", "search after single adds and churn", (OURS,)),
    "writes": Section("writes", "one durable add, replace and remove; add, then search"),
    "load": Section("writes", "bulk load and file size"),
    "sync": Section("sync", "sync of an unchanged folder", (OURS,), per_corpus=False),
    "command": Section("processes", "the search command as a process", (OURS,)),
    "memory": Section("processes", "peak memory importing and searching", (OURS,)),
    "vectors": Section("vectors", "the vectorizer, similar, matrix, duplicates", (OURS, "scikit-learn")),
    "lists": Section("lists", "similar_many, top 5, against sparse_dot_topn", (OURS,), has_mean=True),
    "meaning": Section("meaning", "search with a model, less its own time", (OURS,), per_corpus=False),
    "embed": Section("meaning", "embed against fastembed", (OURS,), per_corpus=False),
    "wide": Section("wide", "every call at two sizes, fresh and churned (only if named)", (OURS,)),
}


def run_section(name: str, bench: Bench) -> Iterator[Row]:
    return getattr(import_module(f".{SECTIONS[name].module}", __name__), name)(bench)
