"""How much memory and disk a store takes during a trial."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from .model import require

_MAX_WAL_BYTES = 32 << 20


def peak_memory() -> int:
    """Return the most bytes that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def wal_bytes(store_path: Path) -> int:
    with suppress(FileNotFoundError):
        return os.stat(f"{store_path}-wal").st_size
    return 0


def require_small_wal(size: int) -> None:
    require(size <= _MAX_WAL_BYTES, f"the WAL grew to {size:,} bytes")
