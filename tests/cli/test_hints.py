"""What the command says when something was typed amiss, in its own terms and not in Python's."""

import pytest

from tfidf_store import StoreError


def test_a_word_that_is_a_folder_gets_a_hint(cli, write):
    cli("add", write("my src/a.txt", "retry"), write("b.txt", "retry"))
    found = cli("search", "retry", "my src/", "-l")
    assert len(found.lines) == 2
    assert found.err == "my src/ is taken as a word; to search in that folder, use --in 'my src/'\n"
    assert cli("search", "retry", "my src", "--in", "my src").err == ""
    assert cli("search", "retry", "b.txt").err == ""


@pytest.mark.parametrize(
    ("table", "in_python", "in_a_shell"),
    [
        ("a,b\n1,2\n", "with `text=`", "with --text"),
        ("id,text\n1,a\n1,b\n", "`id=`, or use `replace=True` to", "--id, or use --replace to"),
        ("text,day\na,01/02/2024\n", "give `dates='dmy'` to", "give --dates dmy to"),
    ],
)
def test_an_error_names_an_argument_in_python_and_a_flag_in_a_shell(
    cli, store, write, table, in_python, in_a_shell
):
    with pytest.raises(StoreError, match=in_python):
        store.import_records(write("a.csv", table))
    assert cli("import", "a.csv").fails(1, in_a_shell)
    assert in_a_shell in cli("import", "a.csv", "--json").out


def test_the_reason_for_a_failed_file_names_a_flag(cli, write):
    write("notes/a.txt", b"caf\xe9")
    cli("init")
    assert "with --encoding, such" in cli("add", "notes", "--encoding", "utf-8").err
    assert "with --encoding, such" in cli("sync", "--json").json["failed"]["notes/a.txt"]


def test_a_number_out_of_bounds_names_its_flag(cli, pets):
    assert cli("search", "cats", "--min-score", "nan").fails(1, ": --min-score must be a number")
    assert cli("reindex", "--title-weight", "-1").fails(1, ": --title-weight must be")


@pytest.mark.parametrize("command", ["add notes", "sync notes", "import notes/a.csv", "add - --id a"])
def test_the_command_that_creates_a_store_can_set_its_language(cli, write, command):
    write("notes/a.csv", "text\nchevaux")
    assert cli(*command.split(), "--language", "klingon").fails(1, "unknown language")
    assert cli("stats").fails(1, "there is no store")
    assert cli(*command.split(), "--language", "french", stdin=b"chevaux").code == 0
    assert cli("count", "cheval").json == 1


def test_a_store_that_exists_must_have_the_language_already(cli, write):
    cli("init", "--language", "french", "--title-weight", "2")
    refusal = cli("add", write("a.txt", "chevaux"), "--language", "german")
    assert refusal.fails(
        1, "language is french; leave --language out, or change it first with: reindex --language german"
    )
    assert cli("add", "a.txt", "--language", "french").lines == ["1 added"]
    assert cli("add", "a.txt", "--language", "german", "--collection", "de").lines == ["1 added"]
