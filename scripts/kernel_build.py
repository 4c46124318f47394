"""Compiles the kernel in place: `python scripts/kernel_build.py`."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KERNEL = ROOT / "tfidf_store" / "kernel"
DIRECTIVES = (
    "language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False, "
    "auto_pickle=False, binding=False"
)
OWN_IMPORT = re.compile(r"^from tfidf_store\.kernel(?:\.(\w+))? import (?:\([^)]*\)|.*)$", re.MULTILINE)
NO_GIL = re.compile(r"^( *)@cython\.nogil$", re.MULTILINE)
C_TYPE = re.compile(r"^(\w+): TypeAlias = \S+  # (cython\.\w+)$", re.MULTILINE)


def joined_source() -> str:
    """Return the kernel's modules as one, each after those that it imports."""
    types = C_TYPE.findall((KERNEL / "types.py").read_text(encoding="utf-8"))
    parts = [
        f"# cython: {DIRECTIVES}\nimport cython",
        *(f"{name} = cython.typedef({c})" for name, c in types),
    ]
    seen = {"", "types"}

    def include(module: str) -> None:
        if module not in seen:
            seen.add(module)
            source = (KERNEL / f"{module}.py").read_text(encoding="utf-8")
            for imported in OWN_IMPORT.findall(source):
                include(imported)
            # mypy must skip the lines for Cython alone, and Cython must see that its condition is constant.
            source = OWN_IMPORT.sub("", source).replace(" and not TYPE_CHECKING:", ":")
            # A function that runs without the GIL never raises, so its callers need not check.
            parts.append(NO_GIL.sub(r"\g<0>\n\1@cython.exceptval(check=False)", source))

    include("plain")
    return "\n".join(parts)


def build() -> None:
    work = ROOT / "build"
    work.mkdir(exist_ok=True)
    (work / "_compiled.py").write_text(joined_source(), encoding="utf-8")
    name = "tfidf_store.kernel._compiled"
    cython = [sys.executable, "-m", "cython", "-I", KERNEL, "--module-name", name, work / "_compiled.py"]
    subprocess.run(cython, check=True)
    target = KERNEL / f"_compiled{sysconfig.get_config_var('EXT_SUFFIX')}"
    flags = ["-O3", "-fPIC", "-shared", "-fno-strict-aliasing", "-fno-math-errno", "-DNDEBUG"]
    flags += shlex.split(os.environ.get("CFLAGS", ""))
    include = sysconfig.get_paths()["include"]
    subprocess.run(["cc", *flags, "-I", include, work / "_compiled.c", "-o", target, "-lm"], check=True)


if __name__ == "__main__":
    build()
