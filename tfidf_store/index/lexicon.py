"""Turns many documents into occurrences at once, running the analyzer once for each distinct piece."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.pieces import PieceTable
from tfidf_store.arrays import NO_INTS, Ints, bounds_of, extended, ranges, run_numbers, sizes_of
from tfidf_store.index.postings import Occurrences
from tfidf_store.models import Document

_MAX_WORDS = 8_000_000
_UNINDEXED = -1

Numberer = Callable[[list[str]], list[int]]
Expansion = Callable[[int], tuple[Occurrences, Ints]]
"""Given the first document's slot, returns the occurrences and each document's length."""


class Scan(NamedTuple):
    """Documents cut into fields, and fields into pieces."""

    pieces: Ints
    field_bounds: Ints
    document_bounds: Ints


class _Meanings(NamedTuple):
    """What each piece stands for: so many words in a row, each with its token and perhaps its spelling."""

    word_starts: Ints
    word_counts: Ints
    tokens: Ints
    spellings: Ints


class Lexicon:
    """`scan` and the expansion are NumPy work, fit for another thread. `learn` runs SQL, and is not."""

    _meanings: _Meanings

    def __init__(self, analyzer: Analyzer, number: Numberer) -> None:
        self._analyzer = analyzer
        self._number = number
        self._forget()

    def scan(self, documents: Sequence[Document]) -> Scan:
        if len(self._meanings.tokens) > _MAX_WORDS:
            self._forget()
        if any(document.title for document in documents):
            grouped = [self._analyzer.fields(document.title, document.text) for document in documents]
            fields = [field.encode() for field in chain.from_iterable(grouped)]
            document_bounds = bounds_of(list(map(len, grouped)))
        else:
            fields = [document.text.encode() for document in documents]
            document_bounds = np.arange(len(documents) + 1)
        pieces, offsets = self._table.scan(b" ".join(fields))
        byte_bounds = bounds_of(np.array(list(map(len, fields))) + 1)
        return Scan(pieces, offsets.searchsorted(byte_bounds.astype(offsets.dtype)), document_bounds)

    def learn(self, scan: Scan) -> Expansion:
        """Analyze the pieces that the scan met for the first time."""
        known = self._meanings
        words, word_counts = self._analyzer.words_of_pieces(self._table.pieces(len(known.word_counts)))
        names, places = self._analyzer.index_words(words)
        kinds = 2 if self._analyzer.language else 1
        numbers = np.full((2, len(words)), _UNINDEXED, np.int32)
        numbers[:kinds, places[: len(places) // kinds]] = np.reshape(self._number(names), (kinds, -1))
        new = _Meanings(bounds_of(word_counts)[:-1] + len(known.tokens), np.array(word_counts), *numbers)
        meanings = self._meanings = _Meanings(*map(extended, known, new))
        return lambda first_slot: self._expand(scan, meanings, first_slot)

    def _forget(self) -> None:
        self._table = PieceTable()
        self._meanings = _Meanings(np.zeros(1, np.intp), np.zeros(1, np.intp), NO_INTS, NO_INTS)

    def _expand(self, scan: Scan, meanings: _Meanings, first_slot: int) -> tuple[Occurrences, Ints]:
        pieces = scan.pieces.astype(np.intp)
        word_counts = meanings.word_counts.take(pieces)
        words = ranges(meanings.word_starts.take(pieces), word_counts)

        # Positions count from the document's first word, and skip one between fields.
        field_bounds = bounds_of(word_counts)[scan.field_bounds]
        field_documents = run_numbers(scan.document_bounds)
        first_fields = scan.document_bounds[field_documents]
        origins = field_bounds[first_fields] - (np.arange(len(first_fields)) - first_fields)
        positions = np.arange(len(words), dtype=np.int32)
        positions -= origins.astype(np.int32).repeat(sizes_of(field_bounds))
        slots = (field_documents + first_slot).repeat(sizes_of(field_bounds))

        found = Occurrences(meanings.tokens.take(words), slots, positions)
        if self._analyzer.language:
            tokens = np.column_stack((found.tokens, meanings.spellings.take(words))).ravel()
            found = Occurrences(tokens, slots.repeat(2), positions.repeat(2))
        if self._analyzer.vocabulary:
            found = found.at((found.tokens != _UNINDEXED).nonzero()[0])
        return found, sizes_of(field_bounds[scan.document_bounds])


def analyze_each(analyzer: Analyzer, number: Numberer, documents: Sequence[Document]) -> Expansion:
    """The plain way to the same result. N-grams need it, as they reach across pieces."""
    analyses = [analyzer.analyze(document.title, document.text) for document in documents]
    tokens = np.array(number([token for analysis in analyses for token in analysis.tokens]), np.int32)
    positions = np.fromiter(chain.from_iterable(analysis.positions for analysis in analyses), np.int32)
    owners = run_numbers(bounds_of([len(analysis.tokens) for analysis in analyses]))
    lengths = np.array([analysis.length for analysis in analyses])
    return lambda first_slot: (Occurrences(tokens, owners + first_slot, positions), lengths)
