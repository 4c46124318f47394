import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tfidf_store import Analyzer, Store, TfIdf
from tfidf_store.cli import stores


def test_reindex_changes_only_what_is_given(cli, write):
    stop, words = write("stop.txt", "\ufeffthe\r\n\r\nof\r\n"), write("words.txt", "new york\ncats\n")
    options = "--language", "english", "--ngrams", 2, "--no-fold-accents", "--title-weight", 3
    assert (
        cli("init", *options, "--stop-words", stop, "--vocabulary", words, "--ranking", "classic").code == 0
    )
    assert cli("reindex", "--title-weight", 2).code == 0
    with Store("tfidf-store.db") as store:
        assert store.analyzer == Analyzer("english", ["the", "of"], 2, ["new york", "cats"], False, 2)
        assert store.ranking == TfIdf("relative", "plain")
    assert cli("reindex", "--language", "none", "--vocabulary", "none", "--ranking", "bm25").code == 0
    stats = cli("stats", "--json").json
    assert Analyzer(**stats["analyzer"]) == Analyzer(None, ["the", "of"], 2, None, False, 2)
    assert stats["ranking"] == "bm25"


def test_init_leaves_an_existing_store_alone(cli, pets):
    assert cli("init") == (0, "", "tfidf-store.db is a store already\n")
    assert cli("init", "--language", "english").fails(1, "reindex")
    assert len(pets) == 3


def test_stats(cli, pets):
    assert cli("stats").lines[:2] == ["documents     3", "tokens        12 distinct, 15 in all"]


def test_check_finds_damage_and_reindex_repairs_it(cli, pets):
    assert cli("check") == (0, "", "no problems found\n")
    with closing(sqlite3.connect("tfidf-store.db")) as connection, connection:
        connection.execute("UPDATE tfidf_log SET length = length + 1")
    damaged = cli("check")
    assert damaged.fails(1, "run reindex") and damaged.out
    assert cli("reindex").code == 0
    assert cli("check", "--json").json == []


def test_backup_and_optimize(cli, pets):
    assert cli("backup", "copy.db").code == 0
    assert cli("backup", "copy.db").fails(1, "already exists")
    assert cli("optimize", "--db", "copy.db").code == 0
    assert cli("search", "cats", "-l", "--db", "copy.db").lines == ["b", "a"]


def test_db_goes_anywhere_and_beats_the_environment(cli, monkeypatch):
    with Store("two.db") as store:
        store.add_many(["one", "two"])
    monkeypatch.setenv("TFIDF_STORE_DB", "other.db")
    assert cli("count").fails(1, "other.db")
    for arguments in (
        "--db two.db count",
        "--db=two.db count",
        "count --db two.db",
        "--db x count --db two.db",
    ):
        assert cli(*arguments.split()).lines == ["2"]


@pytest.mark.parametrize(
    "command",
    [
        *("search a", "get a", "list", "export", "stats", "check", "backup b.db", "duplicates"),
        *("remove a", "set-metadata a k=1", "optimize", "reindex"),
        *("init --language klingon", "init --ranking best", "init --stop-words missing.txt"),
        *("add missing.txt", "sync missing", "import missing.csv"),
    ],
)
def test_no_store_is_left_by(cli, command):
    assert cli(*command.split()).fails(1, "")
    assert os.listdir() == []


def test_a_file_that_is_no_store_is_kept(cli, write):
    write("notes.txt", "my only copy " * 20)
    assert cli("add", "-", "--id", "a", "--db", "notes.txt", stdin=b"text").fails(1, "not a")
    assert os.path.getsize("notes.txt") == 260


def test_an_old_store_is_upgraded_with_progress(cli, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "0001.db", "tfidf-store.db")
    steps = []

    @contextmanager
    def recording(label, unit):
        yield lambda done, total: steps.append((label, done))

    monkeypatch.setattr(stores, "progress_bar", recording)
    count = cli("count").json
    assert steps[-1] == ("Upgrading", count)


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_backup_and_dry_runs_leave_an_old_store_as_it_is(cli, revision):
    fixture = Path(__file__).parents[1] / "fixtures" / f"{revision}.db"
    shutil.copy(fixture, "tfidf-store.db")
    os.mkdir("notes")
    assert cli("backup", "copy.db").code == 0
    for command in (
        ["remove", "launch"],
        ["sync"],
        ["sync", "notes"],
        ["sync", "notes", "--collection", "new"],
    ):
        result = cli(*command, "--dry-run")
        assert result.code == 1 and "a dry run upgrades nothing" in result.err
    assert Path("tfidf-store.db").read_bytes() == fixture.read_bytes()
    assert f"from format {revision}" in cli("count", "--db", "copy.db").err


def test_fields_chars_and_a_language_of_stop_words(cli, pets):
    assert cli("reindex", "--field", "zip=2", "--field", "tags", "--stop-words", "english").code == 0
    assert pets.analyzer == Analyzer(fields={"zip": 2, "tags": 1}, stop_words="english")
    assert cli("search", "zip:007", "-l").lines == ["b"]
    assert cli("reindex", "--field", "none", "--stop-words", "none", "--chars", 3).code == 0
    assert pets.analyzer == Analyzer(chars=3)
    assert cli("reindex", "--field", "zip=heavy").fails(2, "'heavy'")


def test_collections(cli, pets):
    assert cli("--collection", "birds", "add", "-", "--id", "a", stdin=b"owls hoot").code == 0
    assert cli("add", "missing.txt", "--collection", "typo").code == 1
    assert cli("collections").lines == ["birds\t1"]
    assert cli("search", "owls", "cats", "--collection", "birds", "-l").lines == ["a"]
    assert cli("count", "--collection", "typo").fails(1, "no collection 'typo'")
    assert cli("drop-collection", "typo").fails(1, "no collection 'typo'")
    assert cli("drop-collection", "birds").lines == ["1 document removed"]
    assert (cli("collections", "--json").json, len(pets)) == ({}, 3)


def test_clear_asks_a_person_first(cli, pets):
    assert cli("clear", stdin=b"\n", is_typed=True).code == 1
    assert len(pets) == 3
    assert cli("clear", stdin=b"y\n", is_typed=True).lines == ["3 documents removed"]


def test_merging_metadata(cli, pets):
    assert cli("set-metadata", "b", "year=2025", "--merge").code == 0
    assert pets.get("b").metadata == {"year": 2025, "zip": "007"}
    assert cli("set-metadata", "b", "--unset", "zip").code == 0
    assert pets.get("b").metadata == {"year": 2025}
    assert cli("set-metadata", "b").fails(2, "KEY=VALUE")


def test_a_newer_store_is_refused(cli, pets):
    with closing(sqlite3.connect("tfidf-store.db")) as connection, connection:
        connection.execute("UPDATE tfidf_alembic_version SET version_num = '9999'")
    assert cli("count").fails(1, "newer release")


def test_a_failed_reindex_does_not_advise_itself(cli, pets):
    pets.close()
    os.truncate("tfidf-store.db", os.path.getsize("tfidf-store.db") // 2)
    assert cli("reindex").fails(1, "beyond repair")
