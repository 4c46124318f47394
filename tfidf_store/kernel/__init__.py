"""The inner loops. They take buffers and numbers, never a connection.

The modules here are plain Python. The build joins them into one file, so that the C compiler can inline
across them, and compiles it with Cython as `_compiled`. So their top-level names share one namespace. Either
form gives the same answers. Import the kernel's names from this package, which picks the form.
"""

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfidf_store.kernel.plain import *  # noqa: F403

_NOT_COMPILED = (
    "tfidf-store's kernel is not compiled ({}), so it runs about 100 times slower. Install a C compiler and "
    "Python's headers, then reinstall tfidf-store with pip's --force-reinstall --no-cache-dir. "
    "Set TFIDF_STORE_PLAIN_KERNEL=1 to go on without this warning."
)


def _load() -> bool:
    if not os.environ.get("TFIDF_STORE_PLAIN_KERNEL"):
        try:
            _adopt("_compiled")
        except ImportError as error:
            warnings.warn(_NOT_COMPILED.format(error), stacklevel=1)
        else:
            return True
    _adopt("plain")
    return False


def _adopt(form: str) -> None:
    module = import_module(f"{__name__}.{form}")
    globals().update({name: value for name, value in vars(module).items() if name[0] != "_"})


IS_COMPILED = _load()
