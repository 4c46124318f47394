"""Every error that the library raises. Each message is one line: the cause, then what to do next."""


class StoreError(Exception):
    """The base of all our errors."""


class InvalidInputError(StoreError, ValueError):
    """An argument, document, filter or query cannot be used. Nothing was changed."""


class DocumentNotFoundError(StoreError, KeyError):
    """No live document has the id."""

    def __init__(self, id: object, advice: str = "list the documents to see their ids") -> None:
        super().__init__(id)
        self.id = id
        self._advice = advice if isinstance(id, str) else "an id is a string, a whole number or a UUID"

    def __str__(self) -> str:
        return f"no document has the id {self.id!r}; {self._advice}"


class UnreadableFileError(StoreError):
    """A file cannot be turned into text or records."""


class MissingExtraError(StoreError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        # The package is not on PyPI, where its name could come to mean someone else's.
        return (
            f"{feature} needs the '{extra}' extra; in a clone of tfidf-store, run: pip install '.[{extra}]'"
        )


class ModelError(StoreError):
    """The model for search by meaning is missing, has changed, or has failed."""


class NotAStoreError(StoreError):
    """The target is missing, or holds something else."""


class StoreVersionError(StoreError):
    """The store's format is not this release's."""


class CorruptStoreError(StoreError):
    """Stored data is damaged."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"the store is damaged ({self.cause}); run reindex to repair it, or restore a backup"


class StoreBusyError(StoreError):
    """Another writer held the store for longer than the timeout."""


class ReadOnlyError(StoreError):
    """A write was asked of a store that can only be read."""


class StorageError(StoreError):
    """SQLite or the disk failed, or the store is closed."""
