import subprocess
import sys

WITHOUT_OFFICE = (
    "import sys; sys.modules.update(anydoc=None, office_oxide=None); from tfidf_store.cli import main; main()"
)


def without_office(*arguments):
    done = subprocess.run([sys.executable, "-c", WITHOUT_OFFICE, *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def rtf(words):
    return rf"{{\rtf1\ansi {words}}}"


def test_a_sync_names_the_extra_once_and_keeps_the_documents(cli, write):
    write("notes/old.rtf", rtf("walrus"))
    assert cli("add", "notes").lines == ["1 added"]
    write("notes/old.rtf", rtf("narwhal tusks"))
    write("notes/new.rtf", rtf("narwhal"))
    write("notes/plain.txt", "seal")

    code, out, err = without_office("sync")
    assert (code, out, err.count("the 'office' extra")) == (0, "1 added, 2 skipped\n", 1)
    assert without_office("sync") == (0, "1 unchanged, 2 skipped\n", "")
    assert cli("count", "walrus").lines == ["1"]

    assert cli("sync").lines == ["1 added, 1 updated, 1 unchanged"]
    assert cli("count", "narwhal").lines == ["2"]


def test_adding_such_a_file_by_name_fails(write):
    code, _, err = without_office("add", write("letter.rtf", rtf("walrus")))
    assert code == 1 and "letter.rtf" in err and "the 'office' extra" in err
