"""Adding documents that the caller holds, as opposed to those read from files."""

from collections.abc import Iterable

from tfidf_store import validation
from tfidf_store.database.scoped import ScopedDatabase
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Document, Progress
from tfidf_store.tables import ownership
from tfidf_store.tables.documents import Batch
from tfidf_store.writing.writer import WriterState, writing


def add(
    database: ScopedDatabase, state: WriterState, document: Document, chunk: int | None, overlap: int | None
) -> str:
    """Add one document, whole or in chunks, and return its id."""
    whole = Batch.empty()
    validation.append(whole, document)
    document.id, batches = whole.ids[0], [whole]
    if chunk is not None:
        from tfidf_store.ingest.chunks import chunks

        batches = list(validation.batches(chunks(document, chunk, overlap=overlap or 0)))
    elif overlap:
        raise InvalidInputError("overlap is between chunks; give chunk too")
    with database.writing() as sql, writing(sql, state) as writer:
        if chunk is not None:
            writer.remove(ownership.replaced_by(sql, whole, whole.ids))
        for batch in batches:
            writer.add(batch)
    return document.id


def add_many(
    database: ScopedDatabase,
    state: WriterState,
    documents: Iterable[Document | str],
    progress: Progress | None,
) -> int:
    validation.check_many(documents)
    done, total = 0, len(documents) if isinstance(documents, list | tuple) else None
    with database.writing() as sql, writing(sql, state) as writer:
        for batch in validation.batches(documents):
            writer.add(batch)
            done += len(batch.ids)
            if progress:
                progress(done, total)
    return done
