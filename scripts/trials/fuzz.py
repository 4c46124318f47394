"""Random input for the kernel's decoders and the filter parser."""

import math
from pathlib import Path
from random import Random
from typing import Any

from tfidf_store import Document, InvalidInputError, Store

from .decoders import fuzz_decoders
from .model import Figures, require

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
_CONNECTIVES = ["$and", "$or", "$not"]
_OPERATORS = [
    "$eq",
    "$ne",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$in",
    "$nin",
    "$contains",
    "$exists",
    *_CONNECTIVES,
]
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
    """Feed the kernel's decoders and the filter parser nonsense. They must cope, or raise our error."""
    return fuzz_decoders(cases, Random(seed)) | fuzz_filters(cases, Random(seed))


def fuzz_filters(cases: int, random: Random) -> Figures:
    refused = 0
    with Store(":memory:") as store:
        total = store.add_many(Document("x", metadata=metadata) for metadata in _METADATA)
        for _ in range(cases):
            where = {random.choice(_KEYS + _CONNECTIVES): _random_condition(random, 3)}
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
