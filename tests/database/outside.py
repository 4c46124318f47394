"""A store's files as other programs see them."""

import sqlite3
import subprocess
from contextlib import closing


def query(path, statement):
    """Run one statement on a plain connection of its own."""
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as connection:
        return connection.execute(statement).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def files_holding(word, folder):
    # Another process reads them, as closing a file would drop this one's locks.
    return subprocess.run(["grep", "-rlai", word, folder], capture_output=True).stdout.split()


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())
