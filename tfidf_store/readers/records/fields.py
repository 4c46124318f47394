"""Which of a record's fields are its id, title and text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tfidf_store.readers.records.blocks import BadRecordError

_USUAL_ID = ("id", "_id")
_USUAL_TITLE = ("title",)
_USUAL_TEXT = ("text", "content", "contents", "body", "page_content")
_MOST_KEY_SETS = 1000
_MOST_FIELDS_LISTED = 40


class FieldRoles(NamedTuple):
    """The keys that play each part."""

    id: str | None
    title: str | None
    text: list[str]
    others: list[str]


class RolesByFields(dict[tuple[str, ...], FieldRoles]):
    """The roles for each set of keys that one file's records have, worked out when first met."""

    def __init__(self, id: str | None, text: Sequence[str], title: str | None) -> None:
        self._id, self._text, self._title = id, text, title
        self._never_met = [*text, title] if title else list(text)

    def __missing__(self, keys: tuple[str, ...]) -> FieldRoles:
        text = self.text_keys(keys)
        if not text:
            problem = f"no field {self._text[0]!r}" if self._text else "no evident text field"
            raise BadRecordError(f"{problem} among {_listed(keys)}; name the text's field with `text=`")
        id, title = self._id_and_title(keys)
        if self._id and id is None:
            raise BadRecordError(
                f"no field {self._id!r} among {_listed(keys)}; name the id's field with `id=`"
            )
        others = self.metadata_keys(keys)

        self._never_met = [name for name in self._never_met if _first(keys, [name]) is None]
        if len(self) == _MOST_KEY_SETS:
            self.clear()
        # A field that is part of the text is not also the title, or it would count twice.
        self[keys] = FieldRoles(id, None if title in text else title, text, others)
        return self[keys]

    def text_keys(self, keys: Sequence[str]) -> list[str]:
        choices = [[name] for name in self._text] or [list(_USUAL_TEXT)]
        return list(dict.fromkeys(key for names in choices if (key := _first(keys, names)) is not None))

    def metadata_keys(self, keys: Sequence[str]) -> list[str]:
        (id, title), text = self._id_and_title(keys), self.text_keys(keys)
        return [key for key in keys if key not in (id, title, *text)] if text else []

    def check_names(self) -> None:
        """Some records may lack a field that the user named. If all do, the name is wrong."""
        if self and self._never_met:
            fields = _listed(next(iter(self)))
            raise BadRecordError(f"no record has the field {self._never_met[0]!r}; choose among {fields}")

    def _id_and_title(self, keys: Sequence[str]) -> tuple[str | None, str | None]:
        id = _first(keys, [self._id] if self._id else _USUAL_ID)
        return id, _first(keys, [self._title] if self._title else _USUAL_TITLE)


def _first(keys: Sequence[str], names: Iterable[str]) -> str | None:
    """Find the first of the names among the keys: as it is spelled, or else in any letter case."""
    for name in names:
        if name in keys:
            return name
        for key in keys:
            if key.strip().casefold() == name.casefold():
                return key
    return None


def _listed(keys: Sequence[str]) -> str:
    shown = ", ".join(repr(key[:60]) for key in keys[:_MOST_FIELDS_LISTED])
    return shown + ", ..." if len(keys) > _MOST_FIELDS_LISTED else shown or "no fields"
