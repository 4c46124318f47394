"""Models that need no download."""

import random
import re
from functools import cache

CONCEPTS = [
    {"heart", "cardiac"},
    {"surgery", "operation"},
    {"rocket", "spacecraft"},
    {"bread", "loaf"},
    {"storm", "tempest"},
]


def concepts(texts):
    """One axis for each set of synonyms, and one for any other word, which weighs little."""
    return [
        [*(sum(word in concept for word in words) for concept in CONCEPTS), 0.01 * bool(words)]
        for words in (re.findall(r"\w+", text.lower()) for text in texts)
    ]


@cache
def _direction(word):
    return [random.Random(f"{word} {axis}").randint(-9, 9) for axis in range(12)]


def hashed(texts):
    """The sum of a random direction for each word."""
    return [list(map(sum, zip(*map(_direction, text.split()), strict=True))) for text in texts]


class Recorded:
    """`concepts`, with a list of the texts that it has seen. `before` may raise, or use the store."""

    def __init__(self):
        self.seen, self.before = [], None

    def __call__(self, texts):
        if self.before:
            self.before(texts)
        self.seen += texts
        return concepts(texts)
