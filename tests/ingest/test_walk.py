import os
import random
import shutil
import subprocess

import pytest

from tfidf_store.errors import UnreadableFileError
from tfidf_store.ingest.sync.walk import Walk


def make(folder, *names, **gitignores):
    """Create empty files, and a .gitignore in each folder given as a keyword (`top` is the folder itself)."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    for name, rules in gitignores.items():
        (folder / ("" if name == "top" else name) / ".gitignore").write_bytes(rules.encode())


def found(folder, **options):
    return [os.path.relpath(path, folder).replace(os.sep, "/") for path, _ in Walk(folder, **options)]


def test_files_come_in_a_stable_order_with_their_status(tmp_path):
    make(tmp_path, "z", "b/y", "b/c/x", "a/w", "m", ".env", ".git/config", "b/.secret")
    assert found(tmp_path) == ["m", "z", "a/w", "b/y", "b/c/x"]
    assert all(status == os.stat(path) for path, status in Walk(tmp_path))


def test_hidden_things_are_walked_when_named(tmp_path):
    make(tmp_path, ".env", ".notes/a.md", ".notes/.env", "b.md")
    assert found(tmp_path / ".notes") == ["a.md"]
    assert found(tmp_path, include=["*"]) == ["b.md"]
    assert found(tmp_path, include=[".notes/*.md"]) == [".notes/a.md"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": ["*.md"]}, ["a.md", "docs/c.md", "docs/old/d.md"]),
        ({"include": ["docs", "*.txt"], "exclude": ["old/"]}, ["b.txt", "docs/c.md"]),
        ({"include": ["./docs/*.md"]}, ["docs/c.md"]),
        ({"include": ["docs/**"]}, ["docs/c.md", "docs/old/d.md"]),
        ({"exclude": ["*.md", "!c.md"]}, ["b.txt", "docs/c.md"]),
    ],
)
def test_include_and_exclude(tmp_path, options, expected):
    make(tmp_path, "a.md", "b.txt", "docs/c.md", "docs/old/d.md")
    assert found(tmp_path, **options) == expected


def test_the_nearest_gitignore_wins(tmp_path):
    make(tmp_path, "a.log", "b", "sub/a.log", "sub/b", "sub/c", "out/d")
    make(tmp_path, top="\ufeff*.log\r\n# b\r\nout/\r\n[z-a]\r\nbad\\\r\n", sub="!a.log\n/b\n")
    assert found(tmp_path) == ["b", "sub/a.log", "sub/c"]


def test_rules_from_above_hold_only_inside_their_repository(tmp_path):
    make(tmp_path, "repo/docs/a.log", "repo/docs/b", "repo/docs/c", "repo/out/d.log")
    make(tmp_path, top="c", repo="*.log\n/docs/b\nout")
    assert found(tmp_path / "repo/docs") == ["a.log", "b", "c"]
    (tmp_path / "repo/.git").mkdir()
    assert found(tmp_path / "repo/docs") == ["c"]
    assert found(tmp_path / "repo/out") == ["d.log"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
def test_random_rules_ignore_what_git_ignores(tmp_path):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    make(tmp_path, *(folder + name for folder in folders for name in ("x.c", "y.o", "ab")))
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, env=environment, check=True)
    choose = random.Random(5).choice
    parts = ["a", "b", "a", "*", "**", "*.c", "y.[co]", "a*", "?", "ab"]

    def rule():
        path = "/".join(choose(parts) for _ in range(choose([1, 1, 2, 3])))
        return choose(["", "", "!"]) + choose(["", "", "/"]) + path + choose(["", "", "/"]) + "\n"

    for _ in range(150):
        rules = {"top": rule() + rule() + rule(), "a": rule() + rule()}
        make(tmp_path, **rules)
        command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        listed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()
        assert sorted(found(tmp_path)) == [path for path in listed if ".gitignore" not in path], rules


def test_the_stores_own_files_are_left_alone_under_any_name(tmp_path):
    make(tmp_path, "a")
    (tmp_path / "store.db").write_text("a")
    os.link(tmp_path / "store.db", tmp_path / "copy.txt")
    os.link(tmp_path / "store.db", tmp_path / ".gitignore")
    status = os.stat(tmp_path / "store.db")
    assert found(tmp_path, never_open={(status.st_dev, status.st_ino)}) == ["a"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pipes among its files")
def test_links_and_pipes_are_reported_and_not_entered(tmp_path):
    make(tmp_path, "in/a", "out/secret")
    links = {"up": "..", "self": "self", "file": "../out/secret", "device": os.devnull, "twin": "a"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    os.mkfifo(tmp_path / "in/pipe")
    os.mkfifo(tmp_path / "in/.gitignore")
    walk = Walk(tmp_path / "in")
    assert [os.path.basename(path) for path, _ in walk] == ["a"]
    assert set(map(os.path.basename, walk.skipped)) == {*links, "pipe"}

    (tmp_path / "named").symlink_to("out")
    assert found(tmp_path / "named") == ["secret"]


def test_an_unreadable_subfolder_is_reported(tmp_path, monkeypatch):
    make(tmp_path, "locked/a", "open/b")
    scandir = os.scandir

    def refusing(path):  # Permissions would not stop a test that runs as root.
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    walk = Walk(tmp_path)
    assert [path for path, _ in walk] == [str(tmp_path / "open/b")]
    assert list(walk.unreadable) == [str(tmp_path / "locked")]
    assert "Permission denied" in walk.unreadable[str(tmp_path / "locked")]


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(UnreadableFileError, match=r"missing: .*(No such file|not found|cannot find)"):
        found(tmp_path / "missing")


def test_a_repositorys_own_exclusions_apply_and_stop_at_an_inner_repository(tmp_path, write):
    write(".git/info/exclude", "*.log\n*.tmp")
    write(".gitignore", "*.bak\n!kept.tmp")
    write("sub/inner/.git/info/exclude", "*.md")
    for name in (
        "a.log",
        "kept.tmp",
        "sub/b.log",
        "sub/b.md",
        "sub/inner/c.log",
        "sub/inner/c.bak",
        "sub/inner/c.md",
    ):
        write(name, "x")
    assert found(tmp_path) == ["kept.tmp", "sub/b.md", "sub/inner/c.bak", "sub/inner/c.log"]
    assert found(tmp_path / "sub") == ["b.md", "inner/c.bak", "inner/c.log"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
def test_a_worktree_and_a_submodule_follow_their_repositorys_exclusions(tmp_path, write):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    git("init", "-q", "main")
    git("-C", "main", "commit", "-q", "--allow-empty", "-m", "Begin")
    git("-C", "main", "worktree", "add", "-q", "../worktree")
    git("init", "-q", "--separate-git-dir", "apart", "module")
    write("main/.git/info/exclude", "*.log")
    write("apart/info/exclude", "[[:digit:]]*")
    for folder, kept in (("worktree", "1.md"), ("module", "a.log")):
        make(tmp_path / folder, "a.log", "1.md")
        assert found(tmp_path / folder) == git("-C", folder, "ls-files", "-o", "--exclude-standard") == [kept]
