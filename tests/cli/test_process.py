"""What shows only in a process of its own, and the error handler."""

import os
import re
import subprocess
import sys

import pytest

from tfidf_store import Store, __version__
from tfidf_store.cli.app import SECTIONS, run
from tfidf_store.kernel import IS_COMPILED

COMMAND = [sys.executable, "-m", "tfidf_store"]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_loads_no_engine():
    assert imported_by("--help") & {"typer", "numpy", "sqlalchemy"} == {"typer"}


def test_add_and_search_load_only_what_they_need(write):
    heavy = {"numpy", "rich", "alembic", "chardet", "rapidfuzz", "scipy", "watchfiles"}
    assert imported_by("add", write("a.txt", "cats")) & heavy == set()
    modules = imported_by("search", "cats")
    assert "tfidf_store.search.snippets.highlighter" in modules
    ours = {
        f"tfidf_store.{name}"
        for name in ("readers", "ingest.sync.contents", "cli.commands.ingest", "cli.texts")
    }
    assert modules & (heavy | ours | {"sqlalchemy"}) == set()


def test_a_closed_pipe_is_quiet(pets):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_closed_stderr_keeps_notices_out_of_the_data(pets):
    command = ["sh", "-c", '"$@" <&- 2>&-', "sh", *COMMAND, "search", "unheard", "--json"]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"[]\n"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line(pets):
    with open("/dev/full", "w") as full:
        result = subprocess.run([*COMMAND, "list"], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"tfidf-store: No space left on device\n")


@pytest.mark.parametrize("command", ["", *(name for commands in SECTIONS.values() for name in commands)])
def test_help_shows_no_python_types(cli, command):
    shown = cli(*command.split(), "--help").out
    assert ("--db PATH" in shown) == (command != "match")  # It alone needs no store.
    assert not re.search(r"<\w|None|x>=", shown)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sea", "search"),
        ("search --vim", "--vimgrep"),
        ("search --ranking p", "pivoted"),
        ("search ni", "night"),
        ("search --where ye", "year"),
        ("remove --where by.", "by.n"),
        ("facets ta", "tags"),
        ("facets fo", "folder"),
        ("facets year ni", "night"),
        ("search --facet z", "zip"),
        ("search --order-by mo", "modified"),
    ],
)
def test_completion(cli, pets, monkeypatch, capsys, typed, offered):
    monkeypatch.setenv("_TFIDF_STORE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"tfidf-store {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        run([])
    assert capsys.readouterr().out.split() == [offered]


def test_version_help_and_wrong_usage(cli):
    kernel = "compiled" if IS_COMPILED else "plain Python"
    assert cli("--version").lines == [f"tfidf-store {__version__} ({kernel} kernel)"]
    assert "set-metadata" in cli().out
    assert "--per-source" in cli("search", "-h").out
    assert cli("serach").fails(2, "Did you mean 'search'?")
    assert cli("get").fails(2, "see tfidf-store get --help")
    assert cli("--db").fails(2, "requires an argument")


@pytest.mark.parametrize(
    ("command", "method", "note", "message"),
    [
        ("search a", "search", None, "interrupted."),
        ("reindex", "reindex", None, "interrupted. Any unfinished write was undone."),
        ("add .", "add_files", "Kept 5 files.", "interrupted. Kept 5 files."),
    ],
)
def test_ctrl_c_says_what_was_kept(cli, pets, monkeypatch, command, method, note, message):
    def interrupted(*arguments, **options):
        interrupt = KeyboardInterrupt()
        if note:
            interrupt.add_note(note)
        raise interrupt

    monkeypatch.setattr(Store, method, interrupted)
    assert cli(*command.split()) == (130, "", f"tfidf-store: {message}\n")
