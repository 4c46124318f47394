"""Running Python as a child process, for its whole time or its peak memory."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CLI = ("-m", "tfidf_store")

# A child's peak starts from its parent's, and the benchmark is large, so a small process stands between.
GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def python(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    # An installed package has its bytecode. Without it, start-up would time Python's compiler.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", env=variables)
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()}")
    return done


def cost_of(*arguments: str | Path) -> Cost:
    elapsed, peak = python("-c", GO_BETWEEN, *arguments).stdout.split()
    return Cost(float(elapsed), int(peak) * MAXRSS_UNIT_BYTES)


def modules_imported(*arguments: str | Path) -> set[str]:
    log = python("-X", "importtime", *arguments).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}
