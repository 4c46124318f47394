"""From a file to its documents, outside any transaction."""

import hashlib
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from tfidf_store import validation
from tfidf_store.errors import InvalidInputError, MissingExtraError, UnreadableFileError
from tfidf_store.ingest.databases import is_open_database
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import modification_time
from tfidf_store.ingest.sync.identity import fingerprint, identity
from tfidf_store.models import Document
from tfidf_store.readers.file_text import NotTextError
from tfidf_store.readers.files import read_file, reader_version
from tfidf_store.readers.places import headings_in
from tfidf_store.tables.origins import File

_SECOND = 10**9
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND + _FINE_TICK


class Candidate(NamedTuple):
    """A file that may have to be read."""

    id: str
    path: str
    name: str
    """The path whose words a search can match."""
    status: os.stat_result
    options: Options
    recipe: int
    """See `recipe`. A file whose recipe has changed is read again, though it was not edited."""
    own_options: Options | None = None
    """What it was given itself, if it was ever added by name."""
    is_named: bool = False
    """Whether it is being added by name now."""
    problem: str | None = None
    """Why it is skipped, if that is known without reading it."""
    saved_options: str | None = None
    """The options of its own that the store had for it when it was scanned."""
    renamed_from: File | None = None
    """The file that it was before, with the labels that it had."""

    @property
    def stamp(self) -> int:
        return self.options.stamp(self.status)

    @property
    def modified(self) -> int:
        return modification_time(self.status)


class Content(NamedTuple):
    """What reading a file gave: documents, or a problem."""

    file: Candidate
    documents: list[Document]
    digest: bytes | None = None
    problem: str | None = None
    is_failure: bool = False
    set_keys: Sequence[list[str]] = ()
    """For each document, the keys that were set or removed by hand, if the file has any."""
    identity: str = ""
    fingerprint: bytes | None = None
    may_go_better: bool = False
    """Whether to try again at each sync, though the file has not changed."""

    def failing(self, problem: str) -> "Content":
        return self._replace(documents=[], problem=problem, is_failure=True, may_go_better=True)

    @property
    def names(self) -> set[str]:
        """The ids and the source that its documents need for themselves."""
        return {self.file.id, *(document.id or "" for document in self.documents)}


def recipe(path: str, naming: int) -> int:
    """Return a number that changes with a file's reader, and with `naming`, a checksum of how it is named."""
    return reader_version(path) << 32 | naming


def read(file: Candidate, seen_at: int) -> Content:
    """Read a file whose status was taken by `seen_at`. Raise only if another try might go better."""
    content = _content(file, seen_at)
    hashed = None if content.problem else fingerprint(file.path)
    return content._replace(identity=identity(file.path), fingerprint=hashed)


def _content(file: Candidate, seen_at: int) -> Content:
    if file.problem:
        return Content(file, [], problem=file.problem)
    _wait_for_next_tick(file.status, seen_at)
    options = file.options
    try:
        if is_open_database(file.path):
            raise NotTextError("empty, or a database that is in use; leave it out")
        found = read_file(file.path, encoding=options.encoding)
        document = Document(
            found.text,
            id=file.id,
            title=found.title,
            metadata={**found.metadata, **(options.metadata or {})},
            source=file.id,
            line=1 if found.has_lines else None,
            page=1 if found.paged else None,
            headings=headings_in(found),
        )
        validation.check(document)
    except (UnreadableFileError, InvalidInputError, MissingExtraError) as error:
        if file.is_named or isinstance(error.__cause__, OSError):
            raise UnreadableFileError(str(error)) from error
        if isinstance(error, MissingExtraError):
            return Content(file, [], problem=str(error), may_go_better=True)
        return Content(file, [], problem=str(error), is_failure=not isinstance(error, NotTextError))

    described = (options.reading_key, (found.title, found.paged, found.has_lines))
    digest = hashlib.blake2b(repr(described).encode(), digest_size=16)
    digest.update(found.text.encode())
    if found.metadata or document.headings:
        digest.update(repr((found.metadata, document.headings)).encode())
    if options.chunk is None:
        return Content(file, [document], digest.digest())

    from tfidf_store.ingest.chunks import chunks

    parts = chunks(document, options.chunk, overlap=options.overlap or 0, headings=found.headings)
    for part in () if found.has_lines else parts:
        part.line = None  # It would count the lines of the extracted text, and pass for one of the file's.
    return Content(file, parts, digest.digest())


def _wait_for_next_tick(status: os.stat_result, seen_at: int) -> None:
    """Let the file system's clock move on, so that an edit after our reading must change the file's times.

    Times that are whole seconds come from a file system such as FAT, whose clock ticks every two.
    """
    changed_at = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _FINE_TICK if status.st_mtime_ns % _SECOND or status.st_ctime_ns % _SECOND else _COARSE_TICK
    remaining = min(changed_at, seen_at) + tick - time.time_ns()
    if remaining > 0:
        time.sleep(min(remaining, tick) / _SECOND)
