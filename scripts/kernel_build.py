"""Compiles the kernel in place, unless it is up to date: `python scripts/kernel_build.py`.

It needs Cython, setuptools, and a C compiler or ziglang. $CC and $CFLAGS are obeyed.
"""

import hashlib
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import c_compilers

ROOT = Path(__file__).resolve().parents[1]
KERNEL = ROOT / "tfidf_store" / "kernel"
MODULE = "tfidf_store.kernel._compiled"
BINARY = KERNEL / f"_compiled{sysconfig.get_config_var('EXT_SUFFIX')}"
WORK = ROOT / "build"
STAMP = WORK / f"{BINARY.name}.sha256"

DIRECTIVES = (
    "language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False, "
    "auto_pickle=False, binding=False"
)
OWN_IMPORT = re.compile(r"^from tfidf_store\.kernel(?:\.([\w.]+))? import (?:\([^)]*\)|.*)$", re.MULTILINE)
NO_GIL = re.compile(r"^( *)@cython\.nogil$", re.MULTILINE)
PYTHON_TYPE = re.compile(r'\bArray\b|(?<=-> )"[\w\[\]]+"')
CONSTANT = re.compile(r"^(\w+ = cython\.declare\()(\w+)(?=, (?:0x\w{1,15}|[-+*/<. \de_]+)\))", re.MULTILINE)
C_TYPE = re.compile(r"^(\w+): TypeAlias = \S+  # (cython\.\w+)$", re.MULTILINE)


def joined_source() -> str:
    """Return the kernel's modules as one, each after those that it imports."""
    types = C_TYPE.findall((KERNEL / "base" / "types.py").read_text(encoding="utf-8"))
    parts = [
        f"# cython: {DIRECTIVES}\nimport cython",
        *(f"{name} = cython.typedef({c})" for name, c in types),
    ]
    seen = {"", "base.types"}

    def include(module: str) -> None:
        if module not in seen:
            seen.add(module)
            source = (KERNEL / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
            for imported in OWN_IMPORT.findall(source):
                include(imported)
            # mypy must skip the lines for Cython alone, and Cython must see that its condition is constant.
            source = OWN_IMPORT.sub("", source).replace(" and not TYPE_CHECKING:", ":")
            source = PYTHON_TYPE.sub("object", source)
            # The C compiler can then fold a number that is written out, and need not load it at each use.
            source = CONSTANT.sub(r"\1cython.const[\2]", source)
            # A function that runs without the GIL never raises, so its callers need not check.
            parts.append(NO_GIL.sub(r"\g<0>\n\1@cython.exceptval(check=False)", source))

    include("plain")
    return "\n".join(parts)


def build(work: Path) -> Path:
    """Compile the kernel in a folder, and return the extension module's file."""
    source, binary = work / "_compiled.py", work / BINARY.name
    source.write_text(joined_source(), encoding="utf-8")
    cython = [sys.executable, "-m", "cython", "-I", KERNEL, "--module-name", MODULE, source]
    subprocess.run(cython, check=True)
    c_compilers.compile_extension(source.with_suffix(".c"), binary)
    return binary


def fingerprint() -> str:
    """Return a hash of all that the binary is made from."""
    files = [*sorted(KERNEL.glob("*.pxd")), Path(__file__), Path(c_compilers.__file__)]
    parts = [joined_source(), *(file.read_text(encoding="utf-8") for file in files)]
    parts += [os.environ.get(name, "") for name in ("CC", "CFLAGS")]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def is_current() -> bool:
    return BINARY.exists() and STAMP.exists() and STAMP.read_text() == fingerprint()


def build_in_place() -> None:
    if is_current():
        return
    # Removed first, so that a failed build leaves no stale binary to be imported.
    BINARY.unlink(missing_ok=True)
    WORK.mkdir(exist_ok=True)
    made_from = fingerprint()
    build(WORK).replace(BINARY)
    STAMP.write_text(made_from)


if __name__ == "__main__":
    try:
        build_in_place()
    except subprocess.CalledProcessError:
        sys.exit(f"The kernel was not compiled. The line numbers above are those of {WORK / '_compiled.py'}")
    except c_compilers.CompilerError as error:
        sys.exit(f"The kernel was not compiled: {error}")
