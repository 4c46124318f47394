"""One corpus on the bench: its documents, its queries, and the indexes built from it."""

import gc
import os
import shutil
import sys
import tempfile
import zlib
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import tfidf_store

from .engines import Engine, Variant, engine_class
from .report import OURS
from .workload import Query, Record, query_sets, read_queries, read_records

# Checkouts can share the peers' indexes, but one may not be able to read another's store.
CHECKOUT = f"{zlib.crc32(os.fsencode(tfidf_store.__file__)):08x}"


class Bench:
    def __init__(self, corpus: Path, options: Namespace) -> None:
        self.corpus = corpus
        self.name = corpus.name.partition(".")[0]
        self.options = options
        status = corpus.stat()
        self.folder = options.work.resolve() / f"{self.name}-{status.st_size}-{status.st_mtime_ns}"
        self.folder.mkdir(parents=True, exist_ok=True)
        if options.rebuild:
            for index in self.folder.glob(f"{OURS}-{CHECKOUT}-*"):
                shutil.rmtree(index)

    @cached_property
    def records(self) -> list[Record]:
        records = read_records(self.corpus)
        # Or the engines would pay for the collector's walks over the whole corpus.
        gc.collect()
        gc.freeze()
        return records

    @cached_property
    def queries(self) -> list[Query]:
        return read_queries(self.options.queries)[: self.options.sample]

    @cached_property
    def query_sets(self) -> dict[str, list[Query]]:
        return query_sets(self.records, self.queries)

    def chosen(self, *engines: str) -> list[str]:
        """Return those of the engines that the options allow."""
        return [name for name in engines if name in self.options.engines]

    def index(self, engine: str, variant: Variant = "plain") -> Path:
        """Return the folder of an engine's index, for reading only. It is built once, and kept."""
        owner = f"{OURS}-{CHECKOUT}" if engine == OURS else engine
        folder = self.folder / f"{owner}-{variant}"
        if not folder.exists():
            print(f"({self.name}: building the {variant} index of {engine})", file=sys.stderr)
            with self.scratch() as scratch:
                (unfinished := scratch / "index").mkdir()
                engine_class(engine)(unfinished, variant=variant).load_for_search(self.records)
                flush(unfinished)
                unfinished.rename(folder)
        return folder

    def engine(self, name: str, variant: Variant = "plain", ranking: str | None = None) -> Engine:
        """Return an engine on its index, not yet open."""
        return engine_class(name)(self.index(name, variant), variant=variant, ranking=ranking)

    def engines(
        self, *names: str, variant: Variant = "plain", ranking: str | None = None
    ) -> dict[str, Engine]:
        return {name: self.engine(name, variant, ranking) for name in self.chosen(*names)}

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder)

    @contextmanager
    def copy_of(self, index: Path) -> Iterator[Path]:
        with self.scratch() as folder:
            shutil.copytree(index, folder, dirs_exist_ok=True)
            flush(folder)
            yield folder


def flush(folder: Path) -> None:
    """Write a folder's files to disk now, or the next timed commit would wait for them."""
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
