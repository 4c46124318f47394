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

_MAX_ENTRIES = 8_000_000

Numberer = Callable[[list[str]], list[int]]
Expansion = Callable[[int], tuple[Occurrences, Ints]]
"""Given the first document's slot, returns the occurrences and each document's length."""


class Scan(NamedTuple):
    """Documents cut into fields, and fields into pieces."""

    pieces: Ints
    field_bounds: Ints
    document_bounds: Ints


class _Meanings(NamedTuple):
    """What each piece stands for: so many words, and entries of a token and the word that it stands at."""

    word_counts: Ints
    entry_starts: Ints
    entry_counts: Ints
    entry_tokens: Ints
    entry_words: Ints


class Lexicon:
    """`scan` and the expansion are NumPy work, fit for another thread. `learn` runs SQL, and is not."""

    _meanings: _Meanings

    def __init__(self, analyzer: Analyzer, number: Numberer) -> None:
        self._analyzer = analyzer
        self._number = number
        self._forget()

    def scan(self, documents: Sequence[Document]) -> Scan:
        if len(self._meanings.entry_tokens) > _MAX_ENTRIES:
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
        order = np.argsort(np.array(places, np.int32), kind="stable")
        sorted_places = np.array(places, np.int32)[order]
        word_bounds = bounds_of(word_counts)
        entry_bounds = sorted_places.searchsorted(word_bounds)
        new = _Meanings(
            np.array(word_counts, np.int32),
            entry_bounds[:-1] + len(known.entry_tokens),
            sizes_of(entry_bounds),
            np.array(self._number(names), np.int32)[order],
            sorted_places - word_bounds[:-1].repeat(sizes_of(entry_bounds)),
        )
        meanings = self._meanings = _Meanings(*map(extended, known, new))
        return lambda first_slot: _expand(scan, meanings, first_slot)

    def _forget(self) -> None:
        self._table = PieceTable()
        self._meanings = _Meanings(*[NO_INTS] * len(_Meanings._fields))


def _expand(scan: Scan, meanings: _Meanings, first_slot: int) -> tuple[Occurrences, Ints]:
    pieces = scan.pieces.astype(np.intp)
    entry_counts = meanings.entry_counts.take(pieces).astype(np.intp)
    entries = ranges(meanings.entry_starts.take(pieces), entry_counts)
    word_bounds = bounds_of(meanings.word_counts.take(pieces))
    positions = word_bounds[:-1].astype(np.int32).repeat(entry_counts)
    positions += meanings.entry_words.take(entries)

    # Positions count from the document's first word, and skip one between fields.
    field_words = word_bounds[scan.field_bounds]
    field_documents = run_numbers(scan.document_bounds)
    first_fields = scan.document_bounds[field_documents]
    origins = field_words[first_fields] - (np.arange(len(first_fields)) - first_fields)
    field_entries = sizes_of(bounds_of(entry_counts)[scan.field_bounds])
    positions -= origins.astype(np.int32).repeat(field_entries)
    slots = (field_documents + first_slot).repeat(field_entries)
    lengths = sizes_of(field_words[scan.document_bounds])
    return Occurrences(meanings.entry_tokens.take(entries), slots, positions), lengths


def analyze_each(analyzer: Analyzer, number: Numberer, documents: Sequence[Document]) -> Expansion:
    """The plain way to the same result. N-grams need it, as they reach across pieces."""
    analyses = [analyzer.analyze(document.title, document.text) for document in documents]
    tokens = np.array(number([token for analysis in analyses for token in analysis.tokens]), np.int32)
    positions = np.fromiter(chain.from_iterable(analysis.positions for analysis in analyses), np.int32)
    owners = run_numbers(bounds_of([len(analysis.tokens) for analysis in analyses]))
    lengths = np.array([analysis.length for analysis in analyses])
    return lambda first_slot: (Occurrences(tokens, owners + first_slot, positions), lengths)
