import os
import shutil
import subprocess

import pytest

from tfidf_store.ingest.sync.gitignore import Patterns

CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit unknown"
PATTERNS = [
    *(f"x[[:{name}:]]" for name in CLASSES.split()),
    *(
        "x[![:digit:]]",
        "x[_[:upper:][:digit:]]",
        "x[:digit:]",
        "x[][:digit:]]",
        r"x\[[:digit:]]",
        "*[[:digit:]]",
    ),
]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
@pytest.mark.parametrize("pattern", PATTERNS)
def test_named_classes_match_what_they_do_in_git(tmp_path, pattern):
    names = [f"x{chr(code)}" for code in range(1, 128) if chr(code) not in "/\\"] + ["x[d]"]
    git = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}}
    subprocess.run(["git", "init", "-q"], check=True, **git)
    (tmp_path / ".gitignore").write_text(pattern)
    command = ["git", "-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin"]
    ignored = subprocess.run(command, input="\0".join(names).encode(), capture_output=True, **git).stdout
    patterns = Patterns([pattern])
    assert [name for name in names if patterns.verdict(name, name, False)] == ignored.decode().split("\0")[
        :-1
    ]
