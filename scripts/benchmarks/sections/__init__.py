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

    def run(self, bench: Bench) -> Iterator[Row]:
        module, function = self.function.split(".")
        yield from getattr(import_module(f".{module}", __name__), function)(bench)


SECTIONS = {
    "load": Section("load.bulk_load", "bulk load and file size"),
    "search": Section("search.warm", "warm top-10 search"),
    "first": Section("search.first_pass", "the first pass over the queries after opening"),
    "grown": Section("grown.grown_store", "warm search after single adds and churn", (OURS,)),
    "kinds": Section("search.kinds", "phrase, all-words and filtered search"),
    "writes": Section("writes.single_writes", "one durable add, replace and remove"),
    "alternate": Section("writes.add_then_search", "add one document, then search"),
    "import": Section("processes.import_file", "`import` against add_many, and its memory", (OURS,)),
    "memory": Section("processes.search_memory", "peak memory of a searching process", (OURS,)),
    "startup": Section("processes.startup", "commands as whole processes", (OURS,)),
    "sync": Section("sync.unchanged_sync", "sync of an unchanged folder", (OURS,), per_corpus=False),
    "vectors": Section("vectors.vectors", "similar, matrix and duplicates", (OURS, "scikit-learn")),
    "wide": Section("wide.wide", "every method and command at two sizes, fresh and churned", (OURS,)),
}
