"""A model that costs next to nothing, for timing all that surrounds one."""

from zlib import crc32

import numpy as np

DIMENSIONS = 384
_DIRECTIONS = np.random.default_rng(1).standard_normal((1 << 13, DIMENSIONS), np.float32)


def stand_in(texts: list[str]) -> np.ndarray:
    """Each word has a random direction, and a text has their sum."""
    hashed = ([crc32(word) % len(_DIRECTIONS) for word in text.lower().encode().split()] for text in texts)
    return np.array([_DIRECTIONS[rows].sum(axis=0) for rows in hashed])
