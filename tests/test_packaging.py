"""The wheel holds all that the package needs, and works away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_wheel

import tfidf_store

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        name = build_wheel(str(folder))
    with zipfile.ZipFile(folder / name) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_under(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_the_wheel_holds_the_package_alone_at_its_version(unpacked):
    expected = {"tfidf_store", f"tfidf_store-{tfidf_store.__version__}.dist-info"}
    assert set(os.listdir(unpacked)) == expected


def test_the_wheel_holds_the_data_files_and_the_migrations(unpacked):
    packed = files_under(unpacked / "tfidf_store")
    migrations = {f"_migrations/{name}" for name in files_under(ROOT / "migrations")}
    assert packed == files_under(ROOT / "tfidf_store") | migrations
    assert {"py.typed", "analysis/function_words/english.txt", "_migrations/env.py"} <= packed


def test_the_wheel_adds_and_searches(unpacked):
    program = """
import tfidf_store
with tfidf_store.Store(":memory:", analyzer=tfidf_store.Analyzer(language="english")) as store:
    store.add_many(["the rockets", "the salad"])
    print(tfidf_store.__file__, *[hit.text for hit in store.search("the rocket")], sep="\\n")
"""
    done = subprocess.run([sys.executable, "-B", "-c", program], cwd=unpacked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    module, *found = done.stdout.splitlines()
    assert Path(module).samefile(unpacked / "tfidf_store" / "__init__.py")
    assert found == ["the rockets"]
