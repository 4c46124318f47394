"""Virtual environments for the scripts, made with nothing but the standard library."""

import os
import subprocess
import sys
from pathlib import Path

import kernel_build

ROOT = Path(__file__).resolve().parents[1]


def prepare(name: str, requirement: str) -> Path:
    """Install this checkout in `.venv-NAME`, unless that is up to date, and return its folder of programs."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or newer is needed, not {sys.version.split()[0]}; run this with a newer one")
    home = ROOT / f".venv-{name}"
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    install = [programs / "python", "-m", "pip", "install", "--quiet", "--editable"]

    def run(*command: str | Path) -> None:
        if subprocess.run(command, cwd=ROOT).returncode:
            sys.exit(f"{home.name} could not be set up; fix the cause shown above, and run this again")

    # An environment cannot be moved, so the stamp holds its path too.
    wanted = f"{home}\n{sys.version}\n{requirement}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = home / "made-for"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print(f"Setting up {home.name}, which later runs will reuse.", file=sys.stderr)
        run(sys.executable, "-m", "venv", "--clear", home)
        run(*install, requirement)
        stamp.write_bytes(wanted)
    elif not kernel_build.is_current():
        print("Compiling the kernel.", file=sys.stderr)
        # Through pip, which fetches a compiler if the machine has none.
        run(*install, ".", "--no-deps")
    return programs
