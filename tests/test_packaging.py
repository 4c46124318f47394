"""The wheel holds all that the package needs, and works away from the checkout, compiled or not."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

import tfidf_store

ROOT = Path(__file__).parents[1]
BINARY = f"kernel/_compiled{sysconfig.get_config_var('EXT_SUFFIX')}"
SAYS_IF_COMPILED = "from tfidf_store import kernel; print(kernel.IS_COMPILED)"
NO_COMPILER = {"CC": "no-such-compiler"}

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="these tests choose the compiler through $CC")


def python(folder, *arguments, check=True, **variables):
    inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "TFIDF_STORE_PLAIN_KERNEL")}
    variables = {**inherited, "CFLAGS": "-O0", **variables}
    command = [sys.executable, "-B", *arguments]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr
    return done


def backend(source, call, **variables):
    """Call the build backend as pip does, with ziglang out of reach."""
    program = f"import sys; sys.modules['ziglang'] = None; from hatchling.build import *; print({call})"
    return python(source, "-c", program, **variables).stdout.splitlines()[-1]


def unpacked_wheel(source, **variables):
    name = backend(source, "build_wheel('dist')", **variables)
    with zipfile.ZipFile(source / "dist" / name) as wheel:
        wheel.extractall(source / "dist" / "site")
    return source / "dist" / "site"


def files_under(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def tags(site):
    return next(site.glob("*.dist-info/WHEEL")).read_text()


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    with tarfile.open(folder / backend(ROOT, f"build_sdist({str(folder)!r})")) as archive:
        archive.extractall(folder, filter="data")
    return folder / f"tfidf_store-{tfidf_store.__version__}"


@pytest.fixture(scope="module")
def site(sdist, tmp_path_factory):
    return unpacked_wheel(shutil.copytree(sdist, tmp_path_factory.mktemp("wheel") / "source"))


@pytest.fixture
def small(sdist, tmp_path):
    """A checkout whose kernel is one constant, which compiles quickly, and has a stale binary."""
    source = shutil.copytree(sdist, tmp_path / "source")
    (source / "tfidf_store/__init__.py").write_text("")
    (source / "tfidf_store/kernel/plain.py").write_text("ANSWER = 1\n__all__ = ['ANSWER']\n")
    (source / "tfidf_store" / BINARY).write_text("stale")
    return source


def test_the_sdist_holds_no_binary(sdist):
    assert not [name for name in files_under(sdist) if "kernel/_compiled" in name]


def test_the_wheel_holds_the_package_alone_at_its_version(site):
    assert set(os.listdir(site)) == {"tfidf_store", f"tfidf_store-{tfidf_store.__version__}.dist-info"}
    assert f"Tag: cp3{sys.version_info.minor}-" in tags(site)


def test_the_wheel_holds_the_data_files_the_migrations_and_the_kernel(site):
    packed = files_under(site / "tfidf_store")
    migrations = {f"_migrations/{name}" for name in files_under(ROOT / "migrations")}
    sources = {name for name in files_under(ROOT / "tfidf_store") if "_compiled" not in name}
    assert packed == sources | migrations | {BINARY}
    assert {"py.typed", "analysis/function_words/english.txt", "_migrations/env.py"} <= packed


def test_the_wheel_adds_and_searches_in_silence(site):
    program = """
import tfidf_store, tfidf_store.kernel
assert tfidf_store.kernel.IS_COMPILED
with tfidf_store.Store(":memory:", analyzer=tfidf_store.Analyzer(language="english")) as store:
    store.add_many(["the rockets", "the salad"])
    print(tfidf_store.__file__, *[hit.text for hit in store.search("the rocket")], sep="\\n")
"""
    done = python(site, "-c", program)
    module, *found = done.stdout.splitlines()
    assert Path(module).samefile(site / "tfidf_store" / "__init__.py")
    assert (found, done.stderr) == (["the rockets"], "")


def test_the_plain_kernel_can_be_asked_for_in_silence(site):
    done = python(site, "-c", SAYS_IF_COMPILED, TFIDF_STORE_PLAIN_KERNEL="1")
    assert (done.stdout, done.stderr) == ("False\n", "")


def test_ziglang_is_asked_for_only_without_a_compiler(small):
    assert backend(small, "get_requires_for_build_wheel()") == "[]"
    assert "ziglang" in backend(small, "get_requires_for_build_wheel()", **NO_COMPILER)


def test_if_nothing_can_compile_the_wheel_is_plain_and_warns_once(small):
    site = unpacked_wheel(small, **NO_COMPILER)
    assert "Tag: py3-none-any" in tags(site)
    assert BINARY not in files_under(site / "tfidf_store")
    done = python(site, "-c", SAYS_IF_COMPILED)
    assert (done.stdout, done.stderr.count("Install a C compiler")) == ("False\n", 1)


def test_a_build_in_place_follows_edits_and_skips_the_rest(small):
    binary, kernel = small / "tfidf_store" / BINARY, small / "tfidf_store/kernel/plain.py"
    backend(small, "build_editable('dist')")
    built = binary.stat().st_mtime_ns
    python(small, "scripts/kernel_build.py")
    assert binary.stat().st_mtime_ns == built

    kernel.write_text(kernel.read_text().replace("1", "2"))
    python(small, "scripts/kernel_build.py")
    assert python(small, "-c", f"{SAYS_IF_COMPILED}; print(kernel.ANSWER)").stdout == "True\n2\n"

    kernel.write_text("ANSWER = (")
    assert python(small, "scripts/kernel_build.py", check=False).returncode == 1
    assert not binary.exists()
