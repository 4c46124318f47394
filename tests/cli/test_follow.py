import os
import sqlite3
from contextlib import closing

import pytest

from tfidf_store import web

FOLLOW = "follow", "issues", "--text", "body"


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setenv("TFIDF_STORE_DB", "app.db")
    with closing(sqlite3.connect("app.db", isolation_level=None)) as connection:
        connection.executescript("""
            CREATE TABLE issues (id INTEGER PRIMARY KEY, body, team); CREATE TABLE comments (issue_id, body);
            INSERT INTO issues VALUES (1, 'printer jams', 'red');
        """)
        yield connection


def test_a_search_sees_what_another_client_wrote(cli, app):
    assert cli(*FOLLOW, "--metadata", "team").lines == ["1 added"]
    app.execute("INSERT INTO issues VALUES (2, 'printer fire', 'blue')")
    assert [hit["id"] for hit in cli("search", "printer", "--where", "team=blue", "--json").json] == ["2"]
    assert cli("unfollow").lines == ["2 documents removed"]


def test_a_server_applies_the_changes_of_every_collection(cli, app, monkeypatch):
    cli(*FOLLOW, "--collection", "issues")
    app.execute("INSERT INTO issues VALUES (2, 'printer fire', 'blue')")
    found = []
    monkeypatch.setattr(
        web, "serve", lambda store, **_: found.extend(store.collection("issues").scores("fire"))
    )
    assert (cli("serve").code, found) == (0, ["2"])


def test_sync_names_a_row_that_cannot_be_indexed(cli, app):
    select = "SELECT id, (SELECT max(body) FROM comments WHERE issue_id = id) AS body FROM issues"
    assert cli(*FOLLOW, "--select", select, "--also", "comments=issue_id").code == 0
    app.execute("INSERT INTO comments VALUES (1, x'ff')")
    assert cli("sync").fails(1, "1: the column 'body' is not UTF-8")


def test_a_failure_leaves_nothing_in_the_apps_file(cli, app):
    assert "no column 'text'" in cli("follow", "issues", "--collection", "mine").err
    assert app.execute("SELECT name FROM sqlite_master").fetchall() == [("issues",), ("comments",)]
    assert "no database at" in cli(*FOLLOW, "--db", "typo.db").err
    assert not os.path.exists("typo.db")


def test_a_command_never_writes_to_a_replica(cli, app):
    cli(*FOLLOW)
    app.execute("UPDATE issues SET body = 'fire'")
    open("app.db-txid", "w").close()
    figures = cli("stats", "--json").json
    assert (figures["documents"], figures["pending"]) == (0, 1)
