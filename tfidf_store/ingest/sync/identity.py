"""What a file or folder keeps when it is renamed."""

import ctypes
import hashlib
import os
import struct
import sys

from tfidf_store.ingest.databases import is_open_database

# Python does not give Linux's birth times. See statx(2), whose structure is the same on every processor.
_statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
_STATX = struct.Struct("=I76xqI164x")
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800


def identity(path: str) -> str:
    """Return the inode with a time, since a new file often gets the inode of one just deleted.

    The time is that of its birth if the file system keeps one. The result is empty if there is no inode.
    """
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    time = _birth(path) or getattr(status, "st_birthtime", 0) or status.st_mtime_ns
    return f"{status.st_ino}:{time}" if status.st_ino else ""


def fingerprint(path: str) -> bytes | None:
    """Return a hash of a file's bytes, if it can be read."""
    if is_open_database(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            digest = hashlib.sha256()
            while block := file.read(1 << 16):
                digest.update(block)
    except OSError:
        return None
    return digest.digest()[:16]


def _birth(path: str) -> int:
    result = ctypes.create_string_buffer(_STATX.size)
    if not _statx or _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, result):
        return 0
    filled, seconds, nanoseconds = _STATX.unpack(result)
    return int(seconds * 10**9 + nanoseconds) if filled & _STATX_BTIME else 0
