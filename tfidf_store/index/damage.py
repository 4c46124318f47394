"""SQLite has no checksums, so a changed byte can reach us as any value of any type."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from tfidf_store.errors import CorruptStoreError, StoreError

_SYMPTOMS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)


class BeyondRepairError(CorruptStoreError):
    """Damage to what the index would be rebuilt from."""

    def __init__(self, cause: str, remedy: str = "restore a backup") -> None:
        super().__init__(cause)
        self.remedy = remedy

    def __str__(self) -> str:
        return f"the store is damaged in a way that reindex cannot repair ({self.cause}); {self.remedy}"


def as_damage(error: BaseException) -> CorruptStoreError | None:
    """Return our error for one that stored values, rather than checked arguments, must have caused."""
    if isinstance(error, _SYMPTOMS) and not isinstance(error, StoreError):
        return CorruptStoreError(f"its index holds an impossible value: {type(error).__name__}")
    return None


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Surround work on stored values that runs none of the user's code."""
    try:
        yield
    except Exception as error:
        if damage := as_damage(error):
            raise damage from error
        raise
