import shutil
import subprocess
import sys
from pathlib import Path

from tfidf_store.tables import schema
from tfidf_store.tables.compiled import catalog

ROOT = Path(__file__).parents[2]


def check(root):
    command = [sys.executable, root / "scripts" / "compile-statements", "--check"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_compiled_statements_are_up_to_date():
    run = check(ROOT)
    assert run.returncode == 0, run.stderr


def test_another_statement_is_noticed_but_not_another_spelling(tmp_path):
    for name in ("scripts", "tfidf_store"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name, old, new in [
        ("log.py", "max(", "min("),
        ("tokens.py", "anon_1", "anon_7"),
        ("tokens.py", "LEFT OUTER JOIN", "left  join"),
    ]:
        file = tmp_path / "tfidf_store" / "tables" / "compiled" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
    assert check(tmp_path).stderr.startswith("Out of date: log.py;")


def test_the_definitions_of_views_are_written_out_to_the_byte():
    assert tuple(catalog.VIEWS.values()) == schema.VIEWS
