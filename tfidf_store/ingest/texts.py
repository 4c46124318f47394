"""Adding documents that the caller holds, as opposed to those read from files."""

from collections.abc import Iterable

from tfidf_store import validation
from tfidf_store.collection import Collection
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Document, Progress
from tfidf_store.tables import ownership
from tfidf_store.tables.documents import Batch


def add(collection: Collection, document: Document, chunk: int | None, overlap: int | None) -> str:
    """Add one document, whole or in chunks, and return its id."""
    whole = Batch.empty()
    validation.append(whole, document)
    document.id, batches = whole.ids[0], [whole]
    if chunk is not None:
        from tfidf_store.ingest.chunks import chunks

        batches = list(validation.batches(chunks(document, chunk, overlap=overlap or 0)))
    elif overlap:
        raise InvalidInputError("`overlap=` is between chunks; give `chunk=` too")
    with collection.write() as writer:
        if chunk is not None:
            writer.remove(ownership.replaced_by(writer.sql, whole))
        for batch in batches:
            writer.add(batch)
    return document.id


def add_many(
    collection: Collection,
    documents: Iterable[Document | str],
    progress: Progress | None,
) -> int:
    validation.check_many(documents)
    done, total = 0, len(documents) if isinstance(documents, list | tuple) else None
    with collection.write() as writer:
        for batch in validation.batches(documents):
            writer.add(batch)
            done += len(batch.ids)
            if progress:
                progress(done, total)
    return done
