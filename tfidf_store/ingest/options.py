"""The options that a folder or a file is added with."""

import json
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from tfidf_store.errors import InvalidInputError
from tfidf_store.ingest.paths import real_path
from tfidf_store.models import Metadata, whole_number
from tfidf_store.readers.encoding import check_encoding
from tfidf_store.validation import encode_metadata

_WILDCARD = re.compile(r"[][*?\\]")


@dataclass(frozen=True)
class Options:
    """None stands for an option that was not given."""

    include: list[str] | None = None
    exclude: list[str] | None = None
    metadata: Metadata | None = None
    chunk: int | None = None
    encoding: str | None = None
    overlap: int | None = None
    stands_alone: bool | None = None
    """Whether to disregard all other options: those saved before, and those of the folders around."""

    @classmethod
    def checked(
        cls,
        include: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        metadata: Metadata | None = None,
        chunk: int | None = None,
        encoding: str | None = None,
        overlap: int | None = None,
        reset: bool = False,
    ) -> Self:
        check_encoding(encoding)
        return cls(
            None if include is None else _patterns("include", include),
            None if exclude is None else _patterns("exclude", exclude),
            None if metadata is None else json.loads(encode_metadata(metadata) or "{}"),
            None if chunk is None else whole_number("chunk", chunk, 1),
            encoding,
            None if overlap is None else whole_number("overlap", overlap),
            True if reset else None,
        )

    @classmethod
    def from_json(cls, saved: str) -> Self:
        return cls(**json.loads(saved))

    def to_json(self) -> str:
        return json.dumps({name: value for name, value in self._given().items() if value or value == 0})

    def overridden_by(self, other: Self) -> Self:
        return other if other.stands_alone else replace(self, **other._given())

    def with_patterns_from(self, folder: str) -> Self:
        """Return these options, with the folder's own path taken off any pattern that begins with it."""
        include, exclude = (
            patterns and [each for pattern in patterns for each in _meanings(pattern, folder)]
            for patterns in (self.include, self.exclude)
        )
        return replace(self, include=include, exclude=exclude)

    @property
    def restricts(self) -> bool:
        """Whether files could be seen by the wrong people if these options were lost."""
        return bool(self.metadata or self.include or self.exclude)

    def check_overlap(self) -> Self:
        """Check what may have been given in separate calls."""
        if self.overlap and self.overlap >= (self.chunk or 0):
            raise InvalidInputError(
                f"an overlap of {self.overlap} words needs longer chunks; raise `chunk=`, or lower `overlap=`"
            )
        return self

    def for_reading(self) -> Self:
        """Return these options without those that choose among a folder's files."""
        return replace(self, include=None, exclude=None)

    @cached_property
    def reading_key(self) -> int:
        """Differs between options that would make different documents of one file."""
        key = [self.metadata or {}, self.chunk, self.encoding, *([self.overlap] if self.overlap else [])]
        return zlib.crc32(json.dumps(key, sort_keys=True).encode())

    def stamp(self, status: os.stat_result) -> int:
        """Return a number that changes with the file, or with the way to read it.

        The change time catches an edit whose maker put the old modification time back.
        """
        return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, self.reading_key))

    def _given(self) -> dict[str, Any]:
        return {
            name: value for name in self.__dataclass_fields__ if (value := getattr(self, name)) is not None
        }


def _meanings(pattern: str, folder: str) -> list[str]:
    """A shell completes `notes/private`, which as a pattern in `notes` means `notes/notes/private`.

    If there is a `notes/notes`, as a project has its package, the pattern has both meanings.
    """
    glob = pattern.removeprefix("!")
    names = glob.replace(os.sep, "/").split("/")
    for count in range(1, len(names)):
        head, rest = os.path.expanduser("/".join(names[:count])), "/".join(names[count:])
        if rest and os.path.isdir(head) and real_path(head) == folder:
            if os.path.lexists(os.path.join(folder, rest)):
                rest = _WILDCARD.sub(r"\\\g<0>", rest)
            as_path = f"{pattern.removesuffix(glob)}/{rest}"
            has_namesake = os.path.isdir(os.path.join(folder, *names[:count]))
            return [pattern, as_path] if has_namesake else [as_path]
    return [pattern]


def _patterns(role: str, given: Iterable[str]) -> list[str]:
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(pattern, str) for pattern in listed):
        raise InvalidInputError(f"{role} holds something that is not a string; give patterns such as '*.md'")
    return [str(pattern) for pattern in listed]
