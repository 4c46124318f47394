"""Moves the log's documents, and any further ones, into new segments, and saves a new generation."""

import json
from array import array
from collections import deque
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import Any

from tfidf_store.analysis.tokenizer import Tokens
from tfidf_store.database.sql import Sql, to_json
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.generation import Generation, vector_rows
from tfidf_store.index.live_docs import LiveDocs
from tfidf_store.index.norms import Norms, measure, measure_all, patched
from tfidf_store.kernel import (
    DocIds,
    Drift,
    carried_references,
    changed_frequencies,
    dfs_of,
    highest_token,
    kept_values,
    subtract_tokens,
    subtract_vector,
    tokens_from_json,
    widened,
    zeros,
)
from tfidf_store.tables import generation, log, segments, tokens
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.generation import Header, Saved
from tfidf_store.tables.log import Head
from tfidf_store.tables.segments import Segment
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.worker import Worker
from tfidf_store.writing import merger
from tfidf_store.writing.segment_writer import SegmentWriter
from tfidf_store.writing.tokenizer_queue import TokenizerQueue
from tfidf_store.writing.vocabulary import NewTokens, Vocabulary


class Flush:
    """It changes only copies of the generation's arrays, so a rollback leaves nothing behind in memory."""

    def __init__(self, sql: Sql, head: Head, vocabulary: Vocabulary) -> None:
        self._sql, self._old, self._vocabulary = sql, vocabulary.generation, vocabulary
        entries = log.entries_after(sql, self._old.header.version)
        with reporting_damage():
            live_docs = LiveDocs(sql, self._old).after(sql, entries)
        live_docs.require_stamp(head.stamp)
        self._doc_ids = live_docs.doc_ids.copy(live_docs.doc_count)
        self._live = bytearray(live_docs.live_mask())
        self._lengths = self._saved(Saved.LENGTHS) + live_docs.recent_lengths
        self._total_length = live_docs.total_length
        self._worker = Worker()
        self._segments = SegmentWriter(sql, self._worker, self._old.segments, self._saved(Saved.DFS)[:])
        self._tokenizing = TokenizerQueue[Sequence[int]](sql, vocabulary, self._worker)
        self._new_tokens: deque[tuple[str, Any]] = deque()
        self._note_new((list(vocabulary.logged), vocabulary.logged.values()))
        self._take_log(entries, live_docs.recent_lengths)

    def add(self, numbers: Sequence[int], batch: Batch, utf8: list[bytes]) -> None:
        """Begin to index a batch of documents."""
        self._tokenizing.put(numbers, batch, utf8)
        self._take_tokenized(wait=False)
        self._segments.save(wait=False)

    def remove(self, numbers: list[int]) -> None:
        """Take out live documents, given in ascending order."""
        self._take_tokenized(wait=True)
        docs = list(map(self._doc_ids.doc, numbers))
        if -1 in docs or not all(map(self._live.__getitem__, docs)):
            raise CorruptStoreError("a document is missing from the index")
        self._segments.save(wait=True)
        listed = self._segments.with_open_segment()
        for start in range(0, len(docs), THRESHOLDS.rows_per_read):
            for place, row in vector_rows(self._sql, listed, docs[start : start + THRESHOLDS.rows_per_read]):
                subtract_vector(row, place, self._segments.dfs)
        for doc in docs:
            self._live[doc] = 0
            self._total_length -= self._lengths[doc]

    def finish(self, head: Head, *, fully: bool = False) -> Head:
        """Save everything, and return the log's new head. `fully` merges all, and keeps no history."""
        sql = self._sql
        self._take_tokenized(wait=True)
        self._segments.end_segment()
        self._segments.wait_for_dfs()
        dfs = self._segments.dfs
        dfs.extend(zeros("I", self._vocabulary.token_count - len(dfs)))
        self._save_tokens(dfs)
        self._segments.save(wait=True)

        live = bytes(self._live)
        live_count = len(live) - live.count(0)
        norms = norms_after_flush(sql, self._old, self._segments.segments, dfs, live_count, fully)
        listed, remaining = merger.merge_as_due(
            sql, self._segments.segments, live, self._segments.free_segment_numbers, fully=fully
        )
        segments.write_all(sql, listed)
        doc_ids = self._save_arrays(norms, remaining, live_count)

        head = Head(head.number + 1, log.new_stamp(), 0, head.next_document, 1)
        log.mark_flushed(sql, head, self._old.header.version, 0 if fully else THRESHOLDS.kept_log_entries)
        header = Header(
            version=head.number,
            stamp=head.stamp,
            doc_count=doc_ids.doc_count,
            live_count=live_count,
            total_length=self._total_length,
            token_count=len(dfs),
            run_count=len(doc_ids.first_docs),
            floor=norms.floor,
            least_reference=norms.least_reference,
            is_exact=norms.is_exact,
        )
        generation.write_header(sql, header)
        return head

    @property
    def dfs(self) -> Any:
        """Every token's df, once the flush is finished."""
        return self._segments.dfs

    def close(self) -> None:
        self._worker.stop()

    def _saved(self, which: Saved) -> Any:
        return self._old.array(self._sql, which)

    def _save_arrays(self, norms: Norms, remaining: bytes, live_count: int) -> DocIds:
        """Return the new doc ids. `remaining` has a byte for each old one, 0 if a merge has dropped it."""
        doc_ids = self._doc_ids
        arrays = {
            Saved.LIVE: array("B", self._live),
            Saved.LENGTHS: self._lengths,
            Saved.SQUARES: norms.squares,
        }
        if 0 in remaining:
            arrays = {which: kept_values(values, remaining) for which, values in arrays.items()}
            doc_ids = _remaining_doc_ids(doc_ids, remaining)
        if live_count == doc_ids.doc_count:
            arrays[Saved.LIVE] = b""
        arrays |= {
            Saved.FIRST_DOCS: doc_ids.first_docs,
            Saved.FIRST_NUMBERS: doc_ids.first_numbers,
            Saved.DFS: self.dfs,
            Saved.REFERENCES: b"" if norms.is_exact else norms.references,
        }
        for which, values in arrays.items():
            generation.write_array(self._sql, which, values, self._saved(which))
        return doc_ids

    def _take_log(self, entries: list[log.Entry], lengths: Any) -> None:
        streams = [entry.stream for entry in entries if entry.change == log.ADDED]
        with reporting_damage():
            stream = array("I", b"".join(streams))
            removed_tokens = tokens_from_json(log.removed_tokens(self._sql, self._old.header.version))
        ends = array("I", accumulate(len(each) // stream.itemsize for each in streams))
        if streams:
            if highest_token(stream) >= self._vocabulary.token_count or ends[-1] != len(stream):
                raise CorruptStoreError("the log holds an unknown token")
            self._segments.add(Tokens(stream, ends, lengths), None, self._vocabulary.token_count)
        self._segments.wait_for_dfs()
        subtract_tokens(removed_tokens, self._segments.dfs)

    def _take_tokenized(self, *, wait: bool) -> None:
        vocabulary = self._vocabulary
        for numbers, found, new in self._tokenizing.take(wait=wait):
            self._note_new(new)
            # The worker gets a copy of the numbers, since the array moves as it grows.
            self._segments.add(found, vocabulary.numbers[:], vocabulary.token_count)
            self._doc_ids.extend(numbers)
            self._live += b"\1" * len(numbers)
            self._lengths += found.lengths
            self._total_length += sum(found.lengths)

    def _note_new(self, new: NewTokens) -> None:
        """Names wait as JSON, since a million strings would take much memory."""
        self._new_tokens.append((to_json(new[0]), array("I", new[1])))

    def _save_tokens(self, dfs: Any) -> None:
        """A token is in the table exactly while some flushed document holds it."""
        gone, by_change = changed_frequencies(self._saved(Saved.DFS), dfs)
        tokens.remove(self._sql, gone)
        for change, changed in by_change.items():
            tokens.add_to_df(self._sql, changed, change)
        while self._new_tokens:
            joined, new = self._new_tokens.popleft()
            names, numbers = json.loads(joined), new.tolist()
            held = dfs_of(dfs, numbers)
            tokens.add(
                self._sql,
                list(compress(numbers, held)),
                list(compress(names, held)),
                list(filter(None, held)),
            )


def _remaining_doc_ids(old: DocIds, remaining: bytes) -> DocIds:
    first_dropped = remaining.index(0)
    new = old.copy(first_dropped)
    new.extend(old.numbers(compress(range(first_dropped, len(remaining)), remaining[first_dropped:])))
    return new


def norms_after_flush(
    sql: Sql, old: Generation, listed: list[Segment], dfs: Any, documents: int, must_be_exact: bool
) -> Norms:
    """`listed` is the old generation's segments, followed by the new ones."""
    formula = old.settings.cosine.formula(documents)
    doc_count = listed[-1].doc_stop if listed else 0
    if must_be_exact or doc_count - old.header.doc_count >= THRESHOLDS.patched_share * documents:
        return measure_all(sql, listed, formula, dfs, documents)

    references = carried_references(old.references(sql), old.array(sql, Saved.DFS), dfs, formula)
    drift = Drift(formula, references, THRESHOLDS.flush_tolerance)
    drift.check_all(dfs, True)
    lookups = len(drift.targets) * len(old.segments)
    work = sum(dfs_of(dfs, list(drift.targets))) + THRESHOLDS.lookup_postings * lookups
    if work > THRESHOLDS.patched_share * old.header.total_length:
        return measure_all(sql, listed, formula, dfs, documents)

    squares = old.array(sql, Saved.SQUARES) + zeros("d", doc_count - old.header.doc_count)
    norms = Norms(0, squares, references, documents, drift.floor, drift.least_reference, False)
    norms = patched(sql, old.segments, formula, norms, drift.targets)
    measure(sql, listed[len(old.segments) :], formula, widened(norms.references), norms.squares)
    return norms
