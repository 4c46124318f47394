"""The `tfidf-store` command. Nothing here loads the engine until a command opens a store."""

import sys

from tfidf_store.cli.app import run


def main() -> None:
    sys.exit(run(sys.argv[1:]))
