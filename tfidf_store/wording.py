"""Numbers and documents as people read them."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(number: float) -> str:
    """Return a count as it is, and a weight with four decimals, or four digits if it is small."""
    if isinstance(number, int):
        return str(number)
    return f"{number:#.4g}" if 0 < abs(number) < 0.1 else f"{number:.4f}"


def title_or_opening(title: str | None, text: str) -> str:
    """Return a document's title, or else the first ten words of its text."""
    return title or " ".join(text[:1000].split()[:10])[:100]
