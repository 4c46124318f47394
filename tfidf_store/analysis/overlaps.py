"""Cuts Chinese and Japanese into overlapping pieces that repeat, as whole sentences seldom do.

A character between two others of its kind ends one piece and begins the next. The analyzer finds the same
words in the two as in the whole, but for that character itself, which `CONTINUED` tells it to count once.
"""

import numpy as np

from tfidf_store.analysis.words import CONTINUED
from tfidf_store.arrays import Ints

_PLAIN_RANGES = ((0x3041, 0x3096), (0x30A1, 0x30FA), (0x4E00, 0x9FFF))
"""Kana and ideographs that folding leaves alone. Each takes three bytes."""
_LEADS = range(0xE3, 0xEA)
_LEAST_SHARE = 0.001
_PUNCTUATION = [mark.encode() for mark in "，。、：；（）"]
_JOINT = CONTINUED.encode(errors="surrogateescape") + b" "


def overlapped(utf8: bytes, offsets: Ints) -> tuple[bytes, Ints]:
    """Return the text with those cuts made, and where some offsets between its words have moved to."""
    if not any(lead in utf8 for lead in _LEADS):
        return utf8, offsets
    plain = _plain_characters(np.frombuffer(utf8, np.uint8))
    inner = plain[1:-1][plain[2:] - plain[:-2] == 6]
    if len(inner) < _LEAST_SHARE * len(utf8):
        return utf8, offsets
    for mark in _PUNCTUATION:
        utf8 = utf8.replace(mark, b"   ")
    data = np.frombuffer(utf8, np.uint8)

    growth = len(_JOINT) + 3
    inserted = inner + 3 + growth * np.arange(len(inner))
    cut = np.empty(len(data) + growth * len(inner), np.uint8)
    is_old = np.ones(len(cut), bool)
    for step, byte in enumerate([*_JOINT, data[inner], data[inner + 1], data[inner + 2]]):
        cut[inserted + step], is_old[inserted + step] = byte, False
    cut[is_old] = data
    return cut.tobytes(), offsets + growth * inner.searchsorted(offsets)


def _plain_characters(data: Ints) -> Ints:
    starts = (data >= _LEADS.start).nonzero()[0]
    starts = starts[data[starts] < _LEADS.stop]
    first, second, third = (data[starts + step].astype(np.int32) for step in range(3))
    codes = (first & 15) << 12 | (second & 63) << 6 | third & 63
    return starts[np.any([(low <= codes) & (codes <= high) for low, high in _PLAIN_RANGES], axis=0)]
