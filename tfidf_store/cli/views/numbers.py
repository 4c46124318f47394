"""Numbers as people read them."""


def figure(number: float) -> str:
    """Return a count as it is, and a weight with four decimals, or four digits if it is small."""
    if isinstance(number, int):
        return str(number)
    return f"{number:#.4g}" if 0 < abs(number) < 0.1 else f"{number:.4f}"


def size(byte_count: float) -> str:
    from rich.filesize import decimal

    return decimal(round(byte_count))
