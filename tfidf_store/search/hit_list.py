"""The list that a search returns."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tfidf_store.errors import InvalidInputError

if TYPE_CHECKING:
    from tfidf_store.search.hits import Hit

_FIELDS = "id", "score", "title", "snippet", "text", "source", "line", "page"
_FRAME_OPTIONS: dict[str, dict[str, Any]] = {"pandas": {}, "polars": {"strict": False}}


class Hits(list["Hit"]):
    """A list of hits that shows as a table in a notebook, and can become a data frame."""

    __slots__ = ()

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a pandas or polars frame, with a column for each field and each metadata key."""
        if library not in list(_FRAME_OPTIONS):
            raise InvalidInputError(f"unknown library {library!r}; choose pandas or polars")
        columns = {name: [getattr(hit, name) for hit in self] for name in _FIELDS}
        keys = dict.fromkeys(key for hit in self for key in hit.metadata)
        for key in keys:
            name = key
            while name in columns or (name != key and name in keys):
                name = f"metadata.{name}"
            columns[name] = [hit.metadata.get(key) for hit in self]
        return import_module(library).DataFrame(columns, **_FRAME_OPTIONS[library])

    def _repr_html_(self) -> str:
        from tfidf_store.search.notebook import hits_html

        return hits_html(self)
