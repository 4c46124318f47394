"""Compares everything in the index with what the stored text says it should be.

Postings are stored by token and the text by document, so both are summed into an order-free fingerprint for
each document, and those are compared.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from tfidf_store.arrays import Ints, run_numbers, sizes_of
from tfidf_store.database import reentry
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.damage import reporting_damage
from tfidf_store.index.lexicon import Lexicon
from tfidf_store.index.norms import Norms, idfs
from tfidf_store.index.postings import Occurrences, decode_postings, invert
from tfidf_store.index.reading import all_postings, vectors_of
from tfidf_store.index.rebuilding import stored_batches
from tfidf_store.index.state import Index
from tfidf_store.models import Progress
from tfidf_store.tables import codec, documents, log, opening, segments, tokens
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.runs import Counts, Runs
from tfidf_store.tables.segments import Segment, TokenRuns
from tfidf_store.tables.snapshot import Array

_SHOWN = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_problems(sql: Sql, progress: Progress | None) -> list[str]:
    """Return what is wrong with the store, which is nothing if it is sound."""
    problems: list[str] = []
    reentry.before_reading_index(sql)
    try:
        if problems := opening.sqlite_problems(sql):
            return problems  # Nothing read from a broken B-tree can be trusted, not even to end.
        if problems := [f"the view {name} is missing or altered" for name in opening.changed_views(sql)]:
            return problems
        with _reading_anything():
            check = _Check(Index(sql))
        for numbers, batch in stored_batches(sql, progress):
            with _reading_anything():
                check.read_text(numbers, batch)
        with _reading_anything():
            problems.extend(check.problems())
    except CorruptStoreError as error:
        problems.append(error.cause)
    return problems


@contextmanager
def _reading_anything() -> Iterator[None]:
    with reporting_damage(), np.errstate(all="ignore"):
        yield


class _Check:
    def __init__(self, index: Index) -> None:
        if documents.all_numbers(index.sql) != index.documents[index.is_live].tolist():
            raise CorruptStoreError("the index does not list the same documents as the table")
        self._index = index
        self._lexicon = Lexicon(index.settings.analyzer, self._number)
        self._token_count = len(index.df)
        named = zip(*index.vocabulary.everything(index.sql), strict=True)
        self._numbers = {name: number for name, number in named if 0 <= number < len(index.df)}
        self._df = np.zeros(len(index.df), np.int64)
        self._fingerprints = np.zeros(index.slot_count, np.uint64)
        self._wrong_lengths = np.zeros(index.slot_count, bool)
        self._wrong_vectors = np.zeros(index.slot_count, bool)

    def read_text(self, numbers: list[int], batch: Batch) -> None:
        """Work out what the index should hold for some documents."""
        index = self._index
        occurrences, lengths = self._lexicon.learn(self._lexicon.scan(batch.titles, batch.texts))(0)
        slots = index.slots_of(numbers)
        self._wrong_lengths[slots] = lengths != index.lengths[slots]
        _add_fingerprints(self._fingerprints, occurrences._replace(slots=slots[occurrences.slots]))
        expected, stored = invert(occurrences).vectors(0, len(slots)), vectors_of(index, slots)
        self._df += np.bincount(expected.keys, minlength=self._token_count + 1)[: self._token_count]
        sums = np.zeros((2, len(slots)), np.uint64)
        for total, (keys, counts, bounds) in zip(sums, (expected, stored), strict=True):
            _add_fingerprints(total, Occurrences(keys, run_numbers(bounds), counts))
        self._wrong_vectors[slots] = sums[0] != sums[1]

    def problems(self) -> Iterator[str]:
        """Compare the index with all the text that was read."""
        yield from self._about("length", self._wrong_lengths)
        yield from self._about("vector", self._wrong_vectors)
        yield from self._about("postings", self._wrong_postings())
        yield from _segment_problems(self._index)
        yield from self._frequency_problems()
        yield from self._norm_problems()
        log.head(self._index.sql)

    def _number(self, names: list[str]) -> list[int]:
        """A token that the index lacks gets a number that nothing stored has."""
        return list(map(self._numbers.get, names, repeat(self._token_count)))

    def _wrong_postings(self) -> NDArray[np.bool_]:
        index = self._index
        stored = np.zeros(index.slot_count, np.uint64)
        for part in all_postings(index, with_positions=True):
            assert part.positions is not None
            held = part.tokens.repeat(sizes_of(part.bounds)).repeat(part.counts)
            _add_fingerprints(stored, Occurrences(held, part.slots.repeat(part.counts), part.positions))
        is_wrong: NDArray[np.bool_] = (stored != self._fingerprints) & index.is_live
        return is_wrong

    def _frequency_problems(self) -> Iterator[str]:
        index = self._index
        if wrong := np.count_nonzero(self._df != index.df):
            yield f"the document frequency of {wrong:,} tokens disagrees with the text"
        names, numbers = list(self._numbers), list(self._numbers.values())
        is_spelling = np.array([name.startswith("~") for name in names], bool)
        if (is_spelling != index.is_spelling[numbers]).any():
            yield "tokens and spellings are mixed up"
        expected = {
            name: df
            for name, df in zip(names, (self._df[numbers] * ~is_spelling).tolist(), strict=True)
            if df
        }
        settled = np.zeros(index.snapshot.token_count, np.int64)
        for number, df in tokens.settled_dfs(index.sql):
            settled[number] = df
        if tokens.frequencies(index.sql) != expected or (settled != index.saved(Array.DF)).any():
            yield "the table of document frequencies disagrees with the text"

    def _norm_problems(self) -> Iterator[str]:
        index = self._index
        norms = Norms(index, index.settings.cosine)
        norms.follow(0.5)
        yield from self._about(
            "norm", ~np.isclose(norms.squares, norms.remeasured(), 1e-10, 1e-8) & index.is_live
        )
        live = (index.df > 0).nonzero()[0]
        true, reference = idfs(index, norms.ranking, live), norms.reference[live]
        if not (
            np.allclose(true, reference, 1e-12)
            if norms.is_exact
            else (true >= norms.floor * reference - 1e-12).all()
        ):
            yield "the norms have drifted beyond their bound"

    def _about(self, part: str, is_wrong: NDArray[np.bool_]) -> Iterator[str]:
        slots: Ints = is_wrong.nonzero()[0]
        if len(slots):
            ids = documents.field_values(
                self._index.sql, "id", self._index.documents[slots[:_SHOWN]].tolist()
            )
            more = f" and {len(slots) - _SHOWN:,} more" if len(slots) > _SHOWN else ""
            yield f"the text disagrees with the stored {part} of {', '.join(map(repr, ids))}{more}"


def _segment_problems(index: Index) -> Iterator[str]:
    listed = index.segments
    if [*(each.start for each in listed), index.tail.start] != [0, *(each.stop for each in listed)]:
        yield "the segments do not cover the documents"
    for segment in listed:
        scanned = segments.scan_runs(index.sql, segment, with_positions=True)
        if not all(_is_as_written(runs, segment) for runs in scanned):
            yield f"some postings in segment {segment.number} cannot be looked up"


def _is_as_written(runs: TokenRuns, segment: Segment) -> bool:
    """A scan decodes many runs at once, and so ignores where each one's positions begin."""
    _, bounds, slots, counts, positions = decode_postings(runs, segment.stop)
    assert runs.positions is not None and positions is not None
    postings = codec.encode_postings(Counts(slots, counts, bounds), segment.start)
    encoded_positions = codec.encode_positions(positions, counts, bounds)
    return _are_equal(runs.postings, postings) and _are_equal(runs.positions, encoded_positions)


def _are_equal(stored: Runs, expected: Runs) -> bool:
    return stored.data == expected.data and np.array_equal(stored.bounds, expected.bounds)


def _add_fingerprints(totals: NDArray[np.uint64], occurrences: Occurrences) -> None:
    mixed = (
        occurrences.tokens.astype(np.uint64) << np.uint64(32) | occurrences.positions.astype(np.uint64)
    ) + _MIXER
    for _ in range(2):
        mixed *= _MIXER
        mixed ^= mixed >> np.uint64(32)
    np.add.at(totals, occurrences.slots, mixed)
