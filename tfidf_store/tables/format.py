"""What names this release's format in a database."""

PREFIX = "tfidf_"
REVISION = "0003"
VERSION_TABLE = "tfidf_alembic_version"

BEHIND = -1
"""What a read finds in the place of the newest stamp, if a followed table has changed."""

KEY_SPAN = 1 << 32
"""A row's key is its segment × this + its first token or document. An array's pages are keyed likewise."""

ARRAY_PAGE_BYTES = 16_000
"""The size of each page of an array but the last. A flush writes only the pages that differ."""

COLLECTION_SPAN = 1 << 40
"""The numbers of a collection's documents, tokens, log entries and pages begin at its own number × this."""
MOST_COLLECTION = (1 << 23) - 2


def first_number(collection: int) -> int:
    """Return the number that a collection's rows come after."""
    return collection * COLLECTION_SPAN


def are_own(collection: int, *numbers: int) -> bool:
    """Say whether a collection's rows can have these numbers, and leave room to count on from them."""
    return all(0 < number - first_number(collection) < COLLECTION_SPAN // 2 for number in numbers)
