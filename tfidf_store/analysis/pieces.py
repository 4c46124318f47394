"""A fast first stage for much text: cut it into pieces, and number the distinct ones.

It cuts only at ASCII characters at which the analyzer cuts too. The analyzer's rules then run once for each
distinct piece, and not once for each occurrence.
"""

import re
from collections.abc import Iterator

import numpy as np

from tfidf_store.analysis.folding import fold_characters
from tfidf_store.arrays import NO_INTS, Ints

_SLICE_BYTES = 1 << 18  # Small enough that a slice's arrays stay in the processor's cache.
_ASCII_FOLDS = fold_characters(bytes(range(128)).decode()).encode().replace(b" ", b"\0")
_BYTE_FOLDS = _ASCII_FOLDS + bytes(range(128, 256))
_CUT = re.compile(b"[" + re.escape(bytes(code for code in range(128) if not _ASCII_FOLDS[code])) + b"]")

_KEY_BYTES = 16
_LOW_MASKS = np.array([(1 << 8 * min(size, 8)) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)
_HIGH_MASKS = np.array([(1 << 8 * max(size - 8, 0)) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class _Numbers(dict[bytes, int]):
    def __init__(self) -> None:
        self.in_order: list[bytes] = []

    def __missing__(self, piece: bytes) -> int:
        number = self[piece] = len(self)
        self.in_order.append(piece)
        return number


class PieceTable:
    """Numbers pieces in the order in which they first appear.

    A dict is the truth. Before it stands a direct-mapped cache that NumPy can probe for a whole slice at
    once: a piece shorter than 16 bytes is its own key there, so a hit is never wrong.
    """

    def __init__(self, cache_bits: int = 18) -> None:
        self._numbers = _Numbers()
        self._shift = np.uint64(64 - cache_bits)
        self._cache = np.zeros((1 << cache_bits, 3), np.uint64)  # The key's two halves, and the number.

    def __len__(self) -> int:
        return len(self._numbers)

    def pieces(self, start: int = 0) -> list[str]:
        """Return the pieces numbered `start` and up, their ASCII letters in lower case."""
        return [piece.decode(errors="surrogatepass") for piece in self._numbers.in_order[start:]]

    def scan(self, utf8: bytes) -> tuple[Ints, Ints]:
        """Return the number and the byte offset of each piece in the text."""
        numbers, offsets = [NO_INTS], [NO_INTS]
        for start, stop in _slices(utf8):
            slice_numbers, slice_offsets = self._scan_slice(utf8[start:stop])
            numbers.append(slice_numbers)
            offsets.append((slice_offsets + start).astype(np.int32))
        return np.concatenate(numbers), np.concatenate(offsets)

    def _scan_slice(self, utf8: bytes) -> tuple[Ints, Ints]:
        folded = b"".join((b"\0", utf8.translate(_BYTE_FOLDS), bytes(_KEY_BYTES)))
        in_piece = np.frombuffer(folded, np.uint8) != 0
        edges = (in_piece[1:] != in_piece[:-1]).nonzero()[0]
        starts, stops = edges[::2].copy(), edges[1::2]
        sizes = stops - starts

        windows = np.ndarray(len(utf8), f"V{_KEY_BYTES}", folded, offset=1, strides=(1,))
        halves = windows[starts].view("<u8")
        low = halves[::2] & _LOW_MASKS.take(sizes, mode="clip")
        high = halves[1::2] & _HIGH_MASKS.take(sizes, mode="clip")
        lines = (((high * _SCRAMBLE + low) * _SCRAMBLE) >> self._shift).view(np.int64)
        cached = self._cache.take(lines, axis=0)
        numbers = cached[:, 2].astype(np.int32)

        missed = ((cached[:, 0] != low) | (cached[:, 1] != high)).nonzero()[0]
        spans = zip((starts[missed] + 1).tolist(), (stops[missed] + 1).tolist(), strict=True)
        known = self._numbers
        numbers[missed] = [known[folded[start:stop]] for start, stop in spans]
        short = missed[sizes[missed] < _KEY_BYTES]
        self._cache[lines[short]] = np.column_stack(
            (low[short], high[short], numbers[short].astype(np.uint64))
        )
        return numbers, starts


def _slices(utf8: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(utf8):
        cut = _CUT.search(utf8, start + _SLICE_BYTES)
        stop = cut.end() if cut else len(utf8)
        yield start, stop
        start = stop
