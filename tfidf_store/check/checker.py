"""Compares everything in the index with what the stored text says it should be.

The text is tokenized again, under the store's own token numbers. Each document's tokens must give the same
digests as its postings and its vector do (`kernel/check/digests.py`).
"""

from array import array
from collections.abc import Iterator
from itertools import chain, compress, zip_longest
from operator import ne
from typing import Any

from tfidf_store.analysis.custom_tokenizer import TokenizerFunction
from tfidf_store.analysis.unscored_tokens import is_unscored
from tfidf_store.check.digests import IndexSide, TextSide
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.cache import Cache
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.reader import Reader
from tfidf_store.index.snapshot import Snapshot
from tfidf_store.kernel import Drift, dfs_of, distinct_tokens, kept_values, tokens_from_json, tokens_to_json
from tfidf_store.models import Progress
from tfidf_store.tables import catalog, documents, log, passages, scans, tokens
from tfidf_store.tables.generation import Saved
from tfidf_store.worker import Worker
from tfidf_store.writing.writer import WriterState

_TASKS_AHEAD = 24
_LEAST_SQUARE = 1e-40
"""The kernel saves no lower squared norm, and would score with this in its place."""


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
            problems += passages.problems(sql)
    except CorruptStoreError as error:
        problems.append(error.cause)
    return problems


def _index_problems(sql: Sql, reader: Reader, progress: Progress | None) -> Iterator[str]:
    head = log.head(sql)
    snapshot = reader.snapshot(sql, head.stamp)
    if head.next_document <= max([0, *snapshot.doc_ids.numbers(range(snapshot.doc_count)[-1:])]):
        yield "the log would give a new document the number of an old one"
    if documents.count(sql) != snapshot.live_count:
        yield "the collection has another number of documents than its index"
    with reporting_damage():
        text = TextSide(sql, snapshot, WriterState("", reader).take_vocabulary(sql, head))
        index = IndexSide(sql, snapshot)
    try:
        _digest(text, index, progress)
    except CorruptStoreError:
        yield from _checksum_problems(text)
        raise
    yield from _checksum_problems(text)
    with reporting_damage():
        yield from _document_problems(sql, snapshot, text, index)
        yield from _frequency_problems(sql, snapshot, text.digester.dfs)
        yield from _norm_problems(sql, snapshot, index.vectors.squares)


def _digest(text: TextSide, index: IndexSide, progress: Progress | None) -> None:
    """Read the text, the postings and the vectors in turns, which keeps both threads busy."""
    worker = Worker()
    try:
        turns = zip_longest(text.tasks(worker, progress), index.posting_tasks(), index.vector_tasks())
        for _ in worker.results(filter(None, chain.from_iterable(turns)), _TASKS_AHEAD):
            pass
    finally:
        worker.stop()


def _checksum_problems(text: TextSide) -> Iterator[str]:
    if text.changed_metadata:
        yield documents.metadata_problem(text.changed_metadata)
    if text.changed:
        yield documents.text_problem(text.changed)


def _document_problems(sql: Sql, snapshot: Snapshot, text: TextSide, index: IndexSide) -> Iterator[str]:
    if scans.metadata_count(sql) != text.metadata_count:
        yield "some metadata is empty or belongs to no document"
    live = snapshot.live_mask()
    lengths = snapshot.generation.array(sql, Saved.LENGTHS) + snapshot.recent_lengths
    for part, expected, by_doc_id in (
        ("length", text.lengths, lengths),
        ("vector", text.digester.vectors, index.vectors.digests),
        ("postings", text.digester.postings, index.postings),
    ):
        stored = kept_values(by_doc_id, live)
        if stored != expected[: len(stored)]:
            docs = compress(compress(range(len(live)), live), map(ne, stored, expected))
            numbers = snapshot.doc_ids.numbers(docs)
            ids = documents.field_values(sql, "id", numbers)
            yield f"the text disagrees with the stored {part} of {documents.listed(ids)}"
    if text.wrongly_logged:
        yield f"the text disagrees with the stored log entry of {documents.listed(text.wrongly_logged)}"
    for stream, listed in scans.logged_tokens(sql, snapshot.generation.header.version):
        if listed != tokens_to_json(distinct_tokens(array("I", stream))):
            yield "a log entry's list of tokens disagrees with its occurrences"
            break
    tokens_from_json(log.removed_tokens(sql, snapshot.generation.header.version))  # It is stricter than SQL.
    if live.count(1) != snapshot.live_count:
        yield "the marks of live documents disagree with their count"
    if sum(kept_values(lengths, live)) != snapshot.total_length:
        yield "the total length disagrees with the documents' lengths"


def _frequency_problems(sql: Sql, snapshot: Snapshot, expected: Any) -> Iterator[str]:
    dfs, flushed = snapshot.recent.all_dfs(), snapshot.generation.array(sql, Saved.DFS)
    if dfs != expected:
        tokens_in_use = list(range(max(len(dfs), len(expected))))
        right = dfs_of(expected, tokens_in_use)
        wrong = sum(map(ne, right, dfs_of(dfs, tokens_in_use)))
        if wrong or any(map(ne, compress(expected, right), compress(dfs, right))):
            yield f"the document frequency of {wrong or 1:,} tokens disagrees with the text"
    numbers, table_dfs = tokens.dfs(sql)
    is_in_step = table_dfs == dfs_of(flushed, numbers) and len(numbers) == len(flushed) - flushed.count(0)
    if is_in_step and snapshot.has_changes:
        names, named = tokens.everything(sql)
        names, named = [*names, *snapshot.new_tokens], [*named, *snapshot.new_tokens.values()]
        pairs = zip(names, dfs_of(dfs, named), strict=True)
        live = {name: df for name, df in pairs if df and not is_unscored(name)}
        is_in_step = tokens.frequencies(sql) == live
    if not is_in_step:
        yield "the table of document frequencies disagrees with the text"


def _norm_problems(sql: Sql, snapshot: Snapshot, squares: Any) -> Iterator[str]:
    generation = snapshot.generation
    header, formula = generation.header, snapshot.settings.cosine.formula(generation.header.live_count)
    saved = generation.array(sql, Saved.SQUARES)
    # A patch may leave a square too low, which costs a search some work and changes no score.
    low, high = (1 - 1e-12, 1 + 1e-12) if header.is_exact else (0, 1 + 1e-9)
    live = generation.live(sql) or b"\1" * header.doc_count
    pairs = compress(zip(saved, squares, strict=True), live) if saved != squares else ()
    if not all(max(low * right, _LEAST_SQUARE) <= kept <= high * right + 1e-30 for kept, right in pairs):
        yield "the stored norms disagree with the text"
    drift = Drift(formula, generation.references(sql), 0.0)
    drift.check_all(generation.array(sql, Saved.DFS), False)
    is_bounded = drift.floor >= header.floor - 1e-6 and drift.least_reference >= header.least_reference - 1e-6
    if not is_bounded:
        yield "the norms have drifted beyond their bound"
