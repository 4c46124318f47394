"""Turns many documents into occurrences at once, running the analyzer once for each distinct piece."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.overlaps import overlapped
from tfidf_store.analysis.pieces import PieceTable
from tfidf_store.arrays import NO_INTS, Ints, bounds_of, extended, ranges, run_numbers, sizes_of
from tfidf_store.index.postings import Occurrences

_MAX_PIECE_CHARACTERS = 20_000_000
_COMMON_WORDS = 20_000
_UNINDEXED = -1

Numberer = Callable[[list[str]], list[int]]
Expansion = Callable[[int], tuple[Occurrences, Ints]]
"""Given the first document's slot, returns the occurrences and each document's length."""


class Scan(NamedTuple):
    """Documents cut into fields, and fields into pieces."""

    pieces: Ints
    field_bounds: Ints
    document_bounds: Ints
    first_new: int
    new_pieces: list[str]


class _Meanings(NamedTuple):
    """What each piece stands for: so many words in a row, each with its stem and the tokens for it."""

    word_starts: Ints
    word_counts: Ints
    tokens: Ints
    spellings: Ints
    stems: Ints


class Lexicon:
    """`scan` and the expansion are NumPy work, fit for other threads. `learn` runs SQL, and is not."""

    _meanings: _Meanings

    def __init__(self, analyzer: Analyzer, number: Numberer) -> None:
        self._analyzer = analyzer
        self._number = number
        self._table = PieceTable()
        self._piece_count, self._characters = 1, 0
        self._stems: dict[str, int] = {}

    def scan(self, titles: Sequence[str | None], texts: Sequence[str]) -> Scan:
        if self._characters > _MAX_PIECE_CHARACTERS:  # Text without spaces seldom repeats a piece.
            self._table, self._piece_count, self._characters = PieceTable(), 1, 0
        document_bounds: Ints = np.arange(len(texts) + 1)
        if any(titles):
            grouped = list(map(self._analyzer.fields, titles, texts))
            texts, document_bounds = list(chain.from_iterable(grouped)), bounds_of(list(map(len, grouped)))
        fields = list(map(str.encode, texts))
        utf8, byte_bounds = overlapped(b" ".join(fields), bounds_of(np.array(list(map(len, fields))) + 1))
        pieces, offsets = self._table.scan(utf8)
        first_new, new = self._piece_count, self._table.pieces(self._piece_count)
        self._piece_count += len(new)
        self._characters += sum(map(len, new))
        field_bounds = offsets.searchsorted(byte_bounds.astype(offsets.dtype))
        return Scan(pieces, field_bounds, document_bounds, first_new, new)

    def learn(self, scan: Scan) -> Expansion:
        """Analyze the pieces that the scan met for the first time. Scans must come in order."""
        analyzer = self._analyzer
        words, word_counts = analyzer.words_of_pieces(scan.new_pieces)
        if scan.first_new == 1:
            self._meanings = _Meanings(np.zeros(1, np.intp), np.zeros(1, np.intp), NO_INTS, NO_INTS, NO_INTS)
            # Common tokens take their numbers first, which keeps the gaps in vectors small.
            frequencies = np.bincount(scan.pieces, minlength=1)[1:].repeat(word_counts)
            commonest = (-frequencies).argsort(kind="stable")[:_COMMON_WORDS].tolist()
            self._number(analyzer.index_words([words[place] for place in commonest])[0])
        known = self._meanings
        names, places = analyzer.index_words(words)
        kinds = 2 if analyzer.language else 1
        numbers = np.full((2, len(words)), _UNINDEXED, np.int32)
        indexed = places if analyzer.vocabulary else slice(None)
        numbers[:kinds, indexed] = np.array(self._number(names), np.int32).reshape(kinds, -1)
        stems = self._stems
        stem_places = (
            [stems.setdefault(stem, len(stems)) for stem in analyzer.stems(words)]
            if analyzer.ngrams > 1
            else []
        )
        word_starts = bounds_of(word_counts)[:-1] + len(known.tokens)
        new = _Meanings(word_starts, np.array(word_counts), numbers[0], numbers[1], np.array(stem_places))
        meanings = self._meanings = _Meanings(*map(extended, known, new))
        ngrams = self._ngrams(scan, meanings) if analyzer.ngrams > 1 else []
        return lambda first_slot: self._expand(scan, meanings, ngrams, first_slot)

    def _ngrams(self, scan: Scan, meanings: _Meanings) -> list[Ints]:
        """Return, for each size from 2, the token of the n-gram that starts at each word."""
        words, field_bounds = _words_of(scan, meanings)
        stems, stem_names = meanings.stems.take(words).astype(np.int64), list(self._stems)
        room = field_bounds[1:].repeat(sizes_of(field_bounds)) - np.arange(len(words))
        found: list[Ints] = []
        shorter, names = stems, stem_names
        for size in range(2, self._analyzer.ngrams + 1):
            starts = (room >= size).nonzero()[0]
            keys, places = np.unique(shorter[starts] << 32 | stems[starts + size - 1], return_inverse=True)
            parts = zip((keys >> 32).tolist(), (keys & 0xFFFFFFFF).tolist(), strict=True)
            names = [f"{names[first]} {stem_names[last]}" for first, last in parts]
            allowed = self._analyzer.allowed(names)
            numbers = self._number(allowed)
            if len(allowed) < len(names):
                numbered = dict(zip(allowed, numbers, strict=True))
                numbers = [numbered.get(name, _UNINDEXED) for name in names]
            shorter, tokens = np.zeros(len(words), np.int64), np.full(len(words), _UNINDEXED, np.int32)
            shorter[starts], tokens[starts] = places, np.array(numbers, np.int32)[places]
            found.append(tokens)
        return found

    def _expand(
        self, scan: Scan, meanings: _Meanings, ngrams: list[Ints], first_slot: int
    ) -> tuple[Occurrences, Ints]:
        words, field_bounds = _words_of(scan, meanings)
        field_sizes, field_documents = sizes_of(field_bounds), run_numbers(scan.document_bounds)
        # Positions count from the document's first word, and skip one between fields.
        first_fields = scan.document_bounds[field_documents]
        origins = field_bounds[first_fields] - (np.arange(len(first_fields)) - first_fields)
        positions = np.arange(len(words), dtype=np.int32)
        positions -= origins.astype(np.int32).repeat(field_sizes)
        found = Occurrences(
            meanings.tokens.take(words), (field_documents + first_slot).repeat(field_sizes), positions
        )

        more = [meanings.spellings.take(words), *ngrams] if self._analyzer.language else ngrams
        if more:
            tokens = np.column_stack((found.tokens, *more)).ravel()
            found = Occurrences(tokens, found.slots.repeat(len(more) + 1), positions.repeat(len(more) + 1))
        if ngrams or self._analyzer.vocabulary:
            found = found.at((found.tokens != _UNINDEXED).nonzero()[0])
        field_lengths = sum(
            np.maximum(field_sizes - shortfall, 0) for shortfall in range(self._analyzer.ngrams)
        )
        return found, sizes_of(bounds_of(np.asarray(field_lengths))[scan.document_bounds])


def _words_of(scan: Scan, meanings: _Meanings) -> tuple[Ints, Ints]:
    """Return the scan's words in order, as places in `meanings`, and the bounds of the fields among them."""
    pieces = scan.pieces.astype(np.intp)
    word_counts = meanings.word_counts.take(pieces)
    return ranges(meanings.word_starts.take(pieces), word_counts), bounds_of(word_counts)[scan.field_bounds]
