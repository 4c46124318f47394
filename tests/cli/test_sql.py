"""The sql command."""

import os
from pathlib import Path

import pytest

from tests.database.outside import query
from tfidf_store import Store


@pytest.fixture(autouse=True)
def notes(empty_folder):
    with Store("tfidf-store.db") as store:
        store.add("rocket launch", id="launch", title="=1+1\x1b[2J")
        store.collection("wiki").add("rocket rocket", id="page")


def test_the_functions_are_for_the_chosen_collection(cli):
    statement = "SELECT key, value FROM json_each(tfidf_postings('rocket'))"
    assert cli("sql", statement).lines == ["launch\t1"]
    assert cli("sql", statement, "--collection", "wiki", "--json").json == [{"key": "page", "value": 2}]


def test_values_stay_text(cli):
    statement = (
        "SELECT title, NULL AS none, x'00ff' AS blob, -9e999 AS low FROM tfidf_documents WHERE id = 'launch'"
    )
    assert cli("sql", statement).lines == ["'=1+1\\x1b[2J\t\t00ff\t'-inf"]
    assert cli("sql", statement, columns=80).lines == [
        "title        none  blob  low",
        "=1+1\\x1b[2J        00ff  -inf",
    ]
    assert cli("sql", statement, "--json").json == [
        {"title": "=1+1\x1b[2J", "none": None, "blob": "00ff", "low": "-inf"}
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM tfidf_documents",
        "DROP VIEW tfidf_idf",
        "PRAGMA user_version = 7",
        "PRAGMA journal_mode = DELETE",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "COMMIT; DELETE FROM tfidf_documents",
    ],
)
def test_it_only_reads(cli, statement):
    before = Path("tfidf-store.db").read_bytes()
    assert cli("sql", statement).fails(1, "cannot run the statement")
    assert (os.listdir(), Path("tfidf-store.db").read_bytes()) == (["tfidf-store.db"], before)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("SELECT * FROM nowhere", "no such table: nowhere"),
        ("""SELECT tfidf_search('rocket', '{"limt": 1}')""", "unknown option 'limt'"),
        ("SELECT tfidf_search('rocket', '[1]')", "options are a JSON object"),
        ("SELECT 1 AS a, 2 AS a", "two columns are called 'a'"),
        ("SELECT '\udcff'", "cannot run the statement"),
    ],
)
def test_an_error_names_its_cause(cli, statement, cause):
    assert cli("sql", statement, "--json").fails(1, cause)


def test_a_followed_tables_changes_are_applied_first(cli):
    query("app.db", "CREATE TABLE t (id INTEGER PRIMARY KEY, text)")
    with Store("app.db", install=True) as store:
        store.follow("t")
    query("app.db", "INSERT INTO t VALUES (7, 'rocket')")
    assert cli("sql", "SELECT key FROM json_each(tfidf_search('rocket'))", "--db", "app.db").lines == ["7"]
