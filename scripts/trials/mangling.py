"""Ways to spoil one stored value."""

import re
from random import Random
from typing import Any

_EDGE_NUMBERS = [
    0,
    1,
    -1,
    127,
    128,
    2**16,
    2**28,
    2**29 - 1,
    2**31 - 1,
    2**31,
    2**32,
    2**40,
    2**63 - 1,
    -(2**63),
]
_OTHER_TYPES = [
    None,
    "",
    "x",
    "[]",
    "{}",
    "[[1]]",
    '{"w1":"x"}',
    b"",
    b"\xff" * 8,
    0.5,
    -1.0,
    1e300,
    float("inf"),
]


def mangled_bytes(data: bytes, random: Random) -> bytes:
    """Flip a bit, or overwrite, insert or cut out a few bytes."""
    start = random.randrange(len(data) + 1)
    if start < len(data) and random.random() < 0.4:
        return data[:start] + bytes([data[start] ^ 1 << random.randrange(8)]) + data[start + 1 :]
    noise = bytes(
        random.choice([0, 127, 128, 255, random.randrange(256)]) for _ in range(random.randrange(9))
    )
    return data[:start] + noise + data[start + random.choice([len(noise), len(noise), 0, 1, len(data)]) :]


def mangled(value: Any, random: Random) -> Any:
    """Return a value that SQLite can hold: mostly one that is like this one, and sometimes any."""
    if value is None or isinstance(value, float) or random.random() < 0.15:
        return random.choice(_EDGE_NUMBERS + _OTHER_TYPES)
    if isinstance(value, bytes):
        return mangled_bytes(value, random)
    if isinstance(value, int):
        near = [value ^ 1 << random.randrange(63), value ^ 1 << random.randrange(4)]
        return random.choice([*near, random.choice(_EDGE_NUMBERS)])
    if (numbers := list(re.finditer(r"\b\d+", value))) and random.random() < 0.8:  # JSON stays JSON.
        number = random.choice(numbers)
        return f"{value[: number.start()]}{mangled(int(number[0]) % 2**63, random)}{value[number.end() :]}"
    return mangled_bytes(value.encode(), random).decode(errors="replace")
