"""Gives documents their passages and vectors. The model runs between transactions, which are short."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import NamedTuple

from tfidf_store.database.database import Database
from tfidf_store.errors import ModelError
from tfidf_store.index.cache import Cache
from tfidf_store.ingest.chunks import chunks
from tfidf_store.meaning.model import MAX_CHARACTERS, Model, ModelChoice, chosen, model_of
from tfidf_store.models import Document, Progress
from tfidf_store.readers.file_text import HeadingLine
from tfidf_store.readers.places import line_starts
from tfidf_store.tables import catalog, documents, passages
from tfidf_store.tables.passages import EmbeddedSpan, SavedModel
from tfidf_store.writing.writer import Writer

PASSAGE_WORDS = 150
_PASSAGES_PER_COMMIT = 256
_TEXTS_PER_CALL = 64
_MOST_TITLE_CHARACTERS = 300
_UNSWEPT_PASSAGES = 1000
"""A sweep waits until the passages are twice what the last one left, and this many more."""

Write = Callable[[], AbstractContextManager[Writer]]


class _Cut(NamedTuple):
    """A document as it was when it was read."""

    number: int
    checksum: int
    id: str
    passages: list[EmbeddedSpan]
    texts: list[str]


class Embedder:
    def __init__(self, database: Database, collection: int, cache: Cache, **how: bool) -> None:
        """Vectors are saved as the write that they follow was made: `how` is for `Database.writing`."""
        self._database, self._collection, self._cache, self._how = database, collection, cache, how

    def embed(self, choice: ModelChoice, progress: Progress | None, write: Write) -> int:
        """Choose the model, mend any damage, and embed all that is pending."""
        with self._database.reading(self._collection) as sql:
            catalog.read_settings(sql)  # It says so if the collection has been dropped.
            saved, is_damaged = passages.model(sql), bool(passages.problems(sql))
        record = chosen(choice, saved, self._cache)
        if record != saved or is_damaged:
            with write() as writer:
                passages.set_model(writer.sql, record)
                writer.flush()  # Readers look for a model once for each snapshot.
        elif self._database.readonly:  # It may be called only to give the store its function.
            return 0
        return self.catch_up(0, progress)

    def catch_up(self, first: int, progress: Progress | None) -> int:
        """Embed the pending documents from a number on, and return how many vectors were computed."""
        with self._database.reading(self._collection) as sql:
            saved, numbers = passages.model(sql), passages.pending(sql, first)
        try:
            return self._embed_all(saved, numbers, progress) if saved and numbers else 0
        except KeyboardInterrupt as interrupt:
            interrupt.add_note("The documents are saved; run embed to finish their vectors.")
            raise

    def _embed_all(self, saved: SavedModel, numbers: list[int], progress: Progress | None) -> int:
        model, done, computed = model_of(saved, self._cache), 0, 0
        refused: dict[str, ModelError] = {}
        for batch in self._batches(saved, numbers):
            if progress:
                progress(done, len(numbers))
            parts = [batch]
            while parts:
                part = parts.pop()
                try:
                    vectors, new = self._vectors(saved, model, part)
                except ModelError as error:
                    if not model.works():
                        raise _naming([each.id for each in part], error) from error.__cause__
                    if half := len(part) // 2:  # A text that it refuses must not hold up the others.
                        parts += part[half:], part[:half]
                    else:
                        refused[part[0].id] = error
                    continue
                self._save(saved, part, vectors, is_last=part[-1].number == numbers[-1])
                computed += new
            done += len(batch)
        if first := next(iter(refused.values()), None):
            raise _naming(list(refused), first) from first.__cause__
        if progress:
            progress(len(numbers), len(numbers))
        return computed

    def _batches(self, saved: SavedModel, numbers: list[int]) -> Iterator[list[_Cut]]:
        batch, size = [], 0
        for number in numbers:
            with self._database.reading(self._collection) as sql:
                checksum, [row] = passages.pending_among(sql, [number]), documents.rows(sql, [number])
            if not checksum:  # Someone else has removed or embedded it.
                continue
            pieces = list(cut(documents.as_document(row, metadata={})))
            own = [EmbeddedSpan(number, start, stop, self._key(saved, text)) for start, stop, text in pieces]
            batch.append(_Cut(number, checksum[number], row[0], own, [text for _, _, text in pieces]))
            if (size := size + len(own)) >= _PASSAGES_PER_COMMIT:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _key(self, saved: SavedModel, text: str) -> str:
        whole = f"{self._collection} {saved.fingerprint} {text}"
        return hashlib.blake2b(whole.encode(), digest_size=12).hexdigest()

    def _vectors(
        self, saved: SavedModel, model: Model, batch: Sequence[_Cut]
    ) -> tuple[dict[str, bytes], int]:
        """Return each key's vector, and how many of them had to be computed."""
        texts = {p.key: text for each in batch for p, text in zip(each.passages, each.texts, strict=True)}
        with self._database.reading(self._collection) as sql:
            vectors = passages.embeddings(sql, list(texts))
        # A blank passage means nothing, whatever a model would say. Its zeros are near to no query.
        vectors |= {key: bytes(len(saved.probe)) for key, text in texts.items() if not text}
        lacking = [key for key in texts if key not in vectors]
        for start in range(0, len(lacking), _TEXTS_PER_CALL):
            keys = lacking[start : start + _TEXTS_PER_CALL]
            vectors.update(zip(keys, map(bytes, model.vectors([texts[key] for key in keys])), strict=True))
        return vectors, len(lacking)

    def _save(
        self, saved: SavedModel, batch: Sequence[_Cut], vectors: dict[str, bytes], is_last: bool
    ) -> None:
        """While the model ran, others may have changed it, or the documents, or have embedded them."""
        with self._database.writing(self._collection, **self._how) as sql:
            now = passages.model(sql)
            if now is None or now.fingerprint != saved.fingerprint:
                raise ModelError("the store's model was changed or dropped while this one ran")
            pending = passages.pending_among(sql, [each.number for each in batch])
            wanted = [each.passages for each in batch if pending.get(each.number) == each.checksum]
            passages.add(sql, list(chain.from_iterable(wanted)), vectors)
            # Until the last batch, a pending document may yet use a removed one's vectors.
            if is_last and now.passage_count > 2 * now.swept_count + _UNSWEPT_PASSAGES:
                passages.sweep(sql)


def _naming(ids: list[str], error: ModelError) -> ModelError:
    return ModelError(f"cannot embed {documents.listed(ids)}: {error}")


def cut(document: Document) -> Iterator[tuple[int, int, str]]:
    """Yield the span of each passage, and its text for the model, with the title and headings in front."""
    text, start = document.text, 0
    lines = line_starts(text) if document.headings else []
    headings = {(line := bisect_right(lines, at, hi=len(lines) - 1) - 1): HeadingLine(line, level, title)
                for at, end, level, title in document.headings if at < end}  # fmt: skip
    for chunk in chunks(document, PASSAGE_WORDS, headings=list(headings.values())):
        stop = start + len(chunk.text)
        whole = f"{(chunk.title or '')[:_MOST_TITLE_CHARACTERS]} {chunk.text}"
        yield start, stop, " ".join(whole.split())[:MAX_CHARACTERS]
        start = stop
