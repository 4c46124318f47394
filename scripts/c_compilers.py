"""Turns one C file into an extension module, with the machine's compiler or else with ziglang."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

HEADERS = Path(sysconfig.get_path("include"))
# A fused multiply-add rounds differently, and the compiled kernel must give plain Python's answers.
FLAGS = ["-O3", "-g0", "-DNDEBUG", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=off"]
WARNING_FLAGS = ["-Wno-unused-function"]
ZIG_LINK_FLAGS = {
    "darwin": ["-undefined", "dynamic_lookup"],
    "win32": [
        f"-L{Path(sys.base_prefix, 'libs')}",
        f"-lpython3{sys.version_info.minor}",
    ],
}
PROBE = "#include <Python.h>\nPyMODINIT_FUNC PyInit__compiled(void) { return NULL; }\n"


class CompilerError(Exception):
    """No compiler is at hand, or it failed."""


def compile_extension(source: Path, binary: Path) -> None:
    if not has_headers():
        raise CompilerError(f"Python's headers are not in {HEADERS}")
    if machine_can_compile():
        compile_with_setuptools(source, binary)
    elif find_spec("ziglang"):
        compile_with_zig(source, binary)
    else:
        raise CompilerError("no C compiler works here, and ziglang is not installed")


def has_headers() -> bool:
    return (HEADERS / "Python.h").exists()


def machine_can_compile() -> bool:
    """Compile a tiny module, since a `cc` on the PATH may lack headers or be only an installer's stub."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(PROBE)
        try:
            compile_with_setuptools(source, Path(folder, "probe"))
        except CompilerError:
            return False
    return True


def flags() -> list[str]:
    """Return the compiler's flags. Those of $CFLAGS come last, so that they override ours."""
    return [*FLAGS, *WARNING_FLAGS, *shlex.split(os.environ.get("CFLAGS", ""))]


def compile_with_setuptools(source: Path, binary: Path) -> None:
    from setuptools import Distribution, Extension, errors

    # Microsoft's compiler takes other flags, and those that setuptools gives it will do.
    extension = Extension("_compiled", [str(source)], extra_compile_args=[] if os.name == "nt" else flags())
    command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder:
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (errors.CCompilerError, errors.BaseError, OSError) as error:
            raise CompilerError(error) from error
        Path(command.get_ext_fullpath(extension.name)).replace(binary)


def compile_with_zig(source: Path, binary: Path) -> None:
    # Zig would otherwise tune for this very processor, and an installed package may move to another.
    command = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-shared", "-fPIC", *flags()]
    command += [f"-I{HEADERS}", str(source), "-o", str(binary), *ZIG_LINK_FLAGS.get(sys.platform, [])]
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
        if status := subprocess.run(command, env=variables).returncode:
            raise CompilerError(f"ziglang failed with status {status}")
