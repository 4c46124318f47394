"""The `tfidf-store` command. Nothing here loads the engine until a command opens a store."""

import gc
import sys

from tfidf_store.cli.app import run

_ALLOCATIONS_PER_COLLECTION = 50_000


def main() -> None:
    # Imports make many objects and no garbage. Looking through them as they load, and again at exit,
    # would take a sixth of a search's whole process.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
