"""Working from anywhere in a tree of files, and handing hits to other programs."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

CODE = "class Oven:\n\tdef preheat(self):\n\t\treturn 'é' + warm\n\n\nend = 1\n"


@pytest.fixture
def tree(cli, write):
    write("README.md", "The top bread.\n")
    write("notes/README.md", "# Notes\n\nInner bread.\n")
    write("notes/deep/page.html", "<html>\n<body>\n\n\n<p>one</p><p>two</p><p>rye bread</p>")
    write("src/oven.py", CODE)
    assert cli("add", ".").lines == ["4 added"]


def test_the_store_is_found_above_and_paths_open_from_here(cli, tree, monkeypatch):
    monkeypatch.chdir("notes")
    paths = {"../README.md", "README.md", "deep/page.html"}
    assert set(cli("search", "bread", "-l").lines) == set(cli("search", "bread", "--files").lines) == paths
    assert {line.split("\t")[0] for line in cli("postings", "bread").lines} == paths
    assert all(os.path.isfile(path) for path in cli("list").lines)
    hit = cli("search", "inner", "--json").json[0]
    assert (hit["id"], hit["path"], hit["line"]) == ("notes/README.md", "README.md", 3)


def test_a_printed_path_means_the_same_document_when_typed(cli, tree, monkeypatch):
    monkeypatch.chdir("notes")
    for db, printed in (([], "README.md"), (["--db", "../tfidf-store.db"], "./README.md")):
        assert cli("search", "inner", "-l", *db).lines == [printed]
        assert "Inner" in cli("get", printed, *db).out
        assert cli("remove", printed, "--dry-run", "--json", *db).json["ids"] == ["notes/README.md"]
    assert "top" in cli("get", "README.md", "--db", "../tfidf-store.db").out


def test_add_joins_the_store_above_and_init_makes_one_here(cli, tree, write, monkeypatch):
    monkeypatch.chdir("notes")
    assert cli("add", write("new.txt", "words")).code == 0
    assert (cli("count").json, os.path.exists("tfidf-store.db")) == (5, False)
    assert cli("init").code == 0
    assert cli("count").json == 0


@pytest.mark.skipif(os.name != "posix", reason="needs owners")
def test_another_users_store_is_used_only_when_named(cli, tree, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.stat(".").st_uid + 1)
    assert cli("add", "README.md").fails(1, "another user")
    monkeypatch.chdir("notes")
    assert cli("count").fails(1, "no store here or above")
    assert cli("count", "--db", "../tfidf-store.db").json == 4


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ("--in notes", "notes/README.md notes/deep/page.html"),
        ("--in src --in notes/deep/", "src/oven.py notes/deep/page.html"),
        ("--type markdown", "README.md notes/README.md"),
        ("-t py,htm", "src/oven.py notes/deep/page.html"),
        ("--in notes -t md", "notes/README.md"),
        ("--since 7d", "src/oven.py"),
        ("--since 2w", "src/oven.py README.md"),
        ("--since 2001-06-01", "src/oven.py README.md notes/README.md"),
    ],
)
def test_choosing_files(cli, tree, options, found):
    now = time.time()
    times = {"README.md": now - 10 * 86400, "notes/README.md": 1e9, "notes/deep/page.html": 9e8}
    for path, moment in times.items():
        os.utime(path, (moment, moment))
    cli("sync")
    assert cli("search", "-l", "--order-by", "-modified", *options.split()).lines == found.split()


def test_a_metadata_key_named_modified_wins_over_the_files_time(cli, tree):
    for path, moment, value in (("README.md", 1e9, 2), ("src/oven.py", 1.1e9, 1)):
        os.utime(path, (moment, moment))
        cli("set-metadata", path, f"modified={value}", "pair=1")
    cli("sync")
    ordered = ("search", "-l", "--where", "pair=1", "--order-by")
    assert cli(*ordered, "modified").lines == ["src/oven.py", "README.md"]
    assert cli(*ordered, "$modified").lines == ["README.md", "src/oven.py"]


def test_vimgrep_gives_the_files_own_line_and_byte(cli, tree):
    assert cli("search", "warm", "--vimgrep").lines == ["src/oven.py:3:17:        return 'é' + warm"]
    assert Path("src/oven.py").read_bytes().splitlines()[2][16:] == b"warm"


def test_the_column_holds_in_a_chunk_that_begins_inside_a_line(cli, write):
    cli("add", write("a.txt", "Top.\nÉins two. Three four. Five zebra.\n"), "--chunk", 2)
    path, line, column, _ = cli("search", "zebra", "--vimgrep").out.split(":")
    assert Path(path).read_bytes().splitlines()[int(line) - 1][int(column) - 1 :] == b"zebra."


def test_the_column_holds_in_front_matter(cli, write):
    cli("add", write("a.md", "---\ntags: [yak, zebra]\n---\nText.\n"))
    assert cli("search", "zebra", "--vimgrep").out.startswith("a.md:2:13:")


def test_an_upgraded_stores_chunks_of_a_page_have_no_line_either(cli, tree, monkeypatch):
    monkeypatch.setattr("tfidf_store.tables.checksums.is_sound", lambda row: True)  # The row is edited below.
    cli("add", "notes", "--chunk", 2)
    with closing(sqlite3.connect("tfidf-store.db")) as connection, connection:
        connection.execute("UPDATE tfidf_documents SET line = 7 WHERE source LIKE '%.html'")
    assert cli("search", "rye", "--vimgrep").out.startswith("notes/deep/page.html:0:0:")


@pytest.mark.parametrize("chunk", [[], ["--chunk", 2]])
def test_extracted_text_has_no_line_number(cli, tree, chunk):
    cli("add", "notes", *chunk)
    assert cli("search", "rye").lines[0].split()[0] == "notes/deep/page.html"
    assert cli("search", "rye", "--vimgrep").out.startswith("notes/deep/page.html:0:0:")
    assert cli("search", "rye", "--json").json[0]["line"] is None


def test_a_record_has_the_line_that_it_stands_on(cli, write):
    cli("import", write("r.jsonl", '{"id": "a", "text": "x"}\n{"id": "b", "text": "\\n\\n\\nzebra"}\n'))
    assert cli("search", "zebra", "--vimgrep").lines == ["r.jsonl:2:1:[id b] zebra"]


def test_code_keeps_its_line_breaks(cli, tree, write):
    assert cli("search", "preheat").lines[1:] == ["  def preheat(self):", "      return 'é' + warm"]
    cli("add", write("how.md", "Run\nthis:\n\n```\nmake toast\nmake tea\n```\n"))
    assert cli("search", "toast").lines[1:] == ["  make toast", "  make tea"]
    assert len(cli("search", "run").lines) == 2
    assert cli("search", "preheat", "end").lines[-1] == "  end = 1"


def test_json_marks_the_snippet(cli, write):
    cli("add", write("a.txt", "filler " * 100 + "the  Zebra\nand the yak"))
    [hit] = cli("search", "zebra", "yak", "--json").json
    assert [hit["snippet"][start:end] for start, end in hit["snippet_highlights"]] == ["Zebra", "yak"]


@pytest.mark.skipif(os.name != "posix", reason="needs a line break in a name")
def test_null_ends_each_file_once(cli, write):
    cli("add", write("odd\nname.txt", "Owl one. Owl two."), "--chunk", 2)
    assert cli("search", "owl", "-0").out == "odd\nname.txt\0"
    assert cli("search", "owl", "-l0").out == cli("list", "-0").out == "odd\nname.txt#1\0odd\nname.txt#2\0"
    assert cli("search", "two", "--vimgrep", "-0").out.startswith("odd\nname.txt\x001:14:")


def test_a_hit_says_that_its_file_has_changed(cli, tree):
    assert "[file" not in cli("search", "bread").out
    os.utime("README.md", (1, 1))
    os.remove("notes/README.md")
    assert cli("search", "top").lines[0].endswith("[file has changed]")
    assert cli("search", "inner", "--vimgrep").out.endswith("[file is gone]\n")
    assert cli("search", "top", "--json").json[0]["file_change"] == "changed"
    cli("sync")
    assert "[file" not in cli("search", "bread").out
