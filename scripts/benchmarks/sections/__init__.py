"""The benchmark's sections. Each is a function from a bench to rows, imported only if it runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module

from ..bench import Bench
from ..results import OURS, Row


@dataclass(frozen=True)
class Section:
    function: str
    summary: str
    needs: tuple[str, ...] = ()
    per_corpus: bool = True
    """If not, it runs on the last corpus alone."""
    usual: bool = True

    def run(self, bench: Bench) -> Iterator[Row]:
        module, function = self.function.split(".")
        yield from getattr(import_module(f".{module}", __name__), function)(bench)


SECTIONS = {
    "load": Section("load.bulk_load", "bulk load and file size"),
    "search": Section("search.warm", "warm top-10 search"),
    "first": Section("search.first_pass", "the first pass over the queries, in a new process"),
    "batch": Section("search.batch", "search_many against PISA", (OURS, "pisa")),
    "threads": Section("search.threads", "two threads against one"),
    "phrases": Section("kinds.phrases", "phrases and required words"),
    "filters": Section("kinds.filters", "filtered search"),
    "operators": Section("kinds.operators", "fuzzy, proximity and one-field search", (OURS,)),
    "grown": Section("grown.grown_store", "warm search after single adds and churn", (OURS,)),
    "writes": Section("writes.single_writes", "one durable add, replace and remove; add, then search"),
    "memory": Section("processes.memory", "peak memory importing and searching", (OURS,)),
    "command": Section("processes.command", "the search command as a process, with the log full", (OURS,)),
    "sync": Section("sync.unchanged_sync", "sync of an unchanged folder", (OURS,), per_corpus=False),
    "vectors": Section(
        "vectors.vectors", "the vectorizer, similar, matrix, duplicates", (OURS, "scikit-learn")
    ),
    "release": Section("release.heavy_calls", "the heaviest calls against --release", (OURS,)),
    "every-call": Section("release.every_call", "the methods of --release, against it", (OURS,), usual=False),
    "scale": Section(
        "processes.scale", "load and the search command on --larger", (OURS,), per_corpus=False, usual=False
    ),
    "wide": Section(
        "wide.wide", "every method, command and web request at two sizes, and churned", (OURS,), usual=False
    ),
}
USUAL = [name for name, section in SECTIONS.items() if section.usual]
