"""tfidf-store, through its public API and with its default settings."""

from collections.abc import Sequence
from pathlib import Path

from tfidf_store import Analyzer, Document, Store

from ..workload import Query, Record
from .base import TOP, DurableEngine, Hits


def store_path(folder: Path) -> Path:
    return folder / "store.db"


class Ours(DurableEngine):
    def load(self, records: Sequence[Record]) -> None:
        analyzer = Analyzer(language="english") if self.english else None
        with Store(store_path(self.folder), analyzer=analyzer) as store:
            store.add_many(map(self._document, records))

    def _document(self, record: Record) -> Document:
        return Document(record.text, id=record.id, metadata={"tenant": record.tenant} if self.tenants else {})

    def open(self) -> None:
        self.store = Store(store_path(self.folder))

    def search(self, query: Query, limit: int = TOP) -> Hits:
        where = {"tenant": query.tenant} if query.tenant else None
        hits = self.store.search(query.text, limit=limit, where=where, ranking=self.ranking)
        return [(hit.id, hit.score) for hit in hits]

    def add(self, record: Record) -> None:
        self.store.add(record.text, id=record.id)

    replace = add

    def remove(self, record: Record) -> None:
        self.store.remove(record.id)

    def close(self) -> None:
        self.store.close()
