"""SQLite has no checksums, so a changed byte can reach us as any value of any type."""

import struct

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


class reporting_damage:
    """Surround work on stored values that runs none of the user's code."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and (damage := as_damage(error)):
            raise damage from error
