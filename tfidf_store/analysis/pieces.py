"""A fast first stage for much text: cut it into pieces, and number the distinct ones.

It cuts only at ASCII characters at which the analyzer cuts too. The analyzer's rules then run once for each
distinct piece, and not once for each occurrence.
"""

import os
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tfidf_store.analysis.folding import ASCII_FOLDS
from tfidf_store.arrays import NO_INTS, Ints, extended

Halves = NDArray[np.uint64]

_SLICE_BYTES = 1 << 20
_BYTE_FOLDS = ASCII_FOLDS.replace(b" ", b"\0")
_CUT = re.compile(b"[" + re.escape(bytes(code for code in range(128) if not _BYTE_FOLDS[code])) + b"]")

_KEY_BYTES = 16
_LOW_MASKS = np.array([(1 << 8 * min(size, 8)) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)
_HIGH_MASKS = np.array([(1 << 8 * max(size - 8, 0)) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)
_LONG = np.uint64(2**64 - 1)  # No UTF-8 looks like this.


class PieceTable:
    """Numbers pieces from 1, in a hash table that NumPy probes for a whole slice of text at once.

    A piece of up to 16 bytes is its own key, in two halves. A longer one's key is its place in a dict.
    """

    def __init__(self) -> None:
        self._lows: Halves = np.zeros(1, np.uint64)
        self._highs: Halves = np.zeros(1, np.uint64)
        self._long: dict[bytes, int] = {}
        self._long_pieces: list[bytes] = []
        self._lines: Ints = NO_INTS
        """The number of the piece in each line of the table, or 0."""
        self._scramble = np.uint64(int.from_bytes(os.urandom(8)) | 1)  # So no text can make keys collide.

    def pieces(self, start: int) -> list[str]:
        """Return the pieces numbered `start` and up, their ASCII letters in lower case."""
        lows, highs = self._lows[start:], self._highs[start:]
        pieces = np.column_stack((lows, highs)).astype("<u8").view(f"S{_KEY_BYTES}").ravel().tolist()
        for place in (highs == _LONG).nonzero()[0].tolist():
            pieces[place] = self._long_pieces[lows[place]]
        return b" ".join(pieces).decode(errors="surrogateescape").split(" ") if pieces else []

    def scan(self, utf8: bytes) -> tuple[Ints, Ints]:
        """Return the number and the byte offset of each piece in the text."""
        numbers, offsets = [NO_INTS], [NO_INTS]
        for start, stop in _slices(utf8):
            lows, highs, starts = self._keys(utf8[start:stop])
            numbers.append(self._numbers(lows, highs))
            offsets.append(np.add(starts, start, dtype=np.int32, casting="unsafe"))
        return np.concatenate(numbers), np.concatenate(offsets)

    def _keys(self, utf8: bytes) -> tuple[Halves, Halves, Ints]:
        folded = b"".join((b"\0", utf8.translate(_BYTE_FOLDS), bytes(_KEY_BYTES)))
        in_piece = np.frombuffer(folded, np.uint8) != 0
        edges = (in_piece[1:] != in_piece[:-1]).nonzero()[0]
        starts = edges[::2].copy()
        sizes = edges[1::2] - starts

        eights = np.ndarray(len(utf8) + 8, "<u8", folded, offset=1, strides=(1,))
        lows, highs = eights[starts], np.zeros(len(starts), np.uint64)
        lows &= _LOW_MASKS.take(sizes, mode="clip")
        longer = (sizes > 8).nonzero()[0]
        highs[longer] = eights[starts[longer] + 8] & _HIGH_MASKS.take(sizes[longer], mode="clip")

        longest = longer[sizes[longer] > _KEY_BYTES]
        spans = zip((starts[longest] + 1).tolist(), (edges[1::2][longest] + 1).tolist(), strict=True)
        lows[longest], highs[longest] = self._long_keys([folded[start:stop] for start, stop in spans]), _LONG
        return lows, highs, starts

    def _long_keys(self, pieces: list[bytes]) -> list[int]:
        new = [piece for piece in dict.fromkeys(pieces) if piece not in self._long]
        self._long.update(zip(new, range(len(self._long), len(self._long) + len(new)), strict=True))
        self._long_pieces += new
        return list(map(self._long.__getitem__, pieces))

    def _numbers(self, lows: Halves, highs: Halves) -> Ints:
        """Probe line after line, until each key is found or takes a free line."""
        if len(self._lines) < 3 * len(self._lows) + 2 * len(lows):
            self._make_room(6 * len(self._lows) + 2 * len(lows))
        lines = self._first_lines(lows, highs)
        numbers = self._lines.take(lines)
        sought = self._differing(numbers, lows, highs)
        lows, highs, lines = lows[sought], highs[sought], lines[sought]
        while len(sought):
            takers = self._take_free(lines)
            self._lines[lines[takers]] = np.arange(len(self._lows), len(self._lows) + len(takers))
            self._lows, self._highs = extended(self._lows, lows[takers]), extended(self._highs, highs[takers])
            numbers[sought] = found = self._lines.take(lines)
            left = self._differing(found, lows, highs)
            sought, lows, highs, lines = sought[left], lows[left], highs[left], self._next_lines(lines[left])
        return numbers

    def _differing(self, numbers: Ints, lows: Halves, highs: Halves) -> Ints:
        numbers = numbers.astype(np.intp)
        return np.flatnonzero((self._lows.take(numbers) != lows) | (self._highs.take(numbers) != highs))

    def _take_free(self, lines: Ints) -> Ints:
        """Of those who ask for the same free line, one gets it. Return which; they must then fill it."""
        askers = np.flatnonzero(self._lines.take(lines) == 0)
        self._lines[lines[askers]] = askers
        return askers.compress(self._lines.take(lines[askers]) == askers)

    def _make_room(self, size: int) -> None:
        self._lines = np.zeros(1 << size.bit_length(), np.int32)
        numbers, lines = np.arange(1, len(self._lows)), self._first_lines(self._lows[1:], self._highs[1:])
        while len(numbers):
            takers = self._take_free(lines)
            self._lines[lines[takers]] = numbers[takers]
            numbers, lines = np.delete(numbers, takers), self._next_lines(np.delete(lines, takers))

    def _first_lines(self, lows: Halves, highs: Halves) -> Ints:
        mixed = highs * self._scramble
        mixed += lows
        mixed ^= mixed >> np.uint64(29)
        mixed *= self._scramble
        mixed >>= np.uint64(65 - len(self._lines).bit_length())
        return mixed.view(np.int64)

    def _next_lines(self, lines: Ints) -> Ints:
        return (lines + 1) & (len(self._lines) - 1)


def _slices(utf8: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(utf8):
        cut = _CUT.search(utf8, start + _SLICE_BYTES)
        stop = cut.end() if cut else len(utf8)
        yield start, stop
        start = stop
