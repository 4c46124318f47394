"""Numbers as people read them."""


def figure(number: float) -> str:
    """Return a count as it is, and a weight with four decimals, or four digits if it is small."""
    if isinstance(number, int):
        return str(number)
    return f"{number:#.4g}" if 0 < abs(number) < 0.1 else f"{number:.4f}"


def size(byte_count: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if byte_count >= scale:
            return f"{byte_count / scale:,.1f} {unit}"
    return f"{byte_count:.0f} bytes"
