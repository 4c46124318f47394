"""Compares everything in the index with what the stored text says it should be.

The text is tokenized and inverted again, under the store's own token numbers, and must give the same bytes.
"""

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from itertools import chain, compress
from operator import ne
from typing import Any

from tfidf_store.analysis.custom import TokenizerFunction
from tfidf_store.analysis.marks import is_unscored
from tfidf_store.analysis.tokenizer import Tokens
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index import norms
from tfidf_store.index.cache import Cache
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.reader import Reader
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.kernel import (
    Drift,
    Inverter,
    Merger,
    SegmentScanner,
    Vectorizer,
    dfs_of,
    have_same_lists,
    renumber,
    split_vectors,
    widened,
    zeros,
)
from tfidf_store.models import Progress
from tfidf_store.tables import catalog, checksums, documents, log, segments, tokens
from tfidf_store.tables.format import first_number
from tfidf_store.tables.generation import Saved
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.writing.merging import merger_of
from tfidf_store.writing.rebuilding import Stored, stored_batches
from tfidf_store.writing.vocabulary import Vocabulary
from tfidf_store.writing.worker import Worker
from tfidf_store.writing.writer import WriterState

_SHOWN = 5
_BATCHES_AHEAD = 2


def find_problems(sql: Sql, tokenizer: TokenizerFunction | None, progress: Progress | None) -> list[str]:
    """Return what is wrong with the store, which is nothing if it is sound. No cache is trusted."""
    problems: list[str] = []
    reentry.before_reading_index(sql)
    try:
        with sql.large_cache():
            if problems := catalog.sqlite_problems(sql):
                return problems  # Nothing read from a broken B-tree can be trusted, not even to end.
            problems += [f"the view {name} is missing or altered" for name in catalog.changed_views(sql)]
            for problem in () if problems else _index_problems(sql, Reader(tokenizer, Cache()), progress):
                problems.append(problem)
    except CorruptStoreError as error:
        problems.append(error.cause)
    return problems


def _index_problems(sql: Sql, reader: Reader, progress: Progress | None) -> Iterator[str]:
    yield from _metadata_problems(sql)
    head = log.head(sql)
    snapshot = reader.snapshot(sql, head.stamp)
    if head.next_document <= max([0, *snapshot.doc_ids.numbers(range(snapshot.doc_count)[-1:])]):
        yield "the log would give a new document the number of an old one"
    if documents.count(sql) != snapshot.live_count:
        yield "the collection has another number of documents than its index"
    vocabulary = WriterState("", reader).take_vocabulary(sql, head)
    check = _Check(sql, snapshot, vocabulary)
    with closing(
        _tokenized(stored_batches(sql, snapshot.settings.analyzer, progress), vocabulary)
    ) as batches:
        for stored, found, names in batches:
            check.read(stored, found, names)
    with reporting_damage():
        yield from check.problems()
        yield from _frequency_problems(sql, snapshot, check.dfs)
        yield from _norm_problems(sql, snapshot)


def _tokenized(
    batches: Iterable[Stored], vocabulary: Vocabulary
) -> Generator[tuple[Stored, Tokens, list[str]], None, None]:
    """Yield each batch with its tokens and their new names, while a worker tokenizes the next ones."""
    worker = Worker()
    ahead: deque[tuple[Stored, Future[tuple[Tokens, list[str]]]]] = deque()
    try:
        for stored in batches:
            if ahead and not vocabulary.generation.settings.analyzer.tokenizer:
                worker.start()
            ahead.append((stored, worker.submit(partial(vocabulary.tokenize, stored.batch, stored.utf8))))
            if len(ahead) > _BATCHES_AHEAD:
                stored, future = ahead.popleft()
                yield stored, *future.result()
        for stored, future in ahead:
            yield stored, *future.result()
    finally:
        worker.stop()


class _Check:
    """Takes the documents in order, and compares each segment once it has seen all of that one's."""

    def __init__(self, sql: Sql, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        self._sql, self._snapshot = sql, snapshot
        self._live = snapshot.live_mask()
        self._live_docs = compress(range(snapshot.doc_count), self._live)
        self._lengths = snapshot.generation.array(sql, Saved.LENGTHS) + snapshot.recent_lengths
        self._vocabulary = vocabulary
        self._vectorizer = Vectorizer()
        self.dfs = zeros("I", 0)
        self._wrong: dict[str, list[str]] = {"checksum": [], "length": [], "vector": [], "log entry": []}
        self._wrong_segments: list[int] = []
        self._segments = list(snapshot.generation.segments)
        self._batches: list[tuple[Any, Any]] = []
        self._vectors = self._stored_vectors()
        entries = log.entries_after(sql, snapshot.generation.header.version)
        self._streams = {entry.document: entry.stream for entry in entries if entry.change == log.ADDED}

    def read(self, stored: Stored, found: Tokens, names: list[str]) -> None:
        snapshot, vocabulary, ids = self._snapshot, self._vocabulary, stored.batch.ids
        docs = [doc for _, doc in zip(ids, self._live_docs, strict=False)]
        if snapshot.doc_ids.numbers(docs) != stored.numbers:
            raise CorruptStoreError("the index does not list the same documents as the table")
        self._note("checksum", ids, stored.checksums, stored.batch.checksums(stored.utf8))
        with reporting_damage():
            vocabulary.admit(self._sql, found, names)
            renumber(found.stream, vocabulary.numbers)
            self._note("length", ids, found.lengths, map(self._lengths.__getitem__, docs))
            flushed = bisect_left(docs, snapshot.flushed_count)
            self._note("vector", ids, self._vectorize(found)[:flushed], self._vectors)
            recent = [_part(found, place, place + 1)[0].tobytes() for place in range(flushed, len(docs))]
            self._note("log entry", ids[flushed:], recent, map(self._streams.get, stored.numbers[flushed:]))
            start = 0
            while start < flushed:
                stop = bisect_left(docs, self._segments[0].doc_stop)
                self._batches.append(_part(found, start, stop))
                if stop < len(docs):
                    self._compare_segment()
                start = stop

    def problems(self) -> Iterator[str]:
        if next(self._live_docs, None) is not None or self._live.count(1) != self._snapshot.live_count:
            raise CorruptStoreError("the index does not list the same documents as the table")
        while self._segments:
            self._compare_segment()
        if changed := self._wrong.pop("checksum"):
            yield f"the id, title or text of {_listed(changed)} has changed on disk; replace or remove it"
        for part, ids in self._wrong.items():
            if ids:
                yield f"the text disagrees with the stored {part} of {_listed(ids)}"
        for number in self._wrong_segments:
            yield f"the text disagrees with the postings in segment {number}"
        if sum(compress(self._lengths, self._live)) != self._snapshot.total_length:
            yield "the total length disagrees with the documents' lengths"

    def _note(self, part: str, ids: list[str], expected: Iterable[Any], stored: Iterable[Any]) -> None:
        self._wrong[part] += compress(ids, map(ne, expected, stored))

    def _vectorize(self, found: Tokens) -> list[bytes]:
        self.dfs.extend(zeros("I", self._vocabulary.token_count - len(self.dfs)))
        self._vectorizer.start_segment(1 << 40)
        self._vectorizer.add(found.stream, found.ends, self.dfs)
        [(_, row)] = self._vectorizer.rows.take()
        return split_vectors(bytes(row))

    def _stored_vectors(self) -> Iterator[bytes]:
        for segment in self._snapshot.generation.segments:
            place = 0
            for first, row in segments.scan_vectors(self._sql, segment.number):
                vectors, start = split_vectors(row), segment.first_doc + place
                if first != place or start + len(vectors) > segment.doc_stop:
                    raise CorruptStoreError("a row of vectors is under the wrong key")
                yield from compress(vectors, self._live[start : start + len(vectors)])
                place += len(vectors)
            if segment.first_doc + place != segment.doc_stop:
                raise CorruptStoreError("a document's vector is missing")

    def _compare_segment(self) -> None:
        segment, batches, self._batches = self._segments.pop(0), self._batches, []
        workspace = zeros("Q", min(sum(len(stream) for stream, _ in batches), THRESHOLDS.sorted_occurrences))
        expected = _rows_of(Inverter(batches, len(self.dfs), THRESHOLDS.row_bytes, workspace))
        if not have_same_lists(
            SegmentScanner(expected, 0, 0), SegmentScanner(self._live_rows(segment), 0, 0)
        ):
            self._wrong_segments.append(segment.number)

    def _live_rows(self, segment: Segment) -> Iterator[Any]:
        if self._live.count(0, segment.first_doc, segment.doc_stop):
            return _rows_of(merger_of(self._sql, [segment], self._live))
        return segments.scan_postings(self._sql, segment.number)


def _rows_of(maker: Inverter | Merger) -> Iterator[Any]:
    return chain.from_iterable(iter(maker.next_rows, None))


def _part(found: Tokens, start: int, stop: int) -> tuple[Any, Any]:
    """Return the stream and the ends of some of a batch's documents."""
    if (start, stop) == (0, len(found.ends)):
        return found.stream, found.ends
    low, high = (found.ends[place - 1] if place else 0 for place in (start, stop))
    return found.stream[low:high], array("I", [end - low for end in found.ends[start:stop]])


def _metadata_problems(sql: Sql) -> Iterator[str]:
    changed: list[str] = []
    after = first_number(sql.collection)
    while rows := documents.metadata_after(sql, after):
        numbers, encoded, sums, ids = zip(*rows, strict=True)
        if None in encoded or None in ids or numbers[-1] <= after:
            raise CorruptStoreError("some metadata belongs to no document")
        changed += compress(ids, map(ne, sums, checksums.of_metadata(numbers, encoded)))
        after = numbers[-1]
    if changed:
        yield f"the metadata of {_listed(changed)} has changed on disk; set it again"


def _frequency_problems(sql: Sql, snapshot: Snapshot, expected: Any) -> Iterator[str]:
    dfs, flushed = snapshot.recent.all_dfs(), snapshot.generation.array(sql, Saved.DFS)
    tokens_in_use = list(range(max(len(dfs), len(expected))))
    right = dfs_of(expected, tokens_in_use)
    wrong = sum(map(ne, right, dfs_of(dfs, tokens_in_use)))
    if wrong or any(map(ne, compress(expected, right), compress(dfs, right))):
        yield f"the document frequency of {wrong or 1:,} tokens disagrees with the text"
    numbers, table_dfs = tokens.dfs(sql)
    names, named = tokens.everything(sql)
    names, named = [*names, *snapshot.new_tokens], [*named, *snapshot.new_tokens.values()]
    live = {
        name: df for name, df in zip(names, dfs_of(dfs, named), strict=True) if df and not is_unscored(name)
    }
    is_in_step = table_dfs == dfs_of(flushed, numbers) and len(numbers) == len(flushed) - flushed.count(0)
    if not is_in_step or (snapshot.has_changes and tokens.frequencies(sql) != live):
        yield "the table of document frequencies disagrees with the text"


def _norm_problems(sql: Sql, snapshot: Snapshot) -> Iterator[str]:
    generation = snapshot.generation
    header, formula = generation.header, snapshot.settings.cosine.formula(generation.header.live_count)
    dfs, saved = generation.array(sql, Saved.DFS), generation.array(sql, Saved.SQUARES)
    references = generation.references(sql)
    squares = zeros("d", header.doc_count)
    idfs = formula.idf_table(dfs) if header.is_exact else widened(references)
    norms.measure(sql, generation.segments, formula, idfs, squares)
    # A patch may leave a square too low, which costs a search some work and changes no score.
    low, high = (1 - 1e-12, 1 + 1e-12) if header.is_exact else (0, 1 + 1e-9)
    live = generation.live(sql) or b"\1" * header.doc_count
    pairs = compress(zip(saved, squares, strict=True), live) if saved != squares else ()
    if not all(low * right < kept <= high * right + 1e-30 for kept, right in pairs):
        yield "the stored norms disagree with the text"
    drift = Drift(formula, references, 0.0)
    drift.check_all(dfs, False)
    is_bounded = drift.floor >= header.floor - 1e-6 and drift.least_reference >= header.least_reference - 1e-6
    if not is_bounded:
        yield "the norms have drifted beyond their bound"


def _listed(ids: list[str]) -> str:
    more = f" and {len(ids) - _SHOWN:,} more" if len(ids) > _SHOWN else ""
    return ", ".join(f"{id!r:.200}" for id in ids[:_SHOWN]) + more
