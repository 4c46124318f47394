"""Between a file's path on this system and its id in a store."""

import os
import re
import string
import unicodedata
from collections.abc import Container, Iterator
from contextlib import suppress
from types import ModuleType

from tfidf_store.errors import InvalidInputError

AnyPath = str | os.PathLike[str]

_LARGEST_INTEGER = 2**63 - 1
_LAST_ID = "\U0010ffff" * 2
ALL_IDS = [("", _LAST_ID)]

# A byte that is not UTF-8 is spelled \xe9 in an id. A backslash that would read as such is spelled \x5c.
_BYTE = "x(5c|[89a-f][0-9a-f])"
_LIKE_A_BYTE = re.compile(rf"\\(?={_BYTE})".encode())
_SPELLED_BYTE = re.compile(rf"\\{_BYTE}".encode())


class Paths:
    """An id is a path from the folder `home` if it lies inside it, and otherwise absolute.

    Ids are written with "/" on every system. `rules` is the system's `os.path`.
    """

    def __init__(self, home: str | None, rules: ModuleType = os.path) -> None:
        self.home = home
        self._rules = rules
        self._is_windows = rules.sep != "/"
        self._inside_home = home.rstrip(rules.sep) + rules.sep if home else ""

    def id_of(self, real_path: str) -> str:
        if real_path == self.home:
            return "."
        name = real_path.removeprefix(self._inside_home)
        if self._is_windows:
            name = name.replace("\\", "/")
        return name if name.isascii() and "\\" not in name else as_text(name)

    def path_of(self, id: str) -> str:
        if "\\" in id:
            id = os.fsdecode(_SPELLED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), id.encode()))
        return str(self._rules.normpath(self._rules.join(self.home or "", id)))

    def spans(self, real_path: str) -> list[tuple[str, str]]:
        """Return the ranges of ids that hold a path's own, and those of all that lies under it."""
        if real_path == self.home:
            return self.relative_spans()
        id = self.id_of(real_path)
        stem = id.rstrip("/")
        spans = [span_of(id), (stem + "/", stem + "0")]  # "0" is the character after "/".
        holds_home = self.home and is_within(self.home, real_path, self._rules.sep)
        return spans + self.relative_spans() if holds_home else spans

    def relative_spans(self) -> list[tuple[str, str]]:
        """Return the ranges of the ids that begin neither with a slash nor with a drive."""
        bounds = ["", "/", "0"]
        for letter in string.ascii_uppercase if self._is_windows else ():
            bounds += [f"{letter}:", f"{letter};"]
        return list(zip(bounds[::2], [*bounds[1::2], _LAST_ID], strict=True))


def span_of(id: str) -> tuple[str, str]:
    """Return the range that holds one id alone."""
    return id, id + "\x01"


def as_text(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8."""
    return _LIKE_A_BYTE.sub(rb"\\x5c", os.fsencode(name)).decode(errors="backslashreplace")


def is_within(path: str, folder: str, separator: str = os.sep) -> bool:
    return path == folder or path.startswith(folder.rstrip(separator) + separator)


def upwards(path: str) -> Iterator[str]:
    """Yield a path and each folder around it, the nearest first."""
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def nearest(path: str, among: Container[str]) -> str | None:
    """Return the one of some paths that a path is, or else the nearest one around it."""
    return next((each for each in upwards(path) if each in among), None)


def modification_time(status: os.stat_result) -> int:
    """Return it in nanoseconds, within what SQLite holds."""
    return max(-_LARGEST_INTEGER, min(status.st_mtime_ns, _LARGEST_INTEGER))


def is_there(path: str) -> bool:
    """Say whether a saved path still exists, spelled so and with no link on the way."""
    return os.path.lexists(path) and real_path(path) == path


def typed_path(path: AnyPath) -> str:
    """Return an absolute path with its links unresolved, since an added folder may become a link."""
    return os.path.abspath(os.path.expanduser(os.fsdecode(path)))


def real_path(path: AnyPath, listings: dict[str, dict[str, str]] | None = None) -> str:
    """Return the one spelling of a path, which need not exist. Calls for many paths can share `listings`."""
    if isinstance(path, str | os.PathLike) and os.fspath(path) and "\0" not in os.fsdecode(path):
        with suppress(ValueError):
            resolved = os.path.realpath(os.path.expanduser(os.fsdecode(path)))
            return _as_on_disk(resolved, {} if listings is None else listings)
    raise InvalidInputError(f"{path!r:.80} is not a path; give each path as a string or a Path")


def _as_on_disk(path: str, listings: dict[str, dict[str, str]]) -> str:
    """A disk that is blind to case, or to how an accent is encoded, takes many spellings of one name."""
    drive, rest = os.path.splitdrive(path)
    found = drive.upper() if path[1:2] == ":" else drive
    for name in filter(None, rest.split(os.sep)):
        found += os.sep
        found += _listed_name(found, name, listings) if _has_other_spelling(found, name) else name
    return found if rest.strip(os.sep) else found + rest


def _has_other_spelling(folder: str, name: str) -> bool:
    """The folder ends with a separator."""
    forms = () if name.isascii() else (unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return any(other != name and os.path.lexists(folder + other) for other in {name.swapcase(), *forms})


def _listed_name(folder: str, name: str, listings: dict[str, dict[str, str]]) -> str:
    with suppress(OSError):
        os.lstat(folder + name)
        if folder not in listings:
            names = os.listdir(folder)
            listings[folder] = {_folded(each): each for each in names} | {each: each for each in names}
        return listings[folder].get(name) or listings[folder].get(_folded(name), name)
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
