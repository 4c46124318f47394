"""A LangChain retriever over a store."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self
from uuid import uuid4

from tfidf_store import BM25, Hit, InvalidInputError, MissingExtraError, Store, TfIdf
from tfidf_store import Document as StoreDocument
from tfidf_store.options import DEFAULT_MEANING, MatchOptions

try:
    from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import run_in_executor
except ImportError as error:
    raise MissingExtraError("the LangChain retriever", "langchain") from error

_OPTIONS = [*MatchOptions.__annotations__, "per_source"]


class TfidfStoreRetriever(BaseRetriever, extra="forbid"):
    """Retrieves the `k` best documents. The other fields are `Store.search`'s options.

    `invoke(query, k=..., where=...)` changes `k` for one call, and narrows `where`: a retriever made for
    one tenant stays within it. An unknown argument is an error, so a misspelt filter is never ignored.

    A result's metadata is the document's own, with `id`, `score`, `title`, `source`, `line` and `page`
    added where the hit has them and the document's metadata does not.
    """

    store: Store
    k: int = 4
    where: Mapping[str, Any] | None = None
    ranking: str | TfIdf | BM25 | None = None
    match: str = "any"
    literal: bool = True
    """In a question or in generated text, quotes and dashes are not meant as operators."""
    min_score: float | None = None
    per_source: int | None = None
    expand: bool = False
    meaning: float = DEFAULT_MEANING
    boost: str | None = None
    prefix: bool = False
    typos: bool = False
    synonyms: Mapping[str, Sequence[str]] | None = None

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        *,
        store: Store | None = None,
        ids: Iterable[str] | None = None,
        **fields: Any,
    ) -> Self:
        """Add documents to a store, or to a new one in memory, and return a retriever over it."""
        retriever = cls(store=store or Store(":memory:"), **fields)
        retriever.add_documents(documents, ids=ids)
        return retriever

    def add_documents(self, documents: Iterable[Document], *, ids: Iterable[str] | None = None) -> list[str]:
        """Add documents, all or none, and return their ids. Each replaces the one that has its id."""
        listed = list(documents)
        if not all(isinstance(each, Document) for each in listed):
            raise InvalidInputError("add_documents takes LangChain's Documents, not plain texts")
        given = [None] * len(listed) if ids is None else list(ids)
        if isinstance(ids, str) or len(given) != len(listed):
            raise InvalidInputError(
                f"ids must be a list with one id for each of the {len(listed):,} documents"
            )
        names = [each.id or uuid4().hex if id is None else id for each, id in zip(listed, given, strict=True)]
        self.store.add_many(map(_to_store, listed, names))
        return names

    async def aadd_documents(
        self, documents: Iterable[Document], *, ids: Iterable[str] | None = None
    ) -> list[str]:
        return await run_in_executor(None, self.add_documents, documents, ids=ids)

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        k: int | None = None,
        where: Mapping[str, Any] | None = None,
        verbose: bool = False,  # LangChain acts on this, and then passes it on.
    ) -> list[Document]:
        filters = [each for each in (self.where, where) if each is not None]
        options = {name: getattr(self, name) for name in _OPTIONS}
        options |= {"limit": self.k if k is None else k, "where": {"$and": filters} if filters else None}
        return [_as_document(hit) for hit in self.store.search(query, **options)]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )


def _to_store(document: Document, id: str) -> StoreDocument:
    """Loaders put a title and a source in the metadata. One is searched; `per_source` needs the other."""
    texts = {key: value for key, value in document.metadata.items() if isinstance(value, str) and value}
    return StoreDocument(
        document.page_content,
        id=id,
        title=texts.get("title"),
        metadata=document.metadata,
        source=texts.get("source"),
    )


def _as_document(hit: Hit) -> Document:
    fields = {name: getattr(hit, name) for name in ("id", "score", "title", "source", "line", "page")}
    present = {name: value for name, value in fields.items() if value is not None}
    return Document(hit.text, id=hit.id, metadata=present | hit.metadata)
