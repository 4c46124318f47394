"""tfidf-store, through its public API and with its default settings."""

from collections.abc import Sequence
from pathlib import Path

from tfidf_store import Analyzer, Document, Store

from ..workload import Query, Record
from .base import TOP, DurableEngine, Hits, Page, Variant


def store_path(folder: Path) -> Path:
    return folder / "store.db"


def document_of(record: Record, variant: Variant) -> Document:
    if variant == "tagged":
        return Document(record.text, id=record.id, metadata=record.metadata)
    return Document(record.text, id=record.id, title=record.title if variant == "titled" else None)


class Ours(DurableEngine):
    def load(self, records: Sequence[Record]) -> None:
        analyzer = Analyzer(language="english") if self.english else None
        with Store(store_path(self.folder), analyzer=analyzer) as store:
            store.add_many(document_of(record, self.variant) for record in records)

    def open(self) -> None:
        self.store = Store(store_path(self.folder))

    def search(self, query: Query, limit: int = TOP) -> Hits:
        where = {"tenant": query.tenant} if query.tenant else None
        hits = self.store.search(query.typed, limit=limit, where=where, ranking=self.ranking)
        return [(hit.id, hit.score) for hit in hits]

    def scores(self, query: Query) -> Hits:
        return list(self.store.scores(query.typed, limit=TOP, ranking=self.ranking).items())

    def page(self, query: Query) -> Page:
        return Page([(hit.id, hit.snippet_html()) for hit in self.store.search(query.typed)])

    def page_with_total(self, query: Query) -> Page:
        page = self.store.search_page(query.typed)
        return Page([(hit.id, hit.snippet_html()) for hit in page.hits], page.total)

    def search_many(self, queries: Sequence[Query]) -> list[Hits]:
        found = self.store.search_many([query.typed for query in queries], limit=TOP, ranking=self.ranking)
        return [[(hit.id, hit.score) for hit in hits] for hits in found]

    def add(self, record: Record) -> None:
        self.store.add(record.text, id=record.id)

    replace = add

    def remove(self, record: Record) -> None:
        self.store.remove(record.id)

    def close(self) -> None:
        self.store.close()
