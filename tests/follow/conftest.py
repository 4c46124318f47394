import sqlite3
from contextlib import closing

import pytest

from tfidf_store import Store

SCHEMA = """
CREATE TABLE issues (id INTEGER PRIMARY KEY, title TEXT, body TEXT, project INTEGER, slug TEXT UNIQUE, views);
CREATE TABLE comments (id INTEGER PRIMARY KEY, issue_id INTEGER, body TEXT);
INSERT INTO issues VALUES (1, 'Jam', 'the printer jams', 1, 'jam', 0),
    (2, 'Login', 'cannot log in', 2, 'login', 0), (3, 'Toner', 'the printer wants toner', 2, 'toner', 0);
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "app.db"


@pytest.fixture(params=["wal", "delete"])
def app(path, request):
    with closing(sqlite3.connect(path, isolation_level=None, timeout=60)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = {request.param}; {SCHEMA}")
        yield connection


@pytest.fixture
def store(app, path):
    with Store(path, install=True) as store:
        store.follow("issues", title="title", text="body", metadata=["project"])
        yield store


@pytest.fixture
def reader(store, path):
    with Store(path, readonly=True) as reader:
        yield reader
