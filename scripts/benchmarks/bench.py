"""One corpus on the bench: its documents, its queries, and the indexes built from it."""

import gc
import os
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from .engines import Engine, Variant, engine_class
from .results import OURS, RANKINGS
from .timing import seconds
from .workload import Query, Record, query_sets, read_queries, read_records


class Bench:
    def __init__(self, corpus: Path, work: Path, options: Namespace) -> None:
        self.corpus = corpus
        self.name = corpus.name.partition(".")[0]
        self.options = options
        status = corpus.stat()
        self.folder = work.resolve() / f"{self.name}-{status.st_size}-{status.st_mtime_ns}"
        self.folder.mkdir(parents=True, exist_ok=True)
        if not options.keep_store:
            for marker in self.folder.glob(f"{OURS}*.built"):
                marker.unlink()

    @cached_property
    def records(self) -> list[Record]:
        records = read_records(self.corpus)
        # Or the engines would pay for the collector's walks over the whole corpus.
        gc.collect()
        gc.freeze()
        return records

    @cached_property
    def queries(self) -> list[Query]:
        return read_queries(self.options.queries)

    @cached_property
    def query_sets(self) -> dict[str, list[Query]]:
        return query_sets(self.records, self.queries, len(self.queries))

    def chosen(self, engines: Sequence[str], others: Sequence[str] = ()) -> list[str]:
        """Return those of the engines that the options allow. The others run only with --all-peers."""
        names = [*engines, *others] if self.options.all_peers else engines
        return [name for name in names if name in self.options.engines]

    def build(self, engine: str, variant: Variant = "plain") -> float:
        """Build an engine's index afresh, and return the seconds that it took."""
        with building(self._folder_of(engine, variant)) as folder:
            return seconds(engine_class(engine)(folder, variant=variant).load, self.records)

    def index(self, engine: str, variant: Variant = "plain") -> Path:
        """Return the folder of an engine's index, for reading only."""
        folder = self._folder_of(engine, variant)
        if not marker_of(folder).exists():
            self.build(engine, variant)
        return folder

    def engine(self, name: str, variant: Variant = "plain", ranking: str | None = None) -> Engine:
        """Return an engine on its index, not yet open."""
        return engine_class(name)(self.index(name, variant), variant=variant, ranking=ranking)

    def entrants(self, names: Sequence[str], variant: Variant = "plain") -> dict[str, Engine]:
        """Return an engine for each column of a table. Ours enters once for each ranking."""
        return {
            column: self.engine(name, variant, ranking)
            for name in names
            for column, ranking in (RANKINGS if name == OURS else {name: None}).items()
        }

    def _folder_of(self, engine: str, variant: Variant) -> Path:
        return self.folder / (engine if variant == "plain" else f"{engine}-{variant}")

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


def marker_of(folder: Path) -> Path:
    """Return the file whose presence says that a folder's index is whole."""
    return folder.with_suffix(".built")


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """Empty a folder, and mark it once an index has been built in it."""
    marker_of(folder).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    yield folder
    flush(folder)
    marker_of(folder).touch()


def flush(folder: Path) -> None:
    """Write a folder's files to disk now, or the next timed commit would wait for them."""
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
