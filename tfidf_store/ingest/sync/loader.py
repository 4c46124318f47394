"""Reading files and committing them in batches, so that other writers get turns and Ctrl-C loses little."""

import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress

from tfidf_store import validation
from tfidf_store.analysis.tokenizer import Tokenizer
from tfidf_store.collection import Collection
from tfidf_store.database.sql import Sql
from tfidf_store.errors import InvalidInputError, UnreadableFileError
from tfidf_store.index.settings import read_settings
from tfidf_store.ingest.report import Report
from tfidf_store.ingest.sync.changes import Changes
from tfidf_store.ingest.sync.contents import Candidate, Content, read
from tfidf_store.ingest.sync.identity import identity
from tfidf_store.models import Progress
from tfidf_store.writing.writer import writing

BATCH_CHARACTERS = 20_000_000
BATCH_SECONDS = 3.0
_DOCUMENT_OVERHEAD_CHARACTERS = 500
_TOO_LARGE = "too large for the memory that is free; split it, or exclude it"


class Loader:
    """`verify` is called in each transaction, and raises if the files should no longer be taken."""

    def __init__(
        self,
        collection: Collection,
        report: Report,
        progress: Progress | None,
        dry_run: bool,
        verify: Callable[[Sql], None],
    ) -> None:
        self._collection = collection
        self._report = report
        self._progress = progress or (lambda done, total: None)
        self._dry_run, self._verify = dry_run, verify

    def load(self, candidates: list[Candidate], gone: list[str]) -> None:
        """Take the files in. Those that are gone leave last, so a renamed file can be found throughout."""
        batch: list[Content] = []
        size, deadline = 0, time.monotonic() + BATCH_SECONDS
        for content in self._contents(candidates):
            batch.append(content)
            size += sum(len(document.text) + _DOCUMENT_OVERHEAD_CHARACTERS for document in content.documents)
            if size >= BATCH_CHARACTERS or time.monotonic() >= deadline:
                self._commit(batch, [])
                batch, size, deadline = [], 0, time.monotonic() + BATCH_SECONDS
        if batch or gone:
            self._commit(batch, gone)

    def _contents(self, files: list[Candidate]) -> Iterator[Content]:
        seen_at, already = time.time_ns(), self._report.unchanged
        self._progress(already, already + len(files))
        for done, file in enumerate(files, start=already + 1):
            try:
                yield read(file, seen_at)
            except (UnreadableFileError, MemoryError) as error:
                problem = _TOO_LARGE if isinstance(error, MemoryError) else str(error)
                if file.is_named:
                    self._report.note_skipped(file.id, problem, is_failure=True)
                else:
                    yield Content(file, [], identity=identity(file.path)).failing(problem)
            self._progress(done, already + len(files))

    def _commit(self, batch: list[Content], gone: list[str]) -> None:
        """If memory runs out, try each half, until the file that is too large stands alone."""
        with suppress(MemoryError) if batch else nullcontext():
            self._commit_whole(batch, gone)
            return
        if len(batch) == 1:
            self._report.note_skipped(batch[0].file.id, _TOO_LARGE, is_failure=True)
        else:
            self._commit(batch[: len(batch) // 2], [])
            self._commit(batch[len(batch) // 2 :], [])
        if gone:
            self._commit_whole([], gone)

    def _commit_whole(self, batch: list[Content], gone: list[str]) -> None:
        try:
            with self._collection.tables() if self._dry_run else self._collection.transaction() as sql:
                self._verify(sql)
                plan = Changes(sql, batch, gone)
                if not (self._dry_run or plan.is_empty):
                    with writing(sql, self._collection.state) as writer:
                        plan.apply(writer)
        except InvalidInputError:
            self._require_tokenizable(batch)
            raise
        plan.add_to(self._report)

    def _require_tokenizable(self, batch: list[Content]) -> None:
        """Give a user's tokenizer one file at a time, to name the one on which it fails."""
        if not (function := self._collection.reader.tokenizer):
            return
        with self._collection.tables() as sql:
            analyzer = read_settings(sql, function).analyzer
        if analyzer.tokenizer is not function:
            return
        tokenizer = Tokenizer(analyzer)
        for content in batch:
            try:
                for part in validation.batches(content.documents):
                    utf8, names = list(map(str.encode, part.texts)), [content.file.name] * len(part.ids)
                    tokenizer.tokenize(utf8, part.titles, part.metadata, names, part.heading_titles())
            except InvalidInputError as error:
                raise InvalidInputError(f"cannot index {content.file.id!r}: {error}") from error.__cause__
