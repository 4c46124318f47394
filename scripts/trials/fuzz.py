"""Random input for the postings codec and the filter parser."""

import math
import struct
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from tfidf_store.tables.runs import Counts, Runs

from tfidf_store import CorruptStoreError, Document, InvalidInputError, Store
from tfidf_store.arrays import NO_INTS, bounds_of
from tfidf_store.tables import codec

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
    formats = [
        (
            24,
            lambda c: codec.encode_postings(c, 0),
            lambda r: codec.decode_postings(r, 0, _LIMIT),
            _read_postings,
        ),
        (24, lambda c: codec.encode_postings(c, 0), _decode_run_by_run, _read_postings),
        (30, codec.encode_vectors, lambda r: codec.decode_vectors(r, _LIMIT), _read_vector),
    ]
    for _ in range(cases):
        bits, encode, decode, read_slowly = random.choice(formats)
        counted = _random_counts(random, bits)
        runs = encode(counted)
        require(all(map(np.array_equal, decode(runs), counted)), f"{counted} does not survive a round trip")
        data = _mangled(runs.data, random)
        try:
            keys, counts, _ = decode(Runs.join([data]))
        except CorruptStoreError:
            refused += 1
        else:
            pairs = [[key, count] for key, count in zip(keys.tolist(), counts.tolist(), strict=True)]
            require(pairs == read_slowly(data) and (counts > 0).all(), f"{data!r} is decoded wrongly")
    return {"codec round trips": cases, "mangled runs refused": refused, "mangled runs read": cases - refused}


def _decode_run_by_run(runs: Runs) -> Counts:
    decoded = [codec.decode_run(run, 0, _LIMIT) if run else (NO_INTS, NO_INTS) for run in runs.split()]
    slots, counts = zip(*decoded, strict=True)
    return Counts(np.concatenate(slots), np.concatenate(counts), bounds_of(list(map(len, slots))))


def _random_counts(random: Random, bits: int) -> Counts:
    def number(bits: int) -> int:
        edge = random.choice(
            [1 << random.randrange(bits), 255 * random.randrange(4), 65535 * random.randrange(4)]
        )
        return max(1, edge + random.randint(-1, 2))

    runs = [
        sorted({number(bits) - 1 for _ in range(random.randint(1, 5))}) for _ in range(random.randint(1, 4))
    ]
    keys = np.array([key for run in runs for key in run], np.int32)
    return Counts(keys, np.array([number(bits - 8) for _ in keys], np.int32), bounds_of(list(map(len, runs))))


def _mangled(data: bytes, random: Random) -> bytes:
    start = random.randint(0, len(data))
    noise = bytes(
        random.choice([0, 127, 128, 255, random.randrange(256)]) for _ in range(random.randrange(7))
    )
    return data[:start] + noise + data[start + random.randrange(4) :]


def _read_postings(data: bytes) -> list[list[int]]:
    pairs: list[list[int]] = []
    slot, goes_on = 0, False
    for gap, count in struct.iter_unpack("<HB", data):
        slot += gap
        if goes_on:
            pairs[-1][1] += count
        elif count:
            pairs.append([slot, count])
        goes_on = count == 255
    return pairs


def _read_vector(data: bytes) -> list[list[int]]:
    pairs: list[list[int]] = []
    token = number = 0
    for byte in data:
        number = number << 7 | byte & 127
        if byte < 128 and number % 2:
            pairs[-1][1] = number // 2
        elif byte < 128:
            token += number // 2
            pairs.append([token, 1])
        number *= byte >= 128
    return pairs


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
