"""Random input for the postings codec and the filter parser."""

import math
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from tfidf_store import CorruptStoreError, Document, InvalidInputError, Store
from tfidf_store.arrays import bounds_of
from tfidf_store.storage import codec
from tfidf_store.storage.codec import Counts, Runs

from .model import Figures, require

_LIMIT = 2**31
_KEYS: list[Any] = [
    "a",
    "b.c",
    "tags",
    "",
    ".",
    'q"',
    "é",
    "\0",
    "\ud800",
    "$id",
    "$source",
    "$",
    "$nope",
    1,
    None,
]
_OPERATORS = "$eq $ne $gt $gte $lt $lte $in $nin $contains $exists $and $or $not".split()  # noqa: SIM905
_VALUES = [0, 1, -1.5, 2**63, 10**400, math.inf, math.nan, True, None, "", "x", "\0", "\ud800", b"x", {1}]
_METADATA: list[dict[str, Any]] = [
    {"a": 1},
    {"a": "x", "tags": ["x", 1]},
    {"b": {"c": -1.5}},
    {"a": True, "é": None},
    {"a": 2**70},
    {},
]


def fuzz(folder: Path, *, cases: int = 200_000, seed: int = 0) -> Figures:
    """Feed the decoder and the filter parser nonsense. They must give a right answer, or our error."""
    return fuzz_codec(cases, Random(seed)) | fuzz_filters(cases, Random(seed))


def fuzz_codec(cases: int, random: Random) -> Figures:
    refused = 0
    for _ in range(cases):
        counted = _random_counts(random)
        runs = codec.encode_counts(counted)
        decoded = codec.decode_counts(runs, _LIMIT)
        require(all(map(np.array_equal, decoded, counted)), f"{counted} does not survive a round trip")
        data = _mangled(runs.data, random)
        try:
            keys, counts, _ = codec.decode_counts(Runs.join([data]), _LIMIT)
        except CorruptStoreError:
            refused += 1
        else:
            numbers = _decode_slowly(data)
            is_right = keys.tolist() == np.cumsum(numbers[::2]).tolist() and counts.tolist() == numbers[1::2]
            require(is_right and (counts > 0).all(), f"{data!r} is decoded wrongly")
    return {"codec round trips": cases, "mangled runs refused": refused, "mangled runs read": cases - refused}


def _random_counts(random: Random) -> Counts:
    def number() -> int:
        return min(_LIMIT - 1, max(1, (1 << random.randrange(32)) + random.randint(-1, 1)))

    runs = [sorted({number() - 1 for _ in range(random.randrange(6))}) for _ in range(random.randint(1, 4))]
    keys = np.array([key for run in runs for key in run], np.int32)
    return Counts(keys, np.array([number() for _ in keys], np.int32), bounds_of(list(map(len, runs))))


def _mangled(data: bytes, random: Random) -> bytes:
    start = random.randint(0, len(data))
    noise = bytes(
        random.choice([0, 127, 128, 255, random.randrange(256)]) for _ in range(random.randrange(7))
    )
    return data[:start] + noise + data[start + random.randrange(4) :]


def _decode_slowly(data: bytes) -> list[int]:
    numbers, number = [], 0
    for byte in data:
        number = number << 7 | byte & 127
        if byte < 128:
            numbers.append(number)
            number = 0
    return numbers


def fuzz_filters(cases: int, random: Random) -> Figures:
    refused = 0
    with Store(":memory:") as store:
        total = store.add_many(Document("x", metadata=metadata) for metadata in _METADATA)
        for _ in range(cases):
            where = {random.choice(_KEYS + _OPERATORS[-3:]): _random_condition(random, 3)}
            try:
                passing = store.count(where=where)
            except InvalidInputError:
                refused += 1
            except Exception as error:
                error.add_note(f"The filter was {where!r}")
                raise
            else:
                require(passing + store.count(where={"$not": where}) == total, f"$not is wrong for {where!r}")
    return {"filters refused": refused, "filters applied": cases - refused}


def _random_condition(random: Random, depth: int) -> Any:
    shape = random.random() if depth else 0
    if shape < 0.35:
        return random.choice(_VALUES)
    parts = [_random_condition(random, depth - 1) for _ in range(random.choice([0, 1, 1, 1, 2]))]
    if shape < 0.55:
        return parts
    return {random.choice(_OPERATORS if shape < 0.9 else _KEYS): part for part in parts}
